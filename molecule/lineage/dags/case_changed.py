"""The same task copies another column from run to run."""

from airflow.providers.common.compat.sdk import DAG
from airflow.providers.common.sql.operators.sql import SQLExecuteQueryOperator

with DAG("changed", schedule=None):
    SQLExecuteQueryOperator(
        task_id="load",
        conn_id="shop",
        sql=[
            "TRUNCATE c_changed.dst",
            "INSERT INTO c_changed.dst SELECT id, {{ dag_run.conf.column }} AS a FROM c_changed.src",
        ],
    )
