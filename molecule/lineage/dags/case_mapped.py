"""One mapped task loads three tables."""

from airflow.providers.common.compat.sdk import DAG
from airflow.providers.common.sql.operators.sql import SQLExecuteQueryOperator

with DAG("mapped", schedule=None, max_active_tasks=1):
    SQLExecuteQueryOperator.partial(task_id="load", conn_id="shop").expand(
        sql=[f"INSERT INTO c_m{n}.dst SELECT id, a, b FROM c_m{n}.src" for n in (1, 2, 3)]
    )
