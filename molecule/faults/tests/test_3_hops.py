"""verify.yml fails at the hop that is broken. Marquez has the canary's earlier runs throughout.

Unit tests cover each diagnosis, so all but one of the real faults are marked extended.
"""

from contextlib import contextmanager

import pytest

from stack import Airflow, wait_for

QUICK = {"lineage_verify_timeout": 60, "lineage_verify_event_timeout": 5}


def failure(stack, **variables):
    return stack.play("verify", variables=QUICK | variables, fails=True)


@contextmanager
def overridden(stack, unit, setting, restart=True):
    """The unit runs with one more setting. Without ``restart`` it keeps that until its next start."""
    path = f"/run/systemd/system/{unit}.service.d/fault.conf"
    stack.write("flow", path, f"[Service]\n{setting}\n")
    stack.run("flow", f"systemctl daemon-reload && systemctl restart {unit}")
    try:
        yield
    finally:
        stack.run(
            "flow", f"rm {path} && systemctl daemon-reload" + (f" && systemctl restart {unit}" if restart else "")
        )


def relay_to(stack, url):
    command = "relay --name marquez --spool /var/spool/lineage/marquez --listen 127.0.0.1:5010"
    return overridden(
        stack, "lineage-relay-marquez", f"ExecStart=\nExecStart=/usr/local/bin/lineage-agent {command} --url {url}"
    )


def scheduler_with(stack, variable):
    return overridden(
        stack, "airflow-scheduler", f"ExecStart=\nExecStart=env {variable} airflow scheduler -s", restart=False
    )


def test_backend_that_is_not_read_back_is_accepted_and_never_stored(stack):
    text = stack.play("verify").text
    assert "marquez stored" in text
    assert "catalog accepted" in text


def test_wrong_namespace(stack):
    play = failure(stack, airflow_lineage={"connection": ["marquez", "catalog"], "namespace": "elsewhere"})
    assert play.hop == "namespace"
    assert "faults" in play.text


@pytest.mark.extended
def test_wrong_url(stack):
    with relay_to(stack, "http://127.0.0.1:9000/wrong"):
        play = failure(stack)
    assert play.hop == "delivery"
    assert "404" in play.text


@pytest.mark.extended
def test_only_an_earlier_run_is_in_marquez(stack):
    with relay_to(stack, "http://127.0.0.1:9000/void"):
        assert failure(stack).hop == "delivery"


@pytest.mark.extended
def test_marquez_database_is_down(stack):
    stack.run("graph", "systemctl stop marquez-db")
    try:
        assert failure(stack).hop == "marquez_database"
    finally:
        stack.run("graph", "systemctl start marquez-db")
    wait_for("Marquez", lambda: stack.request("graph", "GET", "http://127.0.0.1:5001/healthcheck")[0] == 200)


@pytest.mark.extended
def test_failed_task(stack):
    table = "ALTER TABLE env_default.orders RENAME COLUMN"
    stack.airflow_sql("flow", f"{table} amount TO price", "lineage_canary")
    try:
        assert failure(stack).hop == "task"
    finally:
        stack.airflow_sql("flow", f"{table} price TO amount", "lineage_canary")


@pytest.mark.extended
def test_dag_processor_is_stopped(stack):
    stack.run("flow", "systemctl stop airflow-dag-processor")
    try:
        assert failure(stack).hop == "dag_processor"
    finally:
        stack.run("flow", "systemctl start airflow-dag-processor")


@pytest.mark.extended
@pytest.mark.parametrize(
    ("variable", "hop"),
    [
        ("AIRFLOW__OPENLINEAGE__DISABLED=true", "emission"),
        (
            "AIRFLOW__OPENLINEAGE__DISABLED_FOR_OPERATORS=airflow.providers.common.sql.operators.sql.SQLExecuteQueryOperator",
            "task_emission",
        ),
    ],
    ids=["lineage disabled", "only DAG events"],
)
def test_scheduler_does_not_emit(stack, variable, hop):
    with scheduler_with(stack, variable):
        Airflow(stack, "flow").await_health()
        assert failure(stack).hop == hop


@pytest.mark.extended
def test_scheduler_is_stopped(stack):
    stack.run("flow", "systemctl stop airflow-scheduler")
    try:
        assert failure(stack).hop == "scheduler"
    finally:
        stack.run("flow", "systemctl start airflow-scheduler")
