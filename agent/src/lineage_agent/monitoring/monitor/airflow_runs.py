"""Which DAGs ran in Airflow without a trace in Marquez."""

from collections.abc import Iterable
from datetime import UTC, datetime, timedelta

from lineage_agent.graph.catalog import Job
from lineage_agent.monitoring.monitor.postgres import Server

# An event that takes longer is the backlog check's finding.
_DELIVERY_MINUTES = 10
_CLOCK_SKEW = timedelta(minutes=1)
_ENDED = """SELECT coalesce(json_object_agg(dag_id, started), '{{}}') FROM (
    SELECT dag_id, extract(epoch FROM max(start_date)) AS started FROM dag_run
    WHERE state IN ('success', 'failed') AND start_date IS NOT NULL
      AND end_date BETWEEN now() - interval '{hours:d} hours' AND now() - interval '{minutes:d} minutes'
    GROUP BY dag_id) runs"""


def ended(airflow: Server, hours: int) -> dict[str, datetime]:
    """For each DAG, when the last of its runs that ended in the window began."""
    found = airflow.ask(_ENDED.format(hours=hours, minutes=_DELIVERY_MINUTES))
    return {dag: datetime.fromtimestamp(seconds, UTC) for dag, seconds in found.items()}


def unreported(runs: dict[str, datetime], jobs: Iterable[Job]) -> list[str]:
    """The DAGs of which no job was updated since, the latest run first."""
    missing = set(runs)
    for job in jobs:
        # A job is named DAG or DAG.TASK, and both ids may hold dots.
        dag = job.key.name
        while dag and dag not in runs:
            dag = dag.rpartition(".")[0]
        if dag and job.updated_at >= runs[dag] - _CLOCK_SKEW:
            missing.discard(dag)
    return sorted(missing, key=lambda dag: (runs[dag], dag), reverse=True)
