"""Inlets and outlets, with and without their scheme's provider, and beside SQL."""

from airflow.providers.common.compat.sdk import DAG, Asset
from airflow.providers.common.sql.operators.sql import SQLExecuteQueryOperator
from airflow.providers.standard.operators.bash import BashOperator

PAIRS = {
    "file": ("file:///data/in.csv", "file:///data/out.csv"),
    "s3": ("s3://bucket/in.csv", "s3://bucket/out.csv"),
    "postgres": ("postgres://127.0.0.1:5432/shop/c_hook/src", "postgres://127.0.0.1:5432/shop/c_hook/dst"),
    "plain": ("plain_in", "plain_out"),
}

with DAG("assets", schedule=None, max_active_tasks=2):
    for name, (source, target) in PAIRS.items():
        BashOperator(task_id=name, bash_command="true", inlets=[Asset(source)], outlets=[Asset(target)])
    SQLExecuteQueryOperator(
        task_id="sql_and_outlet",
        conn_id="shop",
        sql="SELECT id FROM c_hook.look",
        outlets=[Asset("file:///data/export.csv")],
    )
