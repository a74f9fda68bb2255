"""DAGs whose runs end in ways that Airflow's listener misses, for Airflow 3 and 2."""

import os
import signal
import time
from datetime import timedelta

from airflow import DAG
from airflow.exceptions import AirflowSkipException
from airflow.providers.common.compat.sdk import BaseOperator
from airflow.providers.common.compat.standard.operators import PythonOperator
from airflow.providers.common.compat.standard.triggers import TimeDeltaTrigger


class Pause(BaseOperator):
    def __init__(self, seconds, limit=None, ends_in_trigger=False, **kwargs):
        super().__init__(**kwargs)
        self.seconds, self.limit, self.ends_in_trigger = seconds, limit, ends_in_trigger

    def execute(self, context):
        trigger = TimeDeltaTrigger(timedelta(seconds=self.seconds), end_from_trigger=self.ends_in_trigger)
        self.defer(trigger=trigger, method_name="resume", timeout=self.limit)

    def resume(self, context, event=None):
        pass


def kill_first_try(ti):
    if ti.try_number == 1:
        os.kill(os.getpid(), signal.SIGKILL)


def slow_first_try(ti):
    time.sleep(600 if ti.try_number == 1 else 0)


def skip():
    raise AirflowSkipException


def fail_on_request(ids, dag_run):
    with open(os.path.join(os.environ["AIRFLOW_HOME"], "macros"), "a") as file:
        print(ids, file=file)
    assert not dag_run.conf.get("fail")


with DAG("dying", schedule=None):
    PythonOperator(task_id="killed", python_callable=kill_first_try)
    PythonOperator(task_id="retried", python_callable=kill_first_try, retries=1, retry_delay=timedelta(seconds=1))
    PythonOperator(task_id="silent", python_callable=kill_first_try)
    PythonOperator(task_id="skips", python_callable=skip)
    Pause(task_id="times_out", seconds=600, limit=timedelta(seconds=1))
    Pause(task_id="ends_in_trigger", seconds=1, ends_in_trigger=True)

with DAG("timed_out", schedule=None, dagrun_timeout=timedelta(seconds=45)):
    PythonOperator(task_id="slow", python_callable=slow_first_try)

with DAG("by_hand", schedule=None):
    PythonOperator(task_id="slow", python_callable=slow_first_try, retries=1, retry_delay=timedelta(seconds=1))

with DAG("plain", schedule=None):
    MACROS = "macros.OpenLineageProviderPlugin"
    IDS = f"{{{{ {MACROS}.lineage_parent_id(task_instance) }}}} {{{{ {MACROS}.lineage_root_run_id(task_instance) }}}}"
    PythonOperator(task_id="work", python_callable=fail_on_request, op_args=[IDS])
