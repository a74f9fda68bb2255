"""The monitor's long round as a DAG. Unlike the monitor's timers, it is silent while Airflow is down."""

from datetime import UTC, datetime

from airflow import DAG
from airflow.providers.standard.operators.python import PythonOperator

from lineage_agent.checks import raise_for_status
from lineage_agent.monitor import run_monitor


def check_lineage_health() -> None:
    results = run_monitor(dag="example_monitor")
    print(*results, sep="\n")
    raise_for_status(*results)


with DAG(
    "example_monitor",
    description="Has the host's monitor check Marquez, the relays and the canary, and store the results.",
    schedule="0 */4 * * *",
    start_date=datetime(2025, 1, 1, tzinfo=UTC),
    catchup=False,
    max_active_runs=1,
    is_paused_upon_creation=True,
    default_args={"owner": "data-platform"},
    tags=["example"],
):
    PythonOperator(task_id="check_lineage_health", python_callable=check_lineage_health)
