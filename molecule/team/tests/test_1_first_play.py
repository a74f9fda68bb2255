"""What one play on bare hosts has left."""

from graph import Graph
from stack import settles, wait_for

LINK = "readlink /opt/airflow/code/current/dbt-env"


def test_a_second_play_changes_nothing(stack):
    before = stack.invocations("solo")
    assert stack.play("site").changed == 0
    assert stack.invocations("solo") == before


def test_each_dag_of_the_repository_is_parsed(airflow):
    def parsed():
        return {dag["dag_id"] for dag in airflow.call("GET", "/dags")["dags"]} >= {"clouds", "load", "marts", "finance"}

    wait_for("the team's DAGs", parsed)
    assert airflow.call("GET", "/importErrors")["import_errors"] == []


def test_the_examples_dbt_project_has_run_and_joins_their_warehouse(stack):
    graph = Graph(stack, "solo", "team", database="examples")
    settles(lambda: graph.columns("marts.customer_value").get("spent"), {"raw.orders.total"})


def test_dbt_has_an_environment_of_its_own_which_the_tag_dags_keeps(stack):
    environment = stack.run("solo", LINK)
    assert environment.startswith("/opt/airflow/dbt/dbt-")
    assert not stack.run("solo", "ls /opt/airflow/current/bin/dbt", check=False)
    assert stack.play("site", "--tags", "dags").changed == 0
    refused = stack.play("site", "--tags", "dags", variables={"airflow_dbt": {"packages": []}}, fails=True)
    assert "Use the tag airflow" in refused.text
    assert stack.run("solo", LINK) == environment
