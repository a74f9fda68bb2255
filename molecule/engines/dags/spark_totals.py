"""A task writes a table. A Spark job reads it and writes another."""

from airflow.providers.apache.spark.operators.spark_submit import SparkSubmitOperator
from airflow.providers.common.sql.operators.sql import SQLExecuteQueryOperator
from airflow.sdk import DAG

with DAG("spark_totals", schedule=None, is_paused_upon_creation=False):
    load = SQLExecuteQueryOperator(
        task_id="load",
        conn_id="shop_warehouse",
        sql="INSERT INTO spark_demo.orders SELECT customer_id, amount FROM spark_demo.incoming",
    )
    submit = SparkSubmitOperator(
        task_id="submit",
        conn_id="spark_local",
        name="Order Totals",
        application="/srv/spark/totals.py",
        application_args=["spark_demo.totals"],
        jars="/usr/share/java/postgresql.jar",
        env_vars={"PGPASSWORD": "{{ conn.shop_warehouse.password }}"},
    )
    load >> submit
