"""Column edges: those that are traced in SQL, and those that a Python task declares."""

import csv
from pathlib import Path
from typing import Any

from airflow import DAG
from airflow.providers.common.sql.operators.sql import SQLExecuteQueryOperator
from airflow.providers.postgres.hooks.postgres import PostgresHook

from lineage_agent.airflow_lineage.operators import Lineage, LineageOperator
from lineage_agent.emitter import Dataset
from lineage_agent.tables import table

WAREHOUSE = "shop_warehouse"

SUMMARY = """
INSERT INTO analytics.customer_summary (customer_id, full_name, total_orders, total_spent, last_order_date)
SELECT c.id AS customer_id,
       c.first_name || ' ' || c.last_name AS full_name,
       count(o.id) AS total_orders,
       coalesce(sum(o.total), 0) AS total_spent,
       max(o.ordered_at)::date AS last_order_date
FROM raw.customers AS c LEFT JOIN raw.orders AS o ON o.customer_id = c.id
GROUP BY c.id, c.first_name, c.last_name
"""
BEST = """
SELECT full_name, total_orders, total_spent::float FROM analytics.customer_summary
WHERE total_orders > 0 ORDER BY total_spent DESC, customer_id LIMIT 10
"""


def write_best_customers(rows: list[Any], lineage: Lineage) -> None:
    """Its rows come from the task before, so there is no SQL to parse."""
    path = Path.home() / "best_customers.csv"
    with path.open("w", newline="", encoding="utf-8") as file:
        lines = [(name, round(spent / orders, 2)) for name, orders, spent in rows]
        csv.writer(file).writerows([("name", "average_order"), *lines])

    summary = table(PostgresHook(WAREHOUSE), "analytics.customer_summary")
    edges = {
        "name": [summary.column("full_name")],
        "average_order": [summary.column("total_spent"), summary.column("total_orders")],
    }
    schema = {"name": "text", "average_order": "numeric"}
    lineage.outputs.append(Dataset("file", str(path), schema=schema, lineage=edges))
    lineage.rows_read = lineage.rows_written = len(rows)


with DAG(
    "example_column_lineage",
    description="Sums up each customer's orders, and lists the best customers in a file.",
    schedule=None,
    max_active_runs=1,
    default_args={"owner": "analytics"},
    owner_links={"analytics": "mailto:analytics@example.com"},
    tags=["example", "domain:shop"],
):
    summarize = SQLExecuteQueryOperator(
        task_id="summarize", conn_id=WAREHOUSE, sql=["DELETE FROM analytics.customer_summary", SUMMARY]
    )
    find = SQLExecuteQueryOperator(task_id="find_best", conn_id=WAREHOUSE, sql=BEST)
    write = LineageOperator(task_id="write_best", python_callable=write_best_customers, op_args=[find.output])
    summarize >> find >> write
