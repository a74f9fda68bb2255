"""What the audit reads from each Airflow's own tables, on PostgreSQL."""

import json
import time

import pytest
from test_in_airflow import Airflow

from lineage_agent.errors import AgentError
from lineage_agent.monitoring.audit import history

DAGS = """
from airflow import DAG
from airflow.providers.common.compat.standard.operators import PythonOperator
from airflow.providers.openlineage.utils.selective_enable import disable_lineage, enable_lineage

with enable_lineage(DAG("etl", schedule=None)) as etl:
    for name in "load retried running never_started marked by_policy".split():
        PythonOperator(task_id=name, python_callable=print)
    PythonOperator.partial(task_id="mapped", python_callable=print).expand(op_args=[[1], [2]])
    disable_lineage(PythonOperator(task_id="opted_out", python_callable=print))

with DAG("not_enabled", schedule=None):
    PythonOperator(task_id="load", python_callable=print)
"""
ROWS = """
import json, sys, uuid
from datetime import UTC, datetime, timedelta
from airflow import settings
from airflow.models import DagRun, TaskInstance
from airflow.models.taskinstancehistory import TaskInstanceHistory

now = datetime.now(UTC)
with settings.engine.begin() as db:
    for model, start, end, values in json.load(sys.stdin):
        table, date = globals()[model].__table__, now - timedelta(days=len(values["run_id"]))
        usual = dict(pool="default_pool", pool_slots=1, hostname="worker", map_index=-1, try_number=1, max_tries=1)
        usual |= dict(logical_date=date, execution_date=date, run_after=date, run_type="manual")
        usual |= dict(task_instance_id=uuid.uuid4(), start_date=now - timedelta(minutes=start))
        usual |= dict(end_date=end and now - timedelta(minutes=end))
        db.execute(table.insert().values({key: value for key, value in (usual | values).items() if key in table.c}))
"""
POLICY = [{"scope": {"dag_id": "etl", "task_id": "by_policy"}, "controls": {"emit": False}}]


def dag_run(dag, run, state, start, end):
    return ["DagRun", start, end, {"dag_id": dag, "run_id": run, "state": state}]


def attempt(task, state, start=30, end=20, model="TaskInstance", dag_id="etl", run_id="new", **values):
    return [model, start, end, {"dag_id": dag_id, "run_id": run_id, "task_id": task, "state": state, **values}]


@pytest.fixture(scope="module")
def read(release, postgresql_socket, tmp_path_factory):
    airflow = Airflow(release, tmp_path_factory.mktemp("home"), postgresql_socket)
    (airflow.home / "dags").mkdir()
    (airflow.home / "dags/etl.py").write_text(DAGS)
    airflow.run("-m", "airflow", "dags", "reserialize")
    rows = [
        dag_run("etl", "new", "running", 40, None),
        attempt("load", "success"),
        attempt("retried", "success", 15, 10, try_number=2),
        attempt("retried", "failed", model="TaskInstanceHistory"),
        attempt("running", "running", end=None),
        attempt("never_started", "failed", 30, 10, try_number=2),
        attempt("never_started", "failed", model="TaskInstanceHistory"),
        attempt("empty", "success", hostname=""),
        attempt("marked", "skipped", 20, 20),
        attempt("by_policy", "success"),
        attempt("opted_out", "success"),
        attempt("since_removed", "success"),
        attempt("mapped", "success", map_index=0),
        attempt("mapped", "failed", map_index=1),
        dag_run("etl", "failed", "failed", 90, 50),
        attempt("load", "success", 90, 80, run_id="failed"),
        dag_run("etl", "long ago", "success", 900, 800),
        dag_run("not_enabled", "new", "success", 40, 10),
        attempt("load", "success", dag_id="not_enabled"),
    ]
    airflow.run("-c", ROWS, stdin=json.dumps(rows))
    options = {"SELECTIVE_ENABLE": "true", "EMISSION_POLICY": json.dumps(POLICY)}
    env = airflow.env | {f"AIRFLOW__OPENLINEAGE__{name}": value for name, value in options.items()}

    def read(**more):
        variables = (f"{name}={value}" for name, value in (env | more).items())
        command = ["env", "-i", *variables, f"{release}/bin/python", "-P", "-m", "lineage_agent.airflow_history"]
        return history.read(command, time.time() - 3600)

    return read


def test_it_lists_what_ran_and_ended_in_the_period_and_whether_it_emits(read):
    ended = read()
    assert {(run.job, run.label): (run.state, run.emits) for run in ended} == {
        ("etl.load", "try 1 in new"): ("success", True),
        ("etl.retried", "try 1 in new"): ("failed", True),
        ("etl.retried", "try 2 in new"): ("success", True),
        ("etl.never_started", "try 1 in new"): ("failed", True),
        ("etl.mapped", "try 1, map index 0 in new"): ("success", True),
        ("etl.mapped", "try 1, map index 1 in new"): ("failed", True),
        ("etl.by_policy", "try 1 in new"): ("success", False),
        ("etl.opted_out", "try 1 in new"): ("success", False),
        ("etl.since_removed", "try 1 in new"): ("success", False),
        ("etl", "the DAG run failed"): ("failed", True),
        ("not_enabled", "the DAG run new"): ("success", False),
        ("not_enabled.load", "try 1 in new"): ("success", False),
    }
    assert len({run.id for run in ended}) == len(ended)
    (load,) = (run for run in ended if run.job == "etl.load")
    assert (load.operator, load.host, load.ends) == ("PythonOperator", "worker", ["COMPLETE"])
    assert load.ended - load.started == pytest.approx(600)


@pytest.mark.extended
def test_a_database_that_is_down_is_named_without_its_password(read, tmp_path):
    with pytest.raises(AgentError, match=r"database cannot be read: .*OperationalError") as raised:
        read(AIRFLOW__DATABASE__SQL_ALCHEMY_CONN=f"postgresql+psycopg2://u:s3cret@/airflow?host={tmp_path}")
    assert "s3cret" not in str(raised.value)
