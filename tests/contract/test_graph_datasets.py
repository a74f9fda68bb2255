"""A table's column edges, columns and freshness in our own Marquez."""

import pytest

from .events import event, facet, table
from .pipeline import instance

pytestmark = pytest.mark.usefixtures("rules")


@pytest.mark.parametrize("facets", [[{}, {}], [instance("1"), instance("2")], [instance("1", 0), instance("1", 0)]])
def test_the_latest_write_has_the_column_edges(pipeline, facets):
    first, second = (pipeline.copy(day, "src", "dst", "ab"[day], code="v1", **facets[day]) for day in range(2))
    for arrivals in ((first, second), (first,)):
        pipeline.send(*arrivals)
        assert pipeline.columns("dst") == {"src.b > dst.a"}
    (column,) = pipeline.dataset("dst")["columnLineage"]
    assert [source["field"] for source in column["inputFields"]] == ["b"]


def test_each_job_that_writes_a_table_keeps_its_edges(pipeline):
    pipeline.send(pipeline.copy(0, "x", "dst"), pipeline.copy(1, "y", "dst", job="other"))
    assert pipeline.columns("dst") == {"x.a > dst.a", "y.a > dst.a"}
    assert {source["dataset"] for source in pipeline.dataset("dst")["columnLineage"][0]["inputFields"]} == {"x", "y"}
    pipeline.send(pipeline.run(2, "x", "dst"))
    assert pipeline.columns("dst") == {"y.a > dst.a"}


def test_the_queries_of_a_mapped_task_keep_theirs(pipeline):
    def ran(day, dag_run, index, source):
        task = pipeline.run(day, **instance(dag_run, index, int(dag_run)))
        pipeline.send(task[:1], pipeline.copy(day, source, "dst", job="job.query.1", parent=task), task[1:])

    ran(1.1, "1", 0, "old")
    ran(2.1, "2", 0, "x")
    ran(2.2, "1", 1, "old")
    ran(2.3, "2", 1, "y")
    assert pipeline.columns("dst") == {"x.a > dst.a", "y.a > dst.a"}


def test_the_writes_of_one_parent_run_keep_theirs(pipeline):
    application = pipeline.run(0, job="app")
    pipeline.send(*(pipeline.copy(n / 100, name, "dst", parent=application) for n, name in enumerate("xyx")))
    assert pipeline.columns("dst") == {"x.a > dst.a", "y.a > dst.a"}


@pytest.mark.parametrize("end", ["FAIL", "ABORT", "skipped"])
def test_outputs_on_start_count_only_on_success(pipeline, end):
    pipeline.send(pipeline.copy(0, "src", "dst", early=True))
    before = pipeline.freshness("dst")
    assert (before[0], len(before[-1])) == ("2025-01-01T00:00:05Z", 1)
    ending = {"lineageStack_reconciled": facet(airflowState=end)} if end == "skipped" else {"end": end}
    outputs = [pipeline.table("dst", a="src.b"), pipeline.table("never")]
    run = pipeline.run(1, "src", outputs, early=True, **ending)
    pipeline.send(run[:1])
    assert pipeline.freshness("dst")[:3] == before[:3]
    pipeline.send(run[1:])
    assert pipeline.freshness("dst") == before
    assert (pipeline.edges(), pipeline.touched(run)) == ("src > dst", "src >")
    assert pipeline.columns("dst") == {"src.a > dst.a"}


def test_an_open_run_keeps_its_column_edges_for_a_day(pipeline):
    dead, slow = pipeline.copy(0, "x", "dst", early=True), pipeline.copy(1.5, "y", "dst", early=True)
    pipeline.send(dead[:1], slow[:1], pipeline.copy(2, "z", "dst"))
    assert pipeline.columns("dst") == {"y.a > dst.a", "z.a > dst.a"}


@pytest.mark.parametrize(("end", "edges"), [("COMPLETE", "t > t"), ("FAIL", "t >")])
def test_a_new_table_that_a_run_reads_and_writes(pipeline, end, edges):
    pipeline.send(run := pipeline.copy(0, "t", "t", "b", early=True, end=end))
    assert pipeline.edges() == pipeline.touched(run) == edges
    assert pipeline.columns("t") == ({"t.b > t.a"} if end == "COMPLETE" else set())


def test_a_stream_writes_while_it_runs(pipeline):
    kind = {"jobType": facet(processingType="STREAMING", integration="FLINK", jobType="JOB")}
    for day, column in enumerate("ab"):
        start, failure = pipeline.copy(day, "src", "dst", column, early=True, end="FAIL")
        start["job"]["facets"] = kind
        pipeline.send([start, {**start, "eventType": "RUNNING", "eventTime": failure["eventTime"]}])
        assert pipeline.freshness("dst")[0] == f"2025-01-0{day + 1}T00:00:05Z"
        pipeline.send([failure])
        assert (pipeline.edges(), pipeline.columns("dst")) == ("src > dst", {f"src.{column} > dst.a"})


@pytest.mark.parametrize("kinds", [("int", None), (None, "int"), ("integer", "int")])
def test_producers_that_differ_on_a_type_mean_one_column(pipeline, kinds):
    pipeline.send(pipeline.run(0, "src", [pipeline.table("mid", "a", kinds[0], a="src.a")], job="first"))
    pipeline.send(pipeline.run(1, [pipeline.table("mid", "a", kinds[1])], [pipeline.table("dst", a="mid.a")]))
    assert pipeline.schema("mid") == [("a", "int")]
    both = {"src.a > mid.a", "mid.a > dst.a"}
    assert pipeline.columns("dst.a") == pipeline.columns("mid.a", withDownstream="true") == both


def test_a_schema_shrinks_only_when_a_write_says_so(pipeline):
    pipeline.send(pipeline.run(0, writes="dst"))
    known = pipeline.dataset("dst")["facets"]["schema"]
    for run in (
        pipeline.run(1, writes=[pipeline.table("dst", "")]),
        pipeline.run(2, writes=[pipeline.table("dst", "", a="src.a")]),
        pipeline.run(3, writes=[pipeline.table("next", a="dst.a")], job="reader"),
    ):
        pipeline.send(run)
        assert pipeline.schema("dst") == [("a", "int"), ("b", "int")]
        assert pipeline.dataset("dst")["facets"]["schema"] == known
    assert [field["name"] for field in pipeline.dataset("dst", "versions")["versions"][0]["fields"]] == ["a", "b"]
    assert pipeline.columns("next") == {"src.a > dst.a", "dst.a > next.a"}
    pipeline.send(pipeline.run(4, writes=[pipeline.table("dst", "b")]))
    assert pipeline.schema("dst") == [("b", "int")]


def test_an_end_without_the_schema_of_its_start_keeps_it(pipeline):
    start, end = pipeline.run(0, writes="dst", early=True)
    pipeline.send([start, end | {"outputs": [pipeline.table("dst", "")]}])
    assert pipeline.schema("dst") == [("a", "int"), ("b", "int")]


def test_events_that_pass_no_relay(marquez, namespace, pipeline):
    source = table(namespace, "src", {"a": None}, dataSource=facet(name=namespace))
    for second in range(2):
        marquez.store(event(namespace, second=second, inputs=[source], outputs=[pipeline.table("dst", a="src.a")]))
    assert pipeline.schema("src") == [("a", "UNKNOWN")]
    assert {"default", namespace} <= {source["name"] for source in marquez.read("/sources")["sources"]}
