"""The agent's graph gets all of Marquez's events, and agrees with what our own Marquez draws."""

import pytest

from lineage_agent.graph import mirror
from lineage_agent.graph.catalog import Catalog
from lineage_agent.graph.model import Key
from lineage_agent.graph.reader import Graph

from .events import child_of, event, facet, table
from .pipeline import instance

pytestmark = pytest.mark.usefixtures("rules")


@pytest.fixture(scope="module")
def read(marquez, tmp_path_factory):
    """One graph for all tests, so each also shows a step."""
    folder = tmp_path_factory.mktemp("graph")

    def updated(namespace):
        with Graph(Catalog(marquez.api.removesuffix("/api/v1")), folder=folder) as graph:
            assert [gap for gap in graph.update(since=0).gaps if namespace in gap] == []
            with graph.db.reading():
                found = graph.jobs(), graph.datasets()
        return ({one.key.name: one for one in listed if namespace in one.key.namespace} for listed in found)

    return updated


def drawn(job):
    return " ".join([*(edge.dataset.name for edge in job.inputs), ">", *(edge.dataset.name for edge in job.outputs)])


def test_events_that_share_one_instant_or_are_finer_than_the_database(marquez, read, namespace, monkeypatch):
    monkeypatch.setattr(mirror, "PAGE", 4)
    times = ["2021-01-01T00:00:00.9999996Z"] + ["2021-01-01T00:00:01Z"] * 7 + ["2021-01-01T02:00:02+02:00"]
    marquez.store(*(event(namespace, job=f"job{number}", eventTime=time) for number, time in enumerate(times)))
    jobs, _ = read(namespace)
    assert sorted(name for name in jobs if jobs[name].latest) == [f"job{number}" for number in range(9)]


def test_jobs_and_datasets_have_the_names_that_marquez_lists(marquez, read, namespace):
    names = ["a/b c", "d?e#f", "g%20h", "é"]
    dag = event(f"{namespace} é", job="etl", outputs=[table(f"s3://{namespace}/a=1", name) for name in names])
    dag["run"]["runId"] = "no uuid"
    parent = event(namespace, job="dag")
    children = [event(namespace, job=name, run_facets=child_of(parent)) for name in ("dag.task", "app", "dag")]
    marquez.store(dag, parent, *children)
    jobs, datasets = read(namespace)
    assert sorted(name for name in jobs if jobs[name].latest) == ["dag", "dag.app", "dag.dag", "dag.task", "etl"]
    assert sorted(datasets) == names
    assert marquez.read(f"/jobs/runs/{jobs['etl'].latest.run}")["state"] == "COMPLETED"


def test_a_job_that_was_only_declared_has_its_edges(pipeline, read, namespace):
    pipeline.send(pipeline.declare("a", "x"))
    jobs, datasets = read(namespace)
    assert (drawn(jobs["job"]), datasets["x"].written_at) == ("a > x", None)


def test_edges_are_those_that_marquez_draws(pipeline, read, namespace):
    task = pipeline.run(1, job="task", code="1")
    steps = [
        [pipeline.copy(0, "a", "t", code="1")],
        [pipeline.copy(1, "b", "t", code="1", **instance("r", index, 1)) for index in (0, 1)],
        [pipeline.copy(1, "c", "t", code="1", **instance("r", 2, 1))],
        [pipeline.run(2, "d", "u", "FAIL", code="2"), pipeline.skip(3, code="2")],
        [task, pipeline.copy(1, "q", "t", job="task.query.1", code="1", parent=task)],
        [pipeline.copy(4, "e", "t", "b", code="2")],
        [pipeline.copy(3, "late", "t", code="1")],
    ]
    for runs in steps:
        pipeline.send(*runs)
        jobs, datasets = read(namespace)
        assert {name: drawn(job) for name, job in jobs.items()} == {name: pipeline.edges(name) for name in jobs}
        sources = {f"{one.dataset.name}.{one.column} > t.a" for one in datasets["t"].sources["a"]}
        assert sources == pipeline.columns("t")


def test_symlinks_and_indirect_sources_come_back_from_marquez(marquez, read, namespace):
    source = {"namespace": namespace, "name": "s", "field": "id"}
    facets = {
        "symlinks": facet(identifiers=[{"namespace": namespace, "name": "other", "type": "TABLE"}]),
        "columnLineage": facet(fields={"id": {"inputFields": [source | {"transformations": [{"type": "INDIRECT"}]}]}}),
    }
    marquez.store(
        event(namespace, inputs=[table(namespace, "s")], outputs=[table(namespace, "t", {"id": "int"}, **facets)])
    )
    _, datasets = read(namespace)
    assert (datasets["t"].symlinks, datasets["t"].sources["id"][0].direct) == ((Key(namespace, "other"),), False)
