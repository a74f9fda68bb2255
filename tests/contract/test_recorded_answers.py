"""After the events of two real DAG runs, every answer is the one recorded from Marquez 0.51.1."""

import json

import pytest

from .events import recorded

ANSWERS = {answer["get"].removeprefix("/api/v1"): answer for answer in map(json.loads, recorded("marquez-answers"))}
GENERATED = {"version", "currentVersion", "datasetVersion", "parentJobUuid"}
ADDED_BY_THE_FORK = ("outputFields", [])
UNORDERED = {"inputs", "outputs", "inputDatasetVersions", "outputDatasetVersions", "columnLineage", "inputFields"}


def comparable(value, key=None):
    """Leave out what differs between two real servers: generated ids, the clock, and the order of sets."""
    if isinstance(value, dict):
        generated = GENERATED | ({"updatedAt"} if value.get("type") == "DB_TABLE" else set())
        kept = (item for item in value.items() if item != ADDED_BY_THE_FORK)
        return {k: type(v).__name__ if k in generated else comparable(v, k) for k, v in kept}
    if isinstance(value, list):
        items = [comparable(item) for item in value]
        return sorted(items, key=lambda item: json.dumps(item, sort_keys=True)) if key in UNORDERED else items
    return value


@pytest.mark.parametrize("route", [route for route in ANSWERS if route != "/namespaces"])
def test_answer(marquez, route):
    # Other tests post events too, both older and newer than the recorded ones.
    window = {"after": "2026-12-25T07:40:00Z", "before": "2026-12-25T08:00:00Z"} if route.startswith("/events") else {}
    answer = marquez.get(route, **window)
    assert answer.status_code == ANSWERS[route]["status"]
    assert comparable(answer.json()) == comparable(ANSWERS[route]["body"])


def test_namespaces(marquez):
    default, *others = ANSWERS["/namespaces"]["body"]["namespaces"]
    listed = {entry["name"]: entry for entry in marquez.read("/namespaces", limit=1000)["namespaces"]}
    assert listed["default"].keys() == default.keys()
    assert [listed[entry["name"]] for entry in others] == others
