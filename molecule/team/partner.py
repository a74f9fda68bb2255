"""A task that takes its secrets from the backend, and is careless with them."""

from airflow import DAG
from airflow.hooks.base import BaseHook
from airflow.models import Variable
from airflow.operators.python import PythonOperator


def call():
    password, token = BaseHook.get_connection("partner").password, Variable.get("partner_token")
    raise RuntimeError(f"{Variable.get('partner_name')} refuses {password} and {token}, {len(password + token)} signs")


# The backend must answer as the file is parsed, too.
with DAG("partner", schedule=None, tags=[Variable.get("partner_name")]):
    PythonOperator(task_id="call", python_callable=call)
