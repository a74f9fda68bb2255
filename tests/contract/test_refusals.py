"""What Marquez refuses, how it says so, and what the refusal leaves behind."""

import json
import random

import pytest

from .events import event, facet, recorded, table
from .stack import path

NUL, LONG_COLUMN, NAN, QUERY_IN_NAMESPACE = recorded("events-marquez-refuses")
# The limit is on an index row after compression, so the text must not repeat itself.
INCOMPRESSIBLE = random.Random(0).randbytes(3000).hex()


def relocated(line, namespace):
    """Keep a recorded event away from the namespaces and the times that other tests read."""
    for old, new in (('"demo"', f'"{namespace}"'), ("postgres://", namespace), ("mysql://", namespace)):
        line = line.replace(old.encode(), new.encode())
    return line.replace(b'"2026-', b'"2025-')


@pytest.mark.parametrize("key", ["job", "run", "producer", "eventTime"])
def test_missing_key(marquez, namespace, key):
    sent = event(namespace)
    del sent[key]
    answer = marquez.post(sent)
    assert (answer.status_code, answer.json()) == (422, {"errors": [f"{key} must not be null"]})


def test_known_facet_without_its_producer(marquez, namespace):
    answer = marquez.post(event(namespace, outputs=[table(namespace, schema=facet(_producer=None))]))
    assert answer.status_code == 422
    assert answer.json() == {"errors": ["outputs[0].facets.schema._producer must not be null"]}


@pytest.mark.parametrize(
    "body",
    [b'{"eventType": ', b"[]", NAN, event("unread", eventTime="noon"), event("unread", inputs="table")],
    ids=["broken", "array", "NaN", "time", "type"],
)
def test_unreadable_body_has_another_code_than_its_status(marquez, body):
    answer = marquez.post(body)
    assert (answer.status_code, answer.json()["code"]) == ((400, 500) if marquez.is_fork else (500, 400))


def test_run_facets_need_an_event_type(marquez, namespace):
    sent = event(namespace, None)
    assert marquez.post(sent).status_code == 500
    del sent["run"]["facets"]
    marquez.store(sent)
    assert marquez.run(sent)["state"] == "NEW"


def test_empty_body(marquez):
    assert marquez.post(b"").status_code == 422


def test_other_content_type(marquez, namespace):
    assert marquez.post(event(namespace), **{"Content-Type": "text/plain"}).status_code == 415


@pytest.mark.parametrize(
    ("line", "state", "logged"), [(NUL, "FAILED", 0), (LONG_COLUMN, "COMPLETED", 2)], ids=["NUL", "long column"]
)
def test_event_that_can_never_be_stored_leaves_half_a_run(marquez, namespace, line, state, logged):
    for _ in range(2):
        answer = marquez.post(relocated(line, namespace))
        assert answer.status_code == 500
        assert answer.headers["Content-Type"].startswith("text/html")
    run = marquez.run(json.loads(line))
    assert (run["state"], run["facets"], run["outputDatasetVersions"], run["jobVersion"]) == (state, {}, [], None)
    assert marquez.sql("SELECT count(*) FROM lineage_events WHERE job_namespace = %s", namespace) == [(logged,)]
    assert marquez.put_namespace(namespace, ownerName="probe").status_code == 200


@pytest.mark.parametrize(("length", "status"), [(255, 201), (256, 500)])
def test_length_of_a_column_name(marquez, namespace, length, status):
    sent = event(namespace, outputs=[table(namespace, columns={"é" * length: "text"})])
    assert marquez.post(sent).status_code == status


@pytest.mark.parametrize("place", ["job", "dataset", "column type"])
@pytest.mark.parametrize(
    ("text", "status"),
    [(INCOMPRESSIBLE, 500), (INCOMPRESSIBLE[:1000], 201), ("x" * 6000, 201)],
    ids=["6000", "1000", "6000 that compress"],
)
def test_text_must_fit_an_index_row(marquez, namespace, place, text, status):
    parts = {
        "job": {"job": text},
        "dataset": {"outputs": [table(namespace, text)]},
        "column type": {"outputs": [table(namespace, columns={"id": text})]},
    }
    assert marquez.post(event(namespace, **parts[place])).status_code == status


def test_bad_output_namespace_breaks_the_listing_and_its_run(marquez, namespace):
    assert marquez.get("/namespaces", limit=1000).status_code == 200
    assert marquez.post(relocated(QUERY_IN_NAMESPACE, namespace)).status_code == 400
    assert marquez.get("/namespaces", limit=1000).status_code == 500
    assert marquez.get(path("jobs", "runs", json.loads(QUERY_IN_NAMESPACE)["run"]["runId"])).status_code == 500
    assert marquez.get(path("namespaces", namespace)).status_code == 200


@pytest.mark.parametrize(
    ("place", "kind", "status", "listing"),
    [
        ("input", "COMPLETE", 400, 200),
        ("output", "START", 201, 500),
        ("output", "FAIL", 400, 500),
        ("symlink", "COMPLETE", 201, 500),
    ],
)
def test_bad_namespace_elsewhere(marquez, namespace, place, kind, status, listing):
    bad = table(f"{namespace}?ssl=true")
    parts = {
        "input": {"inputs": [bad]},
        "output": {"outputs": [bad]},
        "symlink": {"outputs": [table(namespace, symlinks=facet(identifiers=[bad]))]},
    }
    assert marquez.post(event(namespace, kind, **parts[place])).status_code == status
    assert marquez.get("/namespaces", limit=1000).status_code == listing


def test_blank_job_name_breaks_the_job_listing(marquez, namespace):
    marquez.store(event(namespace, "START", job=" "))
    assert marquez.get(path("namespaces", namespace, "jobs")).status_code == 500


def test_put_namespace_needs_an_owner(marquez, namespace):
    answer = marquez.put_namespace(namespace)
    assert (answer.status_code, answer.json()["code"]) == ((400, 500) if marquez.is_fork else (500, 400))
