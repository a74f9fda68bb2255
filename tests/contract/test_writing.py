"""What Marquez accepts, and what it makes of it."""

import gzip
import json
from datetime import UTC, datetime

import pytest

from .events import child_of, event, facet, table, then
from .stack import path


@pytest.mark.parametrize(
    ("kind", "state"),
    [
        ("START", "RUNNING"),
        ("RUNNING", "RUNNING"),
        ("OTHER", "RUNNING"),
        ("COMPLETE", "COMPLETED"),
        ("FAIL", "FAILED"),
        ("ABORT", "ABORTED"),
    ],
)
def test_event_type_sets_the_state(marquez, namespace, kind, state):
    marquez.store(sent := event(namespace, kind))
    assert marquez.run(sent)["state"] == state


def test_gzip(marquez, namespace):
    sent = event(namespace)
    assert marquez.post(gzip.compress(json.dumps(sent).encode()), **{"Content-Encoding": "gzip"}).status_code == 201
    assert marquez.run(sent)["state"] == "COMPLETED"


def test_chunked(marquez, namespace):
    body = json.dumps(sent := event(namespace)).encode()
    assert marquez.post(iter([body[:50], body[50:]])).status_code == 201
    assert marquez.run(sent)["state"] == "COMPLETED"


def test_ten_megabytes(marquez, namespace):
    marquez.store(sent := event(namespace, run_facets={"big": facet(text="x" * 10_000_000)}))
    assert len(marquez.run(sent)["facets"]["big"]["text"]) == 10_000_000


def test_run_id_that_is_no_uuid_gets_one(marquez, namespace):
    marquez.store(event(namespace, run={"runId": "nightly"}))
    (run,) = marquez.read(path("namespaces", namespace, "jobs", "job", "runs"))["runs"]
    assert run["id"] == "0ae34898-1512-3120-8fb6-06170a053745"


@pytest.mark.parametrize("time", ["2025-01-01T10:00:00.250", "2025-01-01T12:00:00.250+02:00"])
def test_times_come_back_in_utc(marquez, namespace, time):
    marquez.store(sent := event(namespace, eventTime=time))
    assert marquez.run(sent)["endedAt"] == "2025-01-01T10:00:00.250Z"


def test_event_sent_twice_is_logged_twice_for_one_run(marquez, namespace):
    marquez.store(sent := event(namespace), sent)
    assert marquez.read(path("namespaces", namespace, "jobs", "job", "runs"))["totalCount"] == 1
    assert marquez.sql("SELECT count(*) FROM lineage_events WHERE job_namespace = %s", namespace) == [(2,)]


def test_last_arrival_wins(marquez, namespace):
    start = event(namespace, "START", second=1)
    marquez.store(complete := then(start, "COMPLETE", 5), start)
    assert (marquez.run(start)["state"], marquez.run(start)["endedAt"]) == ("RUNNING", "2025-01-01T00:00:05Z")
    marquez.store(complete)
    assert (marquez.run(start)["state"], marquez.run(start)["durationMs"]) == ("COMPLETED", 4000)


def test_tables_show_a_reopened_run(marquez, namespace):
    start = event(f"{namespace} a", "START", second=1)
    marquez.store(then(start, "COMPLETE", 5), start)
    run_id, started = start["run"]["runId"], datetime(2025, 1, 1, 0, 0, 1, tzinfo=UTC)
    assert marquez.sql("SELECT current_run_state, updated_at, transitioned_at FROM runs WHERE uuid = %s", run_id) == [
        ("RUNNING", started, started.replace(tzinfo=None))
    ]
    same = ("job", f"{namespace} a", start["producer"], "RUN_EVENT", run_id)
    assert marquez.sql(
        """SELECT event_type, event_time, job_name, job_namespace, producer, _event_type, event -> 'run' ->> 'runId'
           FROM lineage_events WHERE run_uuid = %s ORDER BY created_at""",
        run_id,
    ) == [("COMPLETE", started.replace(second=5), *same), ("START", started, *same)]


def test_facets_add_up_and_the_latest_event_time_wins(marquez, namespace):
    late = event(namespace, second=5, run_facets={"both": facet(at="late")})
    run = {**late["run"], "facets": {"both": facet(at="early"), "once": facet(at="early")}}
    marquez.store(late, then(late, "START", 1, run=run))
    assert marquez.run(late)["facets"] == {"both": facet(at="late"), "once": facet(at="early")}


def test_parent_facet_creates_the_parent_run_in_the_state_of_the_first_child_event(marquez, namespace):
    dag = event(namespace, job="dag", second=9)
    task = event(namespace, "START", job="dag.task", run_facets=child_of(dag))
    marquez.store(task, then(task, "FAIL", 1))
    assert (marquez.run(dag)["state"], marquez.run(dag)["facets"]) == ("RUNNING", {})
    marquez.store(dag)
    assert marquez.run(dag)["state"] == "COMPLETED"


def test_child_job_is_named_under_its_parent(marquez, namespace):
    marquez.store(event(namespace, job="child", run_facets=child_of(event(namespace, job="dag"))))
    job = marquez.read(path("namespaces", namespace, "jobs", "dag.child"))
    assert (job["simpleName"], job["parentJobName"]) == ("child", "dag")
    assert marquez.get(path("namespaces", namespace, "jobs", "child")).status_code == 404


def test_job_namespace_is_renamed(marquez, namespace):
    marquez.store(sent := event(f"{namespace} a/é="))
    assert marquez.run(sent)["jobVersion"]["namespace"] == f"{namespace}_a/__"
    assert marquez.read(path("namespaces", f"{namespace}_a/__", "jobs", "job"))["name"] == "job"
    assert marquez.get("/namespaces", limit=1000).status_code == 200


def test_job_and_dataset_events(marquez, namespace):
    common = {"eventTime": "2025-01-01T00:00:00Z", "producer": "https://example.com/producer"}
    spec = "https://openlineage.io/spec/2-0-2/OpenLineage.json#/$defs/"
    job = {"namespace": namespace, "name": "job"}
    marquez.store(
        {**common, "schemaURL": spec + "DatasetEvent", "dataset": table(namespace, columns={"id": "int"})},
        {**common, "schemaURL": spec + "JobEvent", "job": job, "inputs": [table(namespace)]},
    )
    assert marquez.read(path("namespaces", namespace, "datasets", "table"))["fields"][0]["name"] == "id"
    stored = marquez.read(path("namespaces", namespace, "jobs", "job"))
    assert (stored["inputs"], stored["latestRun"]) == ([{"namespace": namespace, "name": "table"}], None)


def test_put_namespace_can_be_repeated(marquez, namespace):
    first, second = (marquez.put_namespace(namespace, ownerName="probe", description="A probe") for _ in range(2))
    assert (first.status_code, second.status_code) == (200, 200)
    stored = marquez.read(path("namespaces", namespace))
    assert stored == second.json()
    assert (stored["ownerName"], stored["description"]) == ("probe", "A probe")
    assert stored["createdAt"] == first.json()["createdAt"]
