"""lineage-agent close-runs, on the database and the API of a Marquez."""

import json
import socket
from datetime import timedelta
from urllib.parse import urlsplit

import pytest

from lineage_agent.cli import main
from lineage_agent.errors import AgentError
from lineage_agent.upkeep.reopened.closer import Closer
from lineage_agent.upkeep.reopened.database import Database
from lineage_agent.upkeep.reopened.progress import ATTEMPTS, Progress

from .events import child_of, event, table, then
from .stack import path

WITHOUT_JOB = "run_uuid IS NOT NULL AND event -> 'job' IS NULL"
HOUR = 3600

pytestmark = pytest.mark.usefixtures("rules")


@pytest.fixture
def psql(marquez):
    return marquez.psql


@pytest.fixture
def sweep(marquez, psql, tmp_path):
    """One pass of the timer. It starts at this test's events, as other tests need their runs left open."""
    file = tmp_path / "progress.json"
    marquez.sql("UPDATE lineage_events SET created_at = created_at - interval '1 hour'")
    Progress(file, marquez.sql("SELECT now()")[0][0]).save()

    def run(now=0, database=None, port=None, look_back=None, **options):
        port = port or urlsplit(marquez.api).port
        Closer(database or Database(psql), port, Progress.load(file), **options).sweep(now, look_back)

    return run


def state(marquez, sent):
    return marquez.run(sent)["state"]


def logged(marquez, sent):
    return marquez.sql("SELECT count(*) FROM lineage_events WHERE run_uuid = %s", sent["run"]["runId"])[0][0]


def reopened(marquez, namespace, kind="COMPLETE", **rest):
    start = event(namespace, "START", second=1, **rest)
    marquez.store(then(start, kind, 5), start)
    assert state(marquez, start) == "RUNNING"
    return start


def test_the_command_closes_each_kind_once(marquez, namespace, psql, sweep, tmp_path, caplog):
    kinds = {"COMPLETE": "COMPLETED", "FAIL": "FAILED", "ABORT": "ABORTED"}
    runs = {kind: reopened(marquez, namespace, kind, job=f"{kind} 'é' \\ :runs") for kind in kinds}
    config = {"port": urlsplit(marquez.api).port, "psql": psql, "environment": {}, "state_dir": str(tmp_path)}
    (tmp_path / "config.json").write_text(json.dumps(config))
    caplog.set_level("INFO")
    for _ in range(2):
        assert main(["close-runs", "--config", str(tmp_path / "config.json")]) == 0
    for kind, start in runs.items():
        assert (state(marquez, start), marquez.run(start)["durationMs"]) == (kinds[kind], 4000)
        assert logged(marquez, start) == 3
        assert caplog.text.count(f"Closed run {start['run']['runId']}") == 1


@pytest.mark.parametrize(
    ("arrivals", "expected"),
    [
        ([("START", 1)], "RUNNING"),
        ([("START", 1), ("FAIL", 2), ("START", 3)], "RUNNING"),
        ([("START", 3), ("FAIL", 2), ("START", 1)], "RUNNING"),
        ([("FAIL", 2), ("RUNNING", 3)], "RUNNING"),
        ([("FAIL", 2), ("START", 2)], "FAILED"),
        ([("COMPLETE", 3), ("RUNNING", 2)], "COMPLETED"),
        ([("COMPLETE", 3), ("OTHER", 4)], "COMPLETED"),
        ([("COMPLETE", 4), ("FAIL", 2), ("START", 3)], "COMPLETED"),
    ],
)
def test_event_times_decide(marquez, namespace, sweep, arrivals, expected):
    first = event(namespace)
    marquez.store(*(then(first, *arrival) for arrival in arrivals))
    sweep()
    assert state(marquez, first) == expected
    assert logged(marquez, first) == len(arrivals) + (expected != "RUNNING")


def test_parent_and_child_over_several_pages(marquez, namespace, sweep):
    dag = reopened(marquez, namespace, job="dag")
    task = reopened(marquez, namespace, "FAIL", job="dag.task", run_facets=child_of(dag))
    sweep(page_size=1)
    assert (state(marquez, dag), state(marquez, task)) == ("COMPLETED", "FAILED")


def test_a_later_run_keeps_the_job_and_its_output(marquez, namespace, sweep):
    def ran(second, source, column):
        inputs, outputs = [table(namespace, source)], [table(namespace, "out", {column: "int"})]
        return event(namespace, second=second, inputs=inputs, outputs=outputs)

    old, new = ran(5, "old_source", "old_column"), ran(9, "new_source", "new_column")
    marquez.store(old, new, then(old, "START", 1))
    sweep()
    assert (state(marquez, old), state(marquez, new)) == ("COMPLETED", "COMPLETED")
    job = marquez.read(path("namespaces", namespace, "jobs", "job"))
    assert job["latestRun"]["id"] == new["run"]["runId"]
    fields = marquez.read(path("namespaces", namespace, "datasets", "out"))["fields"]
    assert [field["name"] for field in fields] == ["new_column"]


def test_a_run_that_starts_again_during_the_pass_stays_open(marquez, namespace, psql, sweep):
    start = reopened(marquez, namespace, "FAIL")
    late = [then(start, "START", 9)]

    class Overtaken(Database):
        def runs(self, ids):
            found = super().runs(ids)
            if found and late:
                marquez.store(late.pop())
            return found

    sweep(database=Overtaken(psql))
    assert not late
    assert state(marquez, start) == "RUNNING"


def test_a_refused_event_is_given_up_and_blocks_no_other(marquez, namespace, sweep, caplog, request):
    # Marquez itself never logs an event without a job, and later tests read the whole log.
    request.addfinalizer(lambda: marquez.sql(f"DELETE FROM lineage_events WHERE {WITHOUT_JOB}"))
    start = reopened(marquez, namespace, job="refused")
    marquez.sql("UPDATE lineage_events SET event = event - 'job' WHERE run_uuid = %s", start["run"]["runId"])
    other = reopened(marquez, namespace)
    sweep()
    assert state(marquez, other) == "COMPLETED"
    sweep()
    assert caplog.text.count("stays open") == 1
    for day in range(1, ATTEMPTS + 2):
        sweep(now=day * 24 * HOUR)
    assert (caplog.text.count("stays open"), caplog.text.count("Giving up")) == (ATTEMPTS, 1)


def test_an_api_that_is_down_loses_no_run(marquez, namespace, sweep):
    start = reopened(marquez, namespace)
    with socket.socket() as deaf, pytest.raises(AgentError, match="does not answer"):
        deaf.bind(("127.0.0.1", 0))
        sweep(port=deaf.getsockname()[1])
    sweep()
    assert state(marquez, start) == "COMPLETED"


def test_old_arrivals_are_read_only_on_request(marquez, namespace, sweep):
    start = reopened(marquez, namespace)
    marquez.sql("UPDATE lineage_events SET created_at = now() - interval '30 min' WHERE job_namespace = %s", namespace)
    marquez.store(event(namespace, job="other"))
    sweep()
    assert state(marquez, start) == "RUNNING"
    sweep(look_back=timedelta(minutes=40))
    assert state(marquez, start) == "COMPLETED"
