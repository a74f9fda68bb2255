"""lineage-agent retention, on forty days of history in a Marquez of its own."""

import json
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

import pytest

from lineage_agent.base.psql import Psql
from lineage_agent.cli import main
from lineage_agent.upkeep import indexes
from lineage_agent.upkeep.retention import steps, sweep
from sandbox.images import marquez_images

from .events import child_of, event, facet, table
from .stack import Stack, path

NS = "history"
WINDOW = 30
NOW = datetime.now(UTC)


def ago(days):
    return (NOW - timedelta(days=days)).isoformat()


def dataset(name, source=None):
    facets = {"documentation": facet(description=f"About {name}"), "dataSource": facet(name="db", uri="db://here")}
    if source:
        edge = {"inputFields": [{"namespace": NS, "name": source, "field": "id"}]}
        facets["columnLineage"] = facet(fields={"id": edge})
    return table(NS, name, {"id": "int"}, **facets)


def run(job, days, reads=None, writes=None, end="COMPLETE", parent=None):
    """The START and the end of a run."""
    facets = {"note": facet(days=days), **(child_of(parent) if parent else {})}
    inputs, outputs = [dataset(reads)] if reads else [], [dataset(writes, reads)] if writes else []
    start = event(NS, "START", job=job, run_facets=facets, inputs=inputs, outputs=outputs, eventTime=ago(days + 0.01))
    start["job"]["facets"] = {"sql": facet(query=f"SELECT {days}")}
    return [start, {**start, "eventType": end, "eventTime": ago(days)}]


def ids(*runs):
    return {events[0]["run"]["runId"] for events in runs}


def command(marquez, folder, *options, user="marquez"):
    psql = [*marquez.psql, f"--username={user}"]
    (folder / "config.json").write_text(json.dumps({"days": WINDOW, "psql": psql, "environment": {}}))
    return main(["retention", "--config", str(folder / "config.json"), *options])


def counts(marquez):
    tables = marquez.sql("SELECT relid::regclass::text FROM pg_stat_user_tables")
    return {name: marquez.sql(f"SELECT count(*) FROM {name}")[0][0] for (name,) in tables}


def column(marquez, query):
    return {str(value) for (value,) in marquez.sql(query)}


@pytest.fixture(scope="module")
def marquez():
    """A pass would delete the other tests' events."""
    stack = Stack(marquez_images())
    try:
        stack.start()
        yield stack
    finally:
        stack.remove()


@pytest.fixture(scope="module")
def history(marquez, rules, tmp_path_factory):
    parent = run("dag", 39)
    late = run("late", 2)
    late[0]["eventTime"] = ago(35)
    old = [run("load", days, "source", "orders") for days in (40, 37, 34, 31)]
    old += [run("lookup", 39, "codes", "countries"), run("lookup", 36, "codes", "countries")]
    old += [
        run("tagged", 38, "audit_in", "audit"),
        run("retired", 38, "gone_in", "gone"),
        run("label", 38, writes="pii"),
    ]
    old += [run("refill", 35, writes="codes"), run("refill", 33, writes="countries")]
    old += [run("seed", 39.5, writes="rates"), run("convert", 39, "rates", "prices"), run("seed", 38, writes="rates")]
    retired_dag = run("old_dag", 37)
    old += [parent, retired_dag, run("old_dag.task", 37, parent=retired_dag[0])]
    recent = [run("load", days, "source", "orders") for days in (29, 20, 10)]
    recent += [run("load", 5, end="FAIL"), run("load", 1, "other_source", "orders")]
    recent += [run("dag.task", 3, "prices", "report", parent=parent[0]), late[::-1]]
    for events in sorted(old + recent, key=lambda events: max(sent["eventTime"] for sent in events)):
        marquez.store(*events)
    reader = run("reader", 4, "codes", "summary")
    marquez.store(*reader)
    for kind, name in (("jobs", "tagged"), ("datasets", "pii")):
        assert marquez.http.post(marquez.api + path("namespaces", NS, kind, name, "tags", "PII"), json={}).ok
    # As the inventory's tags are marked. They keep nothing.
    gone = "FROM datasets d, tags t WHERE (d.namespace_name, d.name, t.name) = (%s, 'gone', 'PII')"
    marquez.sql(f"INSERT INTO datasets_tag_mapping SELECT d.uuid, t.uuid, 'epoch' {gone}", NS)
    # Marquez stamps these with the time of arrival.
    for name in ("jobs", "datasets"):
        marquez.sql(f"UPDATE {name} SET updated_at = created_at")

    folder = tmp_path_factory.mktemp("retention")
    before = counts(marquez)
    views = {id: marquez.read(path("jobs", "runs", id)) for id in ids(*recent, reader)}
    assert command(marquez, folder, "--dry-run") == 0
    after_dry_run = counts(marquez)
    counted = {step.name: sweep._count(database(marquez), step, ago(WINDOW)) for step in steps.steps(dry_run=True)}
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sweep, "steps", lambda dry_run: [replace(step, batch_size=4) for step in steps.steps(dry_run)])
        assert command(marquez, folder) == 0
    return SimpleNamespace(
        old=ids(*old), views=views, before=before, after_dry_run=after_dry_run, counted=counted, after=counts(marquez)
    )


