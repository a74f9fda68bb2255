"""Assertions and metrics on the raw tables, stored in data_quality.check_results and sent as facets."""

from airflow import DAG

from lineage_agent.airflow_lineage.operators import QualityOperator
from lineage_agent.quality import Assertion, not_in_future, not_negative, not_null

WAREHOUSE = "shop_warehouse"

with DAG(
    "example_data_quality",
    description="Checks the shop's raw orders and customers.",
    schedule=None,
    default_args={"owner": "data-platform"},
    owner_links={"data-platform": "mailto:data-platform@example.com"},
    tags=["example", "domain:shop"],
):
    QualityOperator(
        task_id="check_orders",
        conn_id=WAREHOUSE,
        table="raw.orders",
        assertions=[not_null("id"), not_negative("total"), not_in_future("ordered_at")],
        columns=["customer_id"],
    )
    QualityOperator(
        task_id="check_customers",
        conn_id=WAREHOUSE,
        table="raw.customers",
        assertions=[not_null("id"), Assertion("has_at_sign", "email", "{column} NOT LIKE '%_@_%'")],
        columns=["country"],
    )
