"""One statement of about 25 kB, which the provider's parser gives up on."""

from airflow.providers.common.compat.sdk import DAG
from airflow.providers.common.sql.operators.sql import SQLExecuteQueryOperator

IDS = ", ".join(map(str, range(4000)))

with DAG("long_sql", schedule=None):
    SQLExecuteQueryOperator(
        task_id="load",
        conn_id="shop",
        sql=f"INSERT INTO c_long_sql.dst SELECT id, a, b FROM c_long_sql.src WHERE id IN ({IDS})",
    )
