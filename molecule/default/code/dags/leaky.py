"""Puts secrets where lineage picks text up. Each of them holds "h1dden", which no event may."""

from airflow.providers.common.sql.operators.sql import SQLExecuteQueryOperator

try:
    from airflow.sdk import DAG, Param, Variable, task
except ImportError:  # the parsers' tests run this under Airflow 2 too
    from airflow.decorators import task
    from airflow.models import DAG, Param, Variable

SQL = """
CREATE TEMPORARY TABLE kept AS
SELECT '{{ var.value.api_secret }}' AS token_count, '{{ conn.remote.password }}' AS b,
       '{{ params.pin }}' AS c, '{{ params.code }}' AS d, '{{ dag_run.conf.db_password }}' AS e
"""

with DAG("leaky", schedule=None, is_paused_upon_creation=False, params={"pin": Param("", format="password")}):
    SQLExecuteQueryOperator(
        task_id="refresh_token",
        conn_id="lineage_canary",
        sql=SQL,
        params={"code": Param("h1dden-default", format="password")},
    )

    @task
    def fail():
        raise ValueError("refused " + Variable.get("api_secret"))

    fail()
