"""The engines' roles in a user's own play, with none of the groups. It changes the hosts, so it is last."""

import pytest

from stack import wait_for

pytestmark = pytest.mark.extended


@pytest.fixture(scope="module", autouse=True)
def play(stack, gateway_connection):
    stack.airflow_sql("solo", "DROP SCHEMA raw CASCADE", "shop")
    variables = {"gateway_connection": gateway_connection, "airflow_dags": {"path": str(stack.folder / "dags")}}
    return stack.own_play("roles.yml", variables=variables)


def test_a_run_of_the_existing_airflow_reaches_marquez(stack):
    airflow = "runuser -u flow -- env -C / AIRFLOW_HOME=/srv/airflow/home /srv/airflow/venv/bin/airflow"
    stack.run("legacy", f"set -a; . /etc/default/airflow; {airflow} dags trigger nightly --run-id own_play")
    query = "SELECT 1 FROM lineage_events WHERE job_name = 'nightly.work' AND event::text LIKE '%own_play%'"
    wait_for("the task's event", lambda: stack.marquez_sql("solo", query))


def test_spark_has_the_settings_of_the_roles_call(stack):
    assert "own_play" in stack.run("solo", "cat /opt/spark/conf/*")


def test_the_examples_warehouse_is_filled_again(stack):
    assert stack.airflow_sql("solo", "SELECT count(*) FROM raw.customers", "shop") == "200"
