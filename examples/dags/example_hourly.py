"""An hourly load whose last task fails when its table is not fresh."""

from contextlib import closing
from datetime import UTC, datetime

from airflow import DAG
from airflow.providers.common.sql.operators.sql import SQLExecuteQueryOperator
from airflow.providers.postgres.hooks.postgres import PostgresHook

from lineage_agent.airflow_lineage.operators import Lineage, LineageOperator
from lineage_agent.checks import Freshness, run_check
from lineage_agent.quality import Outcome, Report
from lineage_agent.tables import table

WAREHOUSE = "shop_warehouse"
FRESH = Freshness(schema="analytics", table="hourly_traffic", column="last_view_at", sla_minutes=90)

# It stands in for a real source: each customer has viewed one page in the last hour.
COLLECT = """
INSERT INTO raw.page_views (customer_id, page, viewed_at)
SELECT id AS customer_id,
       CASE id % 3 WHEN 0 THEN 'home' WHEN 1 THEN 'product' ELSE 'cart' END AS page,
       now() - random() * interval '1 hour' AS viewed_at
FROM raw.customers
"""
EXPIRE = "DELETE FROM raw.page_views WHERE viewed_at < now() - interval '14 days'"
ROLL_UP = """
INSERT INTO analytics.hourly_traffic (hour, page, views, last_view_at)
SELECT date_trunc('hour', viewed_at) AS hour, page, count(customer_id) AS views, max(viewed_at) AS last_view_at
FROM raw.page_views
GROUP BY 1, 2
"""


def check_freshness(lineage: Lineage) -> None:
    with closing(PostgresHook(WAREHOUSE).get_conn()) as connection:
        result = run_check(FRESH, connection)
        report = Report([Outcome("freshness", FRESH.column, result.ok)])
        lineage.inputs.append(table(connection, "analytics.hourly_traffic").checked(report))
    print(result)
    result.raise_for_status()


with DAG(
    "example_hourly",
    description="Counts the shop's page views each hour, and checks that the counts are fresh.",
    schedule="@hourly",
    start_date=datetime(2025, 1, 1, tzinfo=UTC),
    catchup=False,
    max_active_runs=1,
    # Its tables are created after Airflow has found it.
    is_paused_upon_creation=True,
    default_args={"owner": "data-platform"},
    owner_links={"data-platform": "mailto:data-platform@example.com"},
    tags=["example", "domain:shop"],
):
    collect = SQLExecuteQueryOperator(task_id="collect", conn_id=WAREHOUSE, sql=[EXPIRE, COLLECT])
    roll_up = SQLExecuteQueryOperator(
        task_id="roll_up", conn_id=WAREHOUSE, sql=["DELETE FROM analytics.hourly_traffic", ROLL_UP]
    )
    collect >> roll_up >> LineageOperator(task_id="check_freshness", python_callable=check_freshness)
