"""What lineage tests and the monitor read of Marquez's graph."""

from datetime import UTC, datetime

import pytest

from ansible_collections.lineage.stack.plugins.module_utils.verify import graph
from ansible_collections.lineage.stack.plugins.module_utils.verify.airflow import DagRun, TaskInstance
from ansible_collections.lineage.stack.plugins.module_utils.verify.clock import Deadline
from ansible_collections.lineage.stack.plugins.module_utils.verify.duplicates import candidates
from ansible_collections.lineage.stack.plugins.module_utils.verify.evidence import StoredRuns
from ansible_collections.lineage.stack.plugins.module_utils.verify.expect import Expectation
from ansible_collections.lineage.stack.plugins.module_utils.verify.marquez import Marquez

from .events import child_of, event, facet, table, then

COPY = {"inputs": ["orders"], "outputs": ["totals"], "columns": {"totals.a": ["orders.a"]}}


class Dag:
    """The DAG etl with the task load. Each DAG run has its own second."""

    def __init__(self, marquez, namespace):
        self.marquez, self.namespace, self.second = marquez, namespace, 0
        self.server = f"postgres://{namespace}:5432"

    def copies(self, source="orders", column="a", columns="a b"):
        field = {"namespace": self.server, "name": source, "field": column}
        lineage = facet(fields={"a": {"inputFields": [field]}})
        return {
            "inputs": [table(self.server, source, {"a": "int", "b": "int"})],
            "outputs": [table(self.server, "totals", dict.fromkeys(columns.split(), "int"), columnLineage=lineage)],
        }

    def job(self, name, facets, namespace=None, end="COMPLETE", **datasets):
        start = event(namespace or self.namespace, "START", job=name, second=self.second, run_facets=facets)
        self.marquez.store(start, then(start, end, self.second + 1, **datasets))
        return start

    def run(self, *instances, code="1", end="COMPLETE"):
        self.second += 4
        dag_run = {"dag_id": "etl", "run_id": str(self.second)}
        parent = self.job("etl", {"airflowDagRun": facet(dagRun=dag_run), "airflowState": facet()})
        self.instances = instances or [{}]
        for index, datasets in enumerate(self.instances):
            facets = {"airflow": facet(dagRun=dag_run, taskInstance={"map_index": index}), **child_of(parent)}
            task = self.job("etl.load", facets | {"lineageStack_code": facet(version=code)}, end=end, **datasets)
        return task

    def test(self, expected):
        """What the latest run, or else the graph, has too few and too many."""
        reader = Marquez({"url": self.marquez.api.removesuffix("/api/v1")}, Deadline(60))
        tasks = [TaskInstance.of({"task_id": "load", "map_index": index}) for index in range(len(self.instances))]
        start = datetime(2025, 1, 1, 0, 0, self.second, tzinfo=UTC)
        stored = StoredRuns(reader, self.namespace, DagRun("etl", str(self.second), start, start, tasks))
        named, expectation = stored.look(tasks).lineage(), Expectation({"tasks": {"load": expected}})
        shown = graph.shown(reader, stored.families, named, expectation.columns)
        failure = expectation.mismatch(named) or expectation.mismatch(shown, graph=True)
        if not failure:
            return None
        found = failure.as_result()["differences"]
        sides = ([name.split()[0] for one in found for name in one[side]] for side in ("missing", "unexpected"))
        return failure.hop.value, *sides


@pytest.fixture
def dag(marquez, namespace):
    return Dag(marquez, namespace)


MAPPED = {"inputs": ["orders", "refunds"], "columns": {"totals.a": ["orders.a", "refunds.a"]}}


class TestAMarquezThatIsNotOurs:
    def test_an_edge_that_marquez_drops_is_missing(self, dag):
        dag.run(dag.copies(columns="b"))
        assert dag.test(COPY) == ("graph", ["orders.a"], [])

    def test_the_edge_of_the_earlier_sql_is_unexpected_and_passes_no_test(self, dag):
        dag.run(dag.copies(column="b"))
        dag.run(dag.copies(), code="2")
        assert dag.test(COPY) == ("graph", [], ["orders.b"])
        assert dag.test({"columns": {"totals.a": ["orders.a", "orders.b"]}}) == ("column_lineage", ["orders.b"], [])

    def test_the_edges_of_all_but_one_mapped_instance_are_missing(self, dag):
        dag.run(dag.copies(), dag.copies("refunds"))
        assert dag.test(MAPPED) == ("graph", ["orders"], [])

    def test_a_table_without_columns_has_no_column_edges(self, dag):
        dag.run({"outputs": [table(dag.server, "totals")]})
        assert dag.test({"columns": {"totals.a": []}}) is None

    def test_a_child_job_that_no_longer_runs_is_unexpected(self, dag):
        dag.job("etl.load.query.2", child_of(dag.run()), **dag.copies("refunds"))
        dag.job("etl.load.query.1", child_of(dag.run(code="2")), **dag.copies())
        assert dag.test({"inputs": ["orders"]}) == ("graph", [], ["refunds"])


@pytest.mark.usefixtures("rules")
class TestOurMarquez:
    def test_changed_sql_passes(self, dag):
        dag.run(dag.copies(column="b"))
        dag.run(dag.copies(), code="2")
        assert dag.test(COPY) is None

    def test_a_mapped_task_passes(self, dag):
        dag.run(dag.copies(), dag.copies("refunds"))
        assert dag.test(MAPPED) is None

    def test_a_hooks_query_and_sparks_jobs_count_for_their_task(self, dag):
        task = dag.run()
        dag.job("etl.load.query.3", child_of(task), **dag.copies())
        application = dag.job("app", child_of(task), f"{dag.namespace}-spark")
        dag.job("app.insert", child_of(application), f"{dag.namespace}-spark", **dag.copies("refunds"))
        assert dag.test(MAPPED) is None

    def test_another_job_may_write_the_same_column_from_the_same_table(self, dag):
        dag.job("backfill", {}, **dag.copies(column="b"))
        dag.run(dag.copies())
        assert dag.test(COPY) is None

    def test_a_mapped_task_of_another_dag_may_write_the_same_column_over_some_time(self, dag):
        parent = dag.job("backfill", {})
        dag.job("backfill.load", child_of(parent), **dag.copies(column="b"))
        dag.job("backfill.load", child_of(parent), **dag.copies("refunds"))
        dag.run(dag.copies())
        assert dag.test(COPY) is None


def test_namesakes_are_found_with_their_columns_and_a_symlink_with_its_primary_name(dag, marquez, namespace):
    name, link = namespace.replace("-", "_"), f"hive://{namespace}"
    links = facet(identifiers=[{"namespace": link, "name": f"db.{name}", "type": "TABLE"}])
    dag.job("one", {}, outputs=[table(dag.server, f"public.{name}", {"a": "int"}, symlinks=links)])
    dag.second += 4
    dag.job("two", {}, inputs=[table(dag.server, name, {"A": "int", "b": "int"})])
    result = candidates({"url": marquez.api.removesuffix("/api/v1")}, 120, False)
    found = {d["name"]: (d["columns"], d["primary"]) for d in result["datasets"] if d["name"].endswith(name)}
    first = ("a", f"{dag.server} public.{name}")
    symlink = {} if marquez.images.standin else {f"db.{name}": first}
    assert found == {f"public.{name}": first, name: ("a b", f"{dag.server} {name}"), **symlink}, result["problem"]
