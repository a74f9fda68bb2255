"""Lists for the audit the tries and DAG runs that have ended. It runs in Airflow's own Python, 2 or 3."""

from collections.abc import Iterator
from datetime import UTC, datetime
from functools import cache
from typing import Any

from lineage_agent.airflow_admin.existing import serve
from lineage_agent.base.events import Json
from lineage_agent.reconciling import outcomes
from lineage_agent.reconciling.outcomes import Outcome, Run


def ended(since: float) -> list[Json]:
    """Each has the fields of monitoring.audit.history.Ended."""
    from airflow.models import DagRun
    from airflow.utils.session import create_session
    from sqlalchemy import or_, select

    from lineage_agent.reconciling.airflow_rows import Airflow

    table = DagRun.__table__.c
    recent = or_(table.end_date >= datetime.fromtimestamp(since, UTC), table.state == "running")
    with create_session() as session:
        airflow = Airflow(session.connection())
        keys = session.execute(select(table.dag_id, table.run_id).where(recent)).all()
        runs = [run for key in keys if (run := airflow.run(*key))]
    return [item for run in runs for item in _ended(run) if item["ended"] >= since]


def _ended(run: Run) -> Iterator[Json]:
    from lineage_agent.reconciling import ids

    def item(run_id: str, outcome: Outcome, started: datetime, **more: Any) -> Json:
        times = {"started": started.timestamp(), "ended": (outcome.time or started).timestamp()}
        end = {"state": outcome.state, "ends": sorted(outcome.accepts)}
        return {"id": run_id, "dag": run.dag_id, "dag_run": run.run_id, **end, **times, **more}

    dag_emits, tasks = _definition(run.dag_id)
    if run.start_date and (outcome := outcomes.of_dag_run(run)):
        yield item(ids.of_dag_run(run), outcome, run.start_date, emits=dag_emits)
    starts = {(row.task_id, row.map_index, row.try_number): row.start_date for row in run.tries()}
    for row in run.tries():
        key = (row.task_id, row.map_index, row.try_number)
        # A try that no worker began has no host, no duration, or still the host and start of the try before it.
        if not (row.hostname and row.start_date) or row.start_date in (
            row.end_date,
            starts.get((*key[:2], key[2] - 1)),
        ):
            continue
        if outcome := outcomes.of_try(run, *key):
            operator, emits = tasks.get(row.task_id, (row.operator, False))
            task = dict(zip(("task", "map_index", "try_number"), key, strict=True))
            more = {"operator": operator, "host": row.hostname, "emits": emits}
            yield item(ids.of_try(run, *key), outcome, row.start_date, **task, **more)


@cache
def _definition(dag_id: str) -> tuple[bool, dict[str, tuple[str, bool]]]:
    """Whether the DAG's runs emit, and each task's operator and whether it does. The provider decides both."""
    from airflow.models.serialized_dag import SerializedDagModel
    from airflow.providers.openlineage.plugins import listener
    from airflow.providers.openlineage.utils.utils import _emits_ol_events, is_selective_lineage_enabled
    from airflow.utils.session import create_session

    with create_session() as session:
        stored = SerializedDagModel.get(dag_id, session=session)
        dag = stored.dag if stored else None
    if dag is None:
        return False, {}
    # Providers that fit an older Airflow have no emission policy.
    policy = getattr(listener, "resolve_dag_emission_policy", None)
    emits = policy(dag_id, dag=dag).emit if policy else is_selective_lineage_enabled(dag)
    return bool(emits), {task.task_id: (task.operator_name, _emits_ol_events(task)) for task in dag.tasks}


if __name__ == "__main__":
    serve([ended])
