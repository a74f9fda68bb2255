"""A real Spark, under Airflow and alone."""

import json
import uuid
from urllib.parse import quote

import pytest
import yaml

from stack import Airflow, wait_for

WAREHOUSE = "postgres://127.0.0.1:5432"
TABLES = """
SET ROLE shop;
DROP SCHEMA IF EXISTS spark_demo CASCADE;
CREATE SCHEMA spark_demo;
CREATE TABLE spark_demo.orders (customer_id int, amount int);
CREATE TABLE spark_demo.incoming (customer_id int, amount int);
INSERT INTO spark_demo.incoming VALUES (1, 20), (1, 5), (2, 30);
"""


@pytest.fixture(scope="module", autouse=True)
def tables(stack):
    stack.airflow_sql("solo", TABLES, "shop")


def marquez(stack, path):
    status, answer = stack.request("solo", "GET", f"http://127.0.0.1:5000/api/v1{path}")
    return answer if status == 200 else {}


def backlog(stack):
    report = stack.run("solo", "lineage-agent status --json --spool /var/spool/lineage/marquez", check=False)
    return json.loads(report)["spools"][0]["backlog"]


def dataset(table):
    return f"dataset:{WAREHOUSE}:shop.spark_demo.{table}"


def downstream(graph, start):
    edges = {node["id"]: [edge["destination"] for edge in node["outEdges"]] for node in graph}
    found = [start]
    for node in found:
        found += [later for later in edges.get(node, []) if later not in found]
    return found


def completed_writer(stack, table):
    """The run that wrote the table, once Marquez has its end."""
    graph = marquez(stack, f"/lineage?nodeId={quote(dataset(table))}").get("graph", [])
    writers = [node for node in graph if dataset(table) in [edge["destination"] for edge in node["outEdges"]]]
    # In the graph, Marquez gives a child job the latest run of its parent.
    jobs = ["/namespaces/{}/jobs/{}".format(*node["id"].split(":", 2)[1:]) for node in writers]
    runs = [run for job in jobs for run in marquez(stack, f"{job}/runs?limit=1").get("runs", [])]
    return next((run for run in runs if run["state"] == "COMPLETED"), None)


def test_a_job_that_airflow_submits_joins_its_graph_as_a_child(stack):
    airflow = Airflow(stack, "solo")
    dag_run = airflow.trigger("spark_totals")
    assert airflow.finish(dag_run) == "success"
    assert stack.airflow_sql("solo", "SELECT * FROM spark_demo.totals ORDER BY 1", "shop").split() == ["1|25", "2|30"]

    def family():
        """The facets of the run that wrote the table, and of its ancestors up to this DAG run's task."""
        run, found = completed_writer(stack, "totals"), []
        while run and len(found) < 3:
            found.append(marquez(stack, f"/jobs/runs/{run['id']}").get("facets", {}))
            parent = found[-1].get("parent")
            run = parent and {"id": parent["run"]["runId"]}
        return len(found) == 3 and found[2].get("airflow", {}).get("dagRun", {}).get("run_id") == dag_run and found

    action, application, task = wait_for("the Spark job under its task", family, 60)
    assert action["processing_engine"]["name"] == "spark"
    assert action["parent"]["job"]["name"].endswith("order_totals")
    assert application["parent"]["job"] == {"namespace": "engines", "name": "spark_totals.submit"}
    assert task["airflow"]["task"]["task_id"] == "submit"

    graph = marquez(stack, f"/lineage?nodeId={quote(dataset('totals'))}")["graph"]
    chain = downstream(graph, dataset("incoming"))
    assert chain[:3] == [dataset("incoming"), "job:engines:spark_totals.load", dataset("orders")]
    assert dataset("totals") in chain

    total = f"datasetField:{WAREHOUSE}:shop.spark_demo.totals:total"
    columns = {
        node["id"].partition("spark_demo.")[2] for node in marquez(stack, f"/column-lineage?nodeId={total}")["graph"]
    }
    assert columns >= {"totals:total", "orders:amount", "incoming:amount"}


def test_a_job_with_its_own_jars_loses_nothing_while_the_relay_is_stopped(stack):
    table = f"late_{uuid.uuid4().hex[:8]}"
    submit = ["spark-submit", "--name", "outage", "--jars", "/usr/share/java/postgresql.jar", "/srv/spark/totals.py"]
    as_spark = ["runuser", "-u", "spark", "--", "env", "-C", "/", "PGPASSWORD=shop-test-password"]
    stack.run("solo", "systemctl stop lineage-relay-marquez lineage-intake-5110.service")
    try:
        output = stack.run("solo", [*as_spark, "sh", "-c", '"$@" 2>&1', "-", *submit, f"spark_demo.{table}"])
        assert backlog(stack) >= 4
    finally:
        stack.run("solo", "systemctl start lineage-relay-marquez")
    assert "StatsReportListener: Finished stage" in output  # the owner's listener still runs
    wait_for("the relay to catch up", lambda: not backlog(stack))
    assert completed_writer(stack, table)


def test_direct_delivery_and_then_removal(stack, gateway_connection):
    token = gateway_connection["token"]
    kept = stack.run("solo", "mktemp -d /opt/spark-evidence.XXXX")
    try:
        variables = {"gateway_connection": gateway_connection, "evidence": kept}
        play = stack.play(stack.folder / "spark_direct.yml", "--diff", variables=variables)
        assert "its lineage was stored by spark" in play.text
        assert token not in play.output
        holders = stack.run("solo", ["grep", "-rlF", "--", token, f"{kept}/direct"])
        assert stack.run("solo", ["stat", "-c", "%a %G", holders]) == "640 spark"
        assert holders.endswith("/lineage-stack-openlineage.yml")

        prepared = yaml.safe_load((stack.folder / "prepare.yml").read_text())[0]["tasks"][1]["lineage.stack.ensure"]
        own = next(file["content"] for file in prepared["files"] if file["path"].endswith("spark-defaults.conf"))
        assert stack.run("solo", f"cat {kept}/removed/conf/*") == own.strip()
        assert stack.run("solo", f"find {kept}/removed -iname '*lineage*' -o -name spark-env.sh") == ""
    finally:
        stack.run("solo", ["rm", "-r", kept])
