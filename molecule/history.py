"""Data that an upgrade, a rollback or a restore must keep: runs of the DAG history, their lineage, and the secrets."""

import json
from pathlib import Path

from stack import SECRETS, wait_for


def release(stack, link="/opt/airflow/current"):
    return Path(stack.run("solo", ["readlink", link])).name.partition("-")[0]


def start_run(stack, run_id, **conf):
    stack.run("solo", ["airflow", "dags", "trigger", "history", "--run-id", run_id, "--conf", json.dumps(conf)])


def runs(stack):
    rows = stack.airflow_sql("solo", "SELECT run_id, state FROM dag_run WHERE dag_id = 'history'")
    return dict(row.split("|") for row in rows.splitlines())


def lineage(stack):
    """The runs whose task Marquez has seen complete."""
    run_id = "event #>> '{run,facets,airflow,dagRun,run_id}'"
    query = f"SELECT {run_id} FROM lineage_events WHERE job_name = 'history.read' AND event_type = 'COMPLETE'"
    return set(stack.marquez_sql("solo", query).split())


def events(stack):
    return set(stack.marquez_sql("solo", "SELECT run_uuid, event_type FROM lineage_events").split())


def run_and_expect(stack, run_id, *earlier):
    """The new run proves that the connection can be decrypted."""
    start_run(stack, run_id)
    wait_for(f"the end of {run_id}", lambda: set(runs(stack).values()) <= {"success", "failed"})
    assert runs(stack) == dict.fromkeys([*earlier, run_id], "success")
    wait_for("its lineage", lambda: run_id in lineage(stack))
    assert lineage(stack) >= set(earlier)


def secrets(stack):
    return stack.run("solo", f"sha256sum {SECRETS}/* /etc/lineage-stack/tls/authority.pem")


def add_connection(stack):
    stack.run("solo", "airflow connections add by_hand --conn-type generic --conn-password s3cr3t-by-hand")
    assert stack.airflow_sql("solo", "SELECT password FROM connection WHERE conn_id = 'by_hand'").startswith("gAAAA")


def unpause(stack):
    assert stack.airflow_sql("solo", "SELECT dag_id FROM dag WHERE is_paused") == "history"
    stack.airflow_sql("solo", "UPDATE dag SET is_paused = false")
