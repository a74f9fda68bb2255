"""Puts secrets where lineage picks text up. Each starts with MADEUP, which no event may hold."""

from airflow.providers.common.compat.sdk import DAG, Param, Variable
from airflow.providers.common.sql.operators.sql import SQLExecuteQueryOperator
from airflow.providers.standard.operators.bash import BashOperator
from airflow.providers.standard.operators.python import PythonOperator


def fail():
    raise ValueError("refused " + Variable.get("api_secret"))


with DAG("secrets", schedule=None, max_active_tasks=2, params={"pin": Param("", type="string", format="password")}):
    SQLExecuteQueryOperator(
        task_id="in_sql", conn_id="shop", sql="SELECT id FROM c_control.src WHERE a = '{{ var.value.api_secret }}'"
    )
    SQLExecuteQueryOperator(
        task_id="in_unparsed_sql", conn_id="shop", sql="DO $$ BEGIN PERFORM '{{ var.value.api_secret }}'; END $$"
    )
    PythonOperator(task_id="in_error", python_callable=fail)
    PythonOperator(
        task_id="in_kwargs", python_callable=lambda mail: None, op_kwargs={"mail": "MADEUP-kwarg" + "x" * 3000000}
    )
    BashOperator(task_id="in_bash", bash_command="true MADEUP-bash", env={"K": "MADEUP-env"})
    SQLExecuteQueryOperator(
        task_id="connection_in_sql",
        conn_id="shop",
        sql="SELECT id FROM c_control.src WHERE a = '{{ conn.remote.password }}'",
    )
