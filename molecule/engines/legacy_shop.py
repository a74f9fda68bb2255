"""A DAG of the Airflow that legacy.yml installs. The provider alone gets both of its tasks wrong."""

import os
import signal

from airflow import DAG
from airflow.operators.python import PythonOperator
from airflow.providers.common.sql.operators.sql import SQLExecuteQueryOperator

SQL = """
CREATE TABLE IF NOT EXISTS legacy_src (a text, b text);
CREATE TABLE IF NOT EXISTS legacy_dst (a text, b text);
INSERT INTO legacy_dst (a, b) SELECT b, a FROM legacy_src;
"""


def die():
    # With its supervisor, so that nothing is left to report the end.
    os.kill(os.getppid(), signal.SIGKILL)
    os.kill(os.getpid(), signal.SIGKILL)


with DAG("shop", schedule=None, is_paused_upon_creation=False):
    load = SQLExecuteQueryOperator(task_id="load", conn_id="shop", sql=SQL)
    load >> PythonOperator(task_id="killed", python_callable=die)
