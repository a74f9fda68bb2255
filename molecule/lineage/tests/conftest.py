"""Runs every case once, side by side, so that the tests only read."""

import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from graph import Graph
from stack import Airflow, Stack, wait_for

HERE = Path(__file__).parent
DATE = "2026-01-01T00:00:00+00:00"
SECRETS = {"db_password": "MADEUP-conf-key", "dsn": "postgresql://u:MADEUP-conf-url@db/x", "pin": "MADEUP-param"}
TROUBLED = ("killed", "skipped", "failed")


@pytest.fixture(scope="session")
def stack():
    return Stack("lineage")


@pytest.fixture(scope="session")
def airflow(stack):
    return Airflow(stack, "solo")


@pytest.fixture(scope="session")
def graph(stack):
    return Graph(stack, "solo", "cases")


def freshness(graph, table):
    dataset = graph.table(table)
    versions = [version["version"] for version in graph.table(table, "versions")["versions"]]
    return dataset["updatedAt"], dataset["lastModifiedAt"], dataset["currentVersion"], versions


@pytest.fixture(scope="session")
def fresh_now(graph):
    return lambda: {name: freshness(graph, f"c_{name}.dst") for name in TROUBLED}


@pytest.fixture(scope="session", autouse=True)
def seen(stack, airflow, graph, fresh_now):
    """What was true between two runs, for the tests that compare."""
    stack.write("solo", "/tmp/warehouse.sql", (HERE.parent / "warehouse.sql").read_text())
    stack.run("solo", "cd / && runuser -u postgres -- psql -Xq -v ON_ERROR_STOP=1 -f /tmp/warehouse.sql shop")
    found = {}

    def run(dag, **conf):
        return airflow.finish(airflow.trigger(dag, **conf))

    def changed():
        run("changed", column="a")
        wait_for("the first edge", lambda: graph.columns("c_changed.dst").get("a") == {"c_changed.src.a"})
        run("changed", column="b")

    def edges():
        run("edges")
        wait_for("the first writes", lambda: all(graph.columns(f"c_{name}.dst") for name in TROUBLED))
        found["fresh"] = fresh_now()
        troubled = airflow.trigger("edges", trouble=True)
        airflow.finish(troubled)
        airflow.mark("edges", troubled, "marked", "success")
        airflow.finish(troubled)
        airflow.call("PATCH", "/dags/edges", {"is_paused": True})
        airflow.mark("edges", airflow.trigger("edges"), "marked", "success")

    def plain():
        for conf in ({"code": 1}, {}):
            run_id = "same_date"
            airflow.call("POST", "/dags/plain/dagRuns", {"dag_run_id": run_id, "logical_date": DATE, "conf": conf})
            airflow.finish(run_id)
            if conf:
                airflow.call("DELETE", f"/dags/plain/dagRuns/{run_id}")

    def cleared():
        run_id = airflow.trigger("by_hand")
        wait_for("the first try", lambda: graph.runs("by_hand.slow"), 300)
        if airflow.is_2:  # its REST API lets the task run on
            stack.run("solo", "airflow tasks clear --yes by_hand")
        else:
            body = {"dry_run": False, "dag_run_id": run_id, "only_failed": False}
            airflow.call("POST", "/dags/by_hand/clearTaskInstances", body)
        airflow.finish(run_id)

    with ThreadPoolExecutor(16) as pool:
        # The slow ones go first. The run that times out needs a free slot for its task at once.
        started = [pool.submit(run, "run_timeout")]
        wait_for("the task that times out", lambda: graph.runs("run_timeout.slow"))
        started += [pool.submit(run, dag) for dag in ("slow_extractor", "killed", "waits")]
        started += [pool.submit(story) for story in (cleared, edges, changed, plain)]
        started += [pool.submit(run, dag) for dag in ("sql", "assets", "hook", "long_sql", "mapped")]
        started += [pool.submit(run, "secrets", **SECRETS)]
        for story in started:
            story.result()
    return found


@pytest.fixture
def emitted(stack):
    return lambda: [json.loads(line) for line in stack.run("solo", "cat /srv/lineage/emitted.jsonl").splitlines()]


@pytest.fixture
def audit(stack):
    return lambda: json.loads(stack.run("solo", "lineage-agent audit --json", check=False))
