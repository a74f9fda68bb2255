"""A job's edges in our own Marquez."""

import random
from concurrent.futures import ThreadPoolExecutor

import pytest

from .events import facet
from .pipeline import instance

pytestmark = pytest.mark.usefixtures("rules")


@pytest.mark.parametrize("code", ["v1", None])
def test_all_instances_of_a_mapped_task(pipeline, code):
    runs = [pipeline.copy(n / 100, f"s{n}", f"d{n}", code=code, **instance("one", n)) for n in range(3)]
    pipeline.send(runs[2], runs[0], runs[1])
    assert pipeline.edges() == "s0 s1 s2 > d0 d1 d2"
    assert {found["name"] for found in pipeline.job()["outputs"]} == {"d0", "d1", "d2"}
    assert [pipeline.touched(run) for run in runs] == ["s0 > d0", "s1 > d1", "s2 > d2"]
    assert [len(pipeline.freshness(f"d{n}")[-1]) for n in range(3)] == [1, 1, 1]


def test_instances_that_arrive_side_by_side(pipeline):
    pipeline.send(pipeline.copy(0, "old", "dst", code="v1", **instance("zero", 0)))
    runs = [pipeline.copy(1 + n / 100, f"s{n}", "dst", code="v2", **instance("one", n, 1)) for n in range(8)]
    with ThreadPoolExecutor(4) as relays:
        list(relays.map(pipeline.send, runs))
    assert pipeline.edges() == "s0 s1 s2 s3 s4 s5 s6 s7 > dst"
    assert pipeline.columns("dst") == {f"s{n}.a > dst.a" for n in range(8)}


@pytest.mark.parametrize("code", ["v1", "v2", None])
def test_no_run_that_names_less_takes_an_edge(pipeline, code):
    pipeline.send(pipeline.copy(0, "src", "dst", code="v1"))
    before = pipeline.freshness("dst"), pipeline.freshness("src")
    reconciled = facet(airflowState="success", reason="No end arrived")
    for run in (
        pipeline.run(1, code=code)[:1],
        pipeline.run(2, end="FAIL", code=code),
        pipeline.run(3, "src", end="ABORT", code=code),
        pipeline.skip(4, "src", code=code),
        pipeline.skip(5)[1:],
        pipeline.run(6, "src", code=code, lineageStack_reconciled=reconciled),
        pipeline.run(100, "src", end="FAIL", code=code),
    ):
        pipeline.send(run)
        assert pipeline.edges() == "src > dst"
    assert pipeline.columns("dst") == {"src.a > dst.a"}
    assert (pipeline.freshness("dst"), pipeline.freshness("src")) == before


def test_old_code_keeps_its_edges_until_the_new_code_succeeds(pipeline):
    pipeline.send(old := pipeline.copy(0, "a", "b", code="v1"), pipeline.copy(1, "c", "d", code="v2", end="FAIL"))
    assert pipeline.edges() == "a c > b"
    pipeline.send(pipeline.copy(2, "c", "d", code="v2"))
    assert pipeline.edges() == "c > d"
    pipeline.send(old)
    assert (pipeline.edges(), pipeline.touched(old)) == ("c > d", "a > b")
    pipeline.send(pipeline.run(3, "a", code="v3"))
    assert pipeline.edges() == "a >"
    pipeline.send(pipeline.copy(4, "a", "b", code="v1"))
    assert pipeline.edges() == "a > b"


@pytest.mark.parametrize("seed", range(3))
def test_the_order_of_arrival_and_repeats_change_nothing(pipeline, seed):
    runs = [
        pipeline.copy(0, "old", "dst", code="v1", **instance("0")),
        pipeline.copy(1, "x", "dst", code="v2", **instance("1", 0, 1)),
        pipeline.copy(2.1, "y", "dst", code="v2", **instance("2", 0, 2)),
        last := pipeline.copy(2.2, "z", "dst", code="v2", **instance("2", 1, 2)),
        pipeline.copy(3, "y", "dst", "b", code="v2", end="FAIL", early=True, **instance("3", 0, 3)),
    ]
    pipeline.send(*random.Random(seed).sample(runs * 2, 10))
    assert pipeline.edges() == "x y z > dst"
    assert pipeline.columns("dst") == {"y.a > dst.a", "z.a > dst.a"}
    updated, _, current, versions = pipeline.freshness("dst")
    assert (updated, current, len(versions)) == (last[1]["eventTime"].replace("+00:00", "Z"), versions[0], 4)


def test_a_query_that_the_new_code_does_not_make_loses_its_edges(pipeline):
    for day, code, queries in ((0, "v1", 2), (1, "v1", 1), (2, "v2", 1)):
        task = pipeline.run(day, code=code)
        made = [
            pipeline.copy(day + 1e-5, f"s{n}", f"d{n}", job=f"job.query.{n}", code=code, parent=task) for n in (1, 2)
        ]
        pipeline.send(task[:1], *made[:queries], task[1:])
        assert pipeline.edges("job.query.1") == "s1 > d1"
        assert pipeline.edges("job.query.2") == ("s2 > d2" if code == "v1" else ">")


def test_another_producer_may_name_its_commit(pipeline):
    for day, commit in enumerate(("abc", "abc", "def")):
        run = pipeline.copy(day, "src", f"d{day}")
        run[0]["job"]["facets"] = {"sourceCodeLocation": facet(type="git", version=commit)}
        pipeline.send(run)
        assert pipeline.edges() == ("src > d0", "src > d0 d1", "src > d2")[day]


@pytest.mark.parametrize(("code", "days"), [("v1", 35), (None, 8)])
def test_an_edge_goes_when_the_job_has_run_for_long_without_it(pipeline, code, days):
    pipeline.send(*(pipeline.copy(day, "src", f"d{n}", code=code) for n, day in enumerate((0, 2, days + 1))))
    assert pipeline.edges() == "src > d1 d2"
    assert pipeline.columns("d0") == {"src.a > d0.a"}


def test_only_forty_runs_add_edges(pipeline):
    pipeline.send(*(pipeline.run(n / 24, writes=[pipeline.table(f"d{n:02}", "")])[1:] for n in range(42)))
    assert pipeline.edges().split() == [">", *(f"d{n:02}" for n in range(2, 42))]


def test_a_table_that_lost_its_writer_still_has_its_graph(marquez, namespace, pipeline):
    pipeline.send(pipeline.copy(0, "a", "b", code="v1"), pipeline.copy(1, "b", "c", job="reader"))
    pipeline.send(pipeline.copy(2, "a", "other", code="v2"))
    graph = marquez.read("/lineage", nodeId=f"dataset:{namespace}:b")["graph"]
    assert {node["id"].rpartition(":")[2] for node in graph} == {"b", "reader", "c"}


def test_a_job_shows_the_facets_of_its_last_run(pipeline):
    for day in range(2):
        run = pipeline.copy(day, "src", "dst")
        run[0]["job"]["facets"] = {"sql": facet(query=f"SELECT {day}")}
        pipeline.send(run)
        assert pipeline.job()["facets"] == run[0]["job"]["facets"]


def test_a_job_event_replaces_the_edges_until_the_next_write(pipeline):
    pipeline.send(pipeline.declare("a", "b"), pipeline.declare("c", "d"))
    assert pipeline.edges() == "c > d"
    pipeline.send(pipeline.copy(1, "a", "b"), pipeline.copy(2, "a", "e"))
    assert pipeline.edges() == "a > b e"
    pipeline.send(pipeline.declare("a", "b"))
    assert pipeline.edges() == "a > b"
