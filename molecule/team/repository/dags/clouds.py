"""Imports what the team's DAGs use of each provider. No task runs, since no cloud is at hand."""

from airflow import DAG
from airflow.providers.amazon.aws.operators.s3 import S3CreateObjectOperator
from airflow.providers.google.cloud.operators.bigquery import BigQueryInsertJobOperator
from airflow.providers.snowflake.operators.snowflake import SnowflakeSqlApiOperator

with DAG("clouds", schedule=None, is_paused_upon_creation=True):
    S3CreateObjectOperator(task_id="s3", s3_bucket="exports", s3_key="orders", data="")
    BigQueryInsertJobOperator(task_id="bigquery", configuration={"query": {"query": "SELECT 1"}})
    SnowflakeSqlApiOperator(task_id="snowflake", sql="SELECT 1")
