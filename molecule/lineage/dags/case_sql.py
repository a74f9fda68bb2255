"""Runs each file of sql/ as one task."""

from pathlib import Path

from airflow.providers.common.compat.sdk import DAG
from airflow.providers.common.sql.operators.sql import SQLExecuteQueryOperator

CONNECTIONS = {"conn_search_path": "with_path", "password_is_a_word": "wordy"}

with DAG("sql", schedule=None, max_active_tasks=2):
    for file in sorted((Path(__file__).parent / "sql").glob("*.sql")):
        SQLExecuteQueryOperator(
            task_id=file.stem,
            conn_id=CONNECTIONS.get(file.stem, "shop"),
            sql=file.read_text(),
            parameters={"low": 0} if file.stem == "bound_parameter" else None,
        )
