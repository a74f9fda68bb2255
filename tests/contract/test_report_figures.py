"""A known week goes into Marquez, and the report's figures come out."""

from datetime import UTC, datetime, timedelta
from uuid import uuid4

import pytest

from lineage_agent.graph.catalog import Catalog
from lineage_agent.graph.reader import Graph
from lineage_agent.graph.report.figures import Figures
from lineage_agent.graph.report.period import Period
from lineage_agent.graph.report.reading import read

from .events import child_of, event, facet, table

SPACE = f"test-{uuid4().hex[:8]}"
WEEK = Period(datetime(2022, 3, 16, 12, tzinfo=UTC), 7)  # from the 10th


def at(day, seconds=0):
    return datetime(2022, 3, day, 6, tzinfo=UTC) + timedelta(seconds=seconds)


def run(job, day, seconds, end="COMPLETE", parent=None, **datasets):
    start = event(SPACE, "START", job=job, eventTime=at(day).isoformat(), run_facets=parent and child_of(parent[0]))
    return [start, start | {"eventType": end, "eventTime": at(day, seconds).isoformat(), **datasets}]


def written(name, columns, rows=None):
    statistics = {} if rows is None else {"outputStatistics": facet(rowCount=rows)}
    return [table(SPACE, name, columns) | {"outputFacets": statistics}]


def pipeline(day, seconds, end, **datasets):
    parent = run("etl", day, 500, end)
    return [parent[0], *run("load", day, seconds, end, parent, **datasets), parent[1]]


@pytest.fixture(scope="module")
def figures(marquez, tmp_path_factory):
    old, new = {"id": "int4", "gone": "text"}, {"id": "int8", "note": "text"}
    source = [table(SPACE, "source")]
    marquez.store(
        *run("monthly", 1, 5, outputs=written("archive", old)),
        *run("monthly", 2, 5, "FAIL", outputs=written("archive", old)),
        *pipeline(9, 99, "COMPLETE", inputs=source, outputs=written("orders", old, 7)),
        *pipeline(10, 10, "COMPLETE", inputs=source, outputs=written("orders", new, 100)),
        *pipeline(14, 30, "COMPLETE", inputs=source, outputs=written("orders", new, 250)),
        *pipeline(15, 1, "FAIL"),
        *run("view.db.recent", 2, 1, inputs=source, outputs=written("recent", new)),
        *run("view.db.recent", 15, 1, inputs=source, outputs=written("recent", new)),
        # The end arrives first, which leaves the run RUNNING in Marquez.
        *reversed(run("script", 14, 20, outputs=written("export", new))),
        run("script", 16, 0)[0],
    )
    with Graph(Catalog(marquez.api.removesuffix("/api/v1")), folder=tmp_path_factory.mktemp("graph")) as graph:
        reading = read(graph, WEEK)
    for listed in (reading.jobs, reading.datasets):
        for key in [key for key in listed if key.namespace != SPACE]:
            del listed[key]
    found = Figures(reading, WEEK, stale_hours=60).as_json()
    assert [gap for gap in found["gaps"] if "cannot list" not in gap or SPACE in gap] == []  # others broke their own
    return found


def test_success_rate(figures):
    outcomes = {"completed": 3, "failed": 1, "aborted": 0, "open": 1, "ended": 4, "rate": 0.75}
    assert figures["total"]["pipelines"] == figures["total"]["tasks"] == outcomes
    assert [day["pipelines"]["rate"] for day in figures["days"]] == [1, None, None, None, 1, 0, None]


def test_task_time_leaves_out_pipelines_and_failures(figures):
    assert (figures["total"]["p50"], figures["total"]["p95"]) == (20, 30)
    assert [day["p95"] for day in figures["days"]] == [10, None, None, None, 30, None, None]


def test_volume(figures):
    assert [day["rows"] for day in figures["days"]] == [100, None, None, None, 250, None, None]
    assert (figures["total"]["writes"], figures["total"]["counted_writes"]) == (3, 2)


def test_freshness_goes_by_completed_writes_also_from_before_the_week(figures):
    assert {dataset["name"]: (dataset["freshness"], dataset["written"]) for dataset in figures["datasets"]} == {
        "archive": ("stale", at(1, 5).timestamp()),
        "export": ("fresh", at(14, 20).timestamp()),
        "orders": ("fresh", at(14, 30).timestamp()),
        "recent": ("unwritten", None),
        "source": ("unwritten", None),
    }
    assert [day["stale"] for day in figures["freshness"]] == [1, 1, 2, 2, 1, 1, 1]


def test_drift_is_seen_in_the_first_write_of_the_week(figures):
    (change,) = figures["changes"]
    assert figures["datasets"][change["dataset"]]["name"] == "orders"
    assert (change["added"], change["removed"]) == ([("note", "text")], [("gone", "text")])
    assert (change["retyped"], change["at"]) == ([("id", "int4", "int8")], at(10, 10).timestamp())


def test_a_task_keeps_its_edges_when_its_latest_run_failed_without_any(figures):
    (task,) = (job for job in figures["jobs"] if job["name"] == "etl.load")
    names = [[figures["datasets"][place]["name"] for place in task[side]] for side in ("inputs", "outputs")]
    assert (names, task["state"], task["runs"]["ended"]) == ([["source"], ["orders"]], "failed", 3)
