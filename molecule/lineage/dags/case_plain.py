"""The task exits with the conf `code`."""

from airflow.providers.common.compat.sdk import DAG
from airflow.providers.standard.operators.bash import BashOperator

with DAG("plain", schedule=None):
    BashOperator(task_id="work", bash_command="exit {{ dag_run.conf.get('code', 0) }}")
