"""Finds the project's files and programs as DAGs in Astronomer's image do."""

import os
from pathlib import Path

from airflow import DAG
from airflow.hooks.base import BaseHook
from airflow.operators.bash import BashOperator

QUERY = Path(os.environ["AIRFLOW_HOME"], "include/sql/load_orders.sql").read_text()

with DAG("files", schedule=None, doc_md=QUERY, tags=[BaseHook.get_connection("shop").login]):
    BashOperator(task_id="read", bash_command='jq -R . "$AIRFLOW_HOME/include/tables.py" "$AIRFLOW_HOME/dags/files.py"')
