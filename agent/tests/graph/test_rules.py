"""Which edges a job has now, and what that makes of a dataset."""

from datetime import timedelta

import pytest

from event_log import NOW, run, table
from lineage_agent.graph.model import micros

DAY = 24


def edges(graph, name="job"):
    (job,) = (job for job in graph.jobs() if job.key.name == name)
    return " ".join([*(edge.dataset.name for edge in job.inputs), ">", *(edge.dataset.name for edge in job.outputs)])


def dataset(graph, name):
    return next(found for found in graph.datasets() if found.key.name == name)


def sources(graph, name):
    found = dataset(graph, name).sources
    return {f"{one.dataset.name}.{one.column} > {column}" for column in found for one in found[column]}


def instance(dag_run, index):
    return {"airflow": {"dagRun": {"run_id": dag_run}, "taskInstance": {"map_index": index}}}


CASES = {
    "runs add up": ([run("job", 2, "a", "x"), run("job", 1, "b", "y")], "a b > x y"),
    "a failure adds inputs alone": ([run("job", 2, "a", "x"), run("job", 1, "b", "y", "FAIL")], "a b > x"),
    "an upsert": ([run("job", 1, "a", [table("x", "k", indirect="x.k j.k", k="s.k")])], "a j s > x"),
    "an open run adds nothing": ([run("job", 2, "a", "x"), run("job", 1, "b", "y", None)], "a > x"),
    "new code": ([run("job", 2, "a", "x", code="1"), run("job", 1, "b", "y", code="2")], "b > y"),
    "new code that fails": ([run("job", 2, "a", "x", code="1"), run("job", 1, "b", "", "FAIL", code="2")], "a b > x"),
    "new code without datasets": ([run("job", 2, "a", "x", code="1"), run("job", 1, code="2")], ">"),
    "unused for 8 days": ([run("job", 10 * DAY, "a", "x"), run("job", 1, "b", "y")], "b > y"),
    "a monthly branch": ([run("job", 32 * DAY, "a", "x", code="1"), run("job", 1, "b", "y", code="1")], "a b > x y"),
    "unused for 35 days": ([run("job", 37 * DAY, "a", "x", code="1"), run("job", 1, "b", "y", code="1")], "b > y"),
    "failing for months": ([run("job", 99 * DAY, "a", "x"), run("job", 1, end="FAIL")], "a > x"),
}


@pytest.mark.parametrize("case", CASES)
def test_a_jobs_edges(marquez, updated, case):
    marquez.store(*CASES[case][0])
    assert edges(updated()) == CASES[case][1]


def test_forty_runs_add_outputs_and_a_mapped_tasks_instances_are_one(marquez, updated):
    marquez.store(*(run("job", n, writes=f"t{n}") for n in range(50)))
    marquez.store(*(run("mapped", n / 60, writes=f"t{n}", **instance("r", n)) for n in range(50)))
    graph = updated()
    assert set(edges(graph).split()) == {">", *(f"t{n}" for n in range(40))}
    assert len(edges(graph, "mapped").split()) == 51


def test_an_edge_and_a_job_have_their_times(marquez, updated):
    marquez.store(run("job", 900, "a", "x", code="1"), run("job", 5, "a", "x", code="2"), run("job", 2, end="FAIL"))
    graph = updated()
    (job,), times = graph.jobs(), [micros(NOW - timedelta(hours=hours)) for hours in (900, 5, 2)]
    assert [job.outputs[0].first_seen, job.outputs[0].last_seen, job.latest.at] == times
    assert (job.latest.state, dataset(graph, "x").written_at, dataset(graph, "a").written_at) == (
        "failed",
        times[1],
        None,
    )


def test_a_query_that_new_code_no_longer_makes_loses_its_edges(marquez, updated):
    task = run("job", 3, code="1")
    marquez.store(
        task, run("job.query.1", 3, "a", "x", code="1", parent=task), run("trino", 3, "b", "y", code="t", parent=task)
    )
    assert edges(updated(), "job.query.1") == "a > x"
    marquez.store(run("job", 1, code="2"))
    graph = updated()
    assert (edges(graph, "job.query.1"), edges(graph, "job.trino")) == (">", "b > y")


def test_column_edges_are_those_of_each_jobs_latest_write(marquez, updated):
    def copy(job, hours, source, end="COMPLETE", **more):
        return run(job, hours, source, [table("t", "a", a=f"{source}.a")], end, **more)

    marquez.store(copy("job", 5, "old"), copy("job", 4, "new"), copy("job", 3, "failed", "FAIL"), copy("other", 9, "o"))
    marquez.store(*(copy("mapped", 9 - n, f"m{n}", **instance(f"r{n > 0}", n)) for n in range(3)))
    assert sources(updated(), "t") == {"new.a > a", "o.a > a", "m1.a > a", "m2.a > a"}


def test_a_write_without_a_schema_keeps_the_columns(marquez, updated):
    marquez.store(run("job", 3, [table("s", "x y")], [table("t", "a b")]), run("job", 2, "s", "t"))
    marquez.store(run("reader", 1, [table("t", "a")]))
    graph = updated()
    assert [[column.name for column in dataset(graph, name).columns] for name in "st"] == [["x", "y"], ["a", "b"]]