def database(marquez):
    return Psql(marquez.psql)


def test_a_dry_run_changes_nothing_and_counts_what_the_pass_deletes(history):
    assert history.after_dry_run == history.before
    for name in ("runs", "jobs", "datasets"):
        assert history.counted[name] == history.before[name] - history.after[name] > 0


def test_every_run_inside_the_window_reads_as_before(marquez, history):
    assert column(marquez, "SELECT uuid FROM runs") == set(history.views)
    for id, before in history.views.items():
        assert marquez.read(path("jobs", "runs", id)) == before
    assert marquez.sql("SELECT count(*) FROM lineage_events") == [(2 * len(history.views),)]


def test_no_row_refers_to_an_older_run(marquez, history):
    links = marquez.sql(
        """SELECT table_name, column_name FROM information_schema.columns
           WHERE table_schema = 'public' AND column_name ~ 'run_uuid$' AND table_name <> 'facet_migration_lock'"""
    )
    assert {("job_facets", "run_uuid"), ("jobs", "current_run_uuid"), ("runs", "parent_run_uuid")} <= set(links)
    for name, link in links:
        assert not column(marquez, f"SELECT {link} FROM {name}") & history.old, (name, link)
    assert not marquez.sql("SELECT FROM run_args a WHERE NOT EXISTS (SELECT FROM runs WHERE run_args_uuid = a.uuid)")


def test_unused_jobs_and_datasets_go_unless_tagged_or_referred_to(marquez, history):
    jobs = {job["name"] for job in marquez.read(path("namespaces", NS, "jobs"))["jobs"]}
    assert jobs == {"load", "tagged", "dag", "dag.task", "late", "reader"}
    datasets = {found["name"] for found in marquez.read(path("namespaces", NS, "datasets"))["datasets"]}
    in_use = {"source", "other_source", "orders", "prices", "report", "codes", "summary"}
    assert datasets == in_use | {"audit_in", "audit", "pii", "rates"}


def test_versions_go_unless_current_or_used_and_keep_their_facets(marquez, history):
    def versions(name):
        return marquez.read(path("namespaces", NS, "datasets", name, "versions"))["versions"]

    assert [len(versions(name)) for name in ("orders", "codes", "prices", "rates")] == [4, 1, 1, 2]
    for name in ("audit", "pii", "prices", "source"):
        found = marquez.read(path("namespaces", NS, "datasets", name))
        assert found["facets"]["documentation"]["description"] == f"About {name}"
        assert [field["name"] for field in found["fields"]] == ["id"]
    old_facets = """SELECT FROM dataset_facets f JOIN dataset_versions v ON v.uuid = dataset_version_uuid
                    JOIN datasets d ON d.uuid = v.dataset_uuid WHERE d.name = 'source' AND lineage_event_time < %s"""
    assert not marquez.sql(old_facets, ago(WINDOW))


def test_the_graphs_answer_with_what_stayed(marquez, history):
    for job in ("load", "tagged", "dag", "dag.task"):
        assert marquez.read(path("namespaces", NS, "jobs", job))["name"] == job
        assert marquez.read("/lineage", nodeId=f"job:{NS}:{job}")["graph"]
    assert marquez.read(path("namespaces", NS, "jobs", "tagged", "runs"))["runs"] == []
    graph = marquez.read("/lineage", nodeId=f"dataset:{NS}:audit")["graph"]
    assert {node["id"].rpartition(":")[2] for node in graph} == {"audit_in", "tagged", "audit"}
    graph = marquez.read("/column-lineage", nodeId=f"dataset:{NS}:report")["graph"]
    assert {node["data"]["dataset"] for node in graph} == {"rates", "prices", "report"}


def test_the_rules_forget_what_was_deleted(marquez, history):
    assert history.before["lineage_stack.edges"] > history.after["lineage_stack.edges"] > 0
    for name in ("successes", "edges", "writes"):
        assert not marquez.sql(f"SELECT FROM lineage_stack.{name} WHERE job NOT IN (SELECT uuid FROM jobs)")


def test_a_second_pass_deletes_nothing(marquez, history, tmp_path):
    before = counts(marquez)
    assert command(marquez, tmp_path) == 0
    assert counts(marquez) == before
    assert set(indexes.FOR_RETENTION) <= column(marquez, "SELECT indexrelid::regclass FROM pg_index WHERE indisvalid")


def test_a_pass_that_fails_says_why_and_exits_with_an_error(marquez, tmp_path, capsys):
    assert command(marquez, tmp_path, user="stranger") == 2
    assert 'role "stranger" does not exist' in capsys.readouterr().err


def test_deleted_and_quiet_jobs_take_new_events(marquez, history):
    for job, reads, writes in (("retired", "gone_in", "gone"), ("tagged", "audit_in", "audit")):
        events = run(job, 0, reads, writes)
        marquez.store(*events)
        assert marquez.read(path("namespaces", NS, "jobs", job))["latestRun"]["id"] in ids(events)
        assert marquez.read(path("namespaces", NS, "datasets", writes))["columnLineage"]
