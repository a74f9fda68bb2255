from pathlib import Path

from airflow import DAG
from airflow.models import Variable
from airflow.providers.common.sql.operators.sql import SQLExecuteQueryOperator
from include.tables import LANDING, RAW

with DAG(
    "load",
    schedule=None,
    tags=[Variable.get("team"), Variable.get("tier", default_var="bronze")],
    template_searchpath=str(Path(__file__).parents[1] / "include/sql"),
):
    SQLExecuteQueryOperator(
        task_id="orders", conn_id="shop", sql="load_orders.sql", params={"landing": LANDING, "raw": RAW}
    )
