"""raw.orders → staging.customer_metrics → analytics.customer_segments → data_quality.check_results"""

from contextlib import closing
from decimal import Decimal

from airflow import DAG
from airflow.providers.common.sql.operators.sql import SQLExecuteQueryOperator
from airflow.providers.postgres.hooks.postgres import PostgresHook

from lineage_agent.airflow_lineage.operators import Lineage, LineageOperator, QualityOperator
from lineage_agent.quality import not_negative, not_null
from lineage_agent.tables import table

WAREHOUSE = "shop_warehouse"

METRICS = """
INSERT INTO staging.customer_metrics (customer_id, order_count, total_spent, average_order, last_order_date)
SELECT customer_id, count(id) AS order_count, sum(total) AS total_spent, avg(total) AS average_order,
       max(ordered_at)::date AS last_order_date
FROM raw.orders
WHERE customer_id IS NOT NULL
GROUP BY customer_id
"""


def segment_of(spent: Decimal) -> str:
    return "high" if spent > 1000 else "medium" if spent > 500 else "low"


def segment_customers(lineage: Lineage) -> None:
    hook = PostgresHook(WAREHOUSE)
    metrics = table(hook, "staging.customer_metrics")
    customer, total = metrics.column("customer_id"), metrics.column("total_spent")
    edges = {"customer_id": [customer], "total_spent": [total], "segment": [total]}
    lineage.outputs.append(table(hook, "analytics.customer_segments", lineage=edges))

    rows = hook.get_records("SELECT customer_id, total_spent FROM staging.customer_metrics")
    with closing(hook.get_conn()) as connection, connection.cursor() as cursor:
        cursor.execute("DELETE FROM analytics.customer_segments")
        cursor.executemany(
            "INSERT INTO analytics.customer_segments (customer_id, total_spent, segment) VALUES (%s, %s, %s)",
            [(customer_id, spent, segment_of(spent or Decimal(0))) for customer_id, spent in rows],
        )
        connection.commit()
    lineage.rows_read = lineage.rows_written = len(rows)


with DAG(
    "example_etl",
    description="Sorts the shop's customers into segments, and checks the result.",
    schedule=None,
    max_active_runs=1,
    default_args={"owner": "analytics"},
    owner_links={"analytics": "mailto:analytics@example.com"},
    tags=["example", "domain:shop", "tier:gold"],
):
    compute = SQLExecuteQueryOperator(
        task_id="compute_metrics", conn_id=WAREHOUSE, sql=["DELETE FROM staging.customer_metrics", METRICS]
    )
    segment = LineageOperator(task_id="segment_customers", python_callable=segment_customers)
    check = QualityOperator(
        task_id="check_segments",
        conn_id=WAREHOUSE,
        table="analytics.customer_segments",
        assertions=[not_null("customer_id"), not_null("segment"), not_negative("total_spent")],
    )
    compute >> segment >> check
