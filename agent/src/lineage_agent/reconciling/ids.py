"""The OpenLineage ids of Airflow's rows, from the installed provider."""

import inspect
from collections.abc import Callable
from typing import Any

from airflow.providers.openlineage.plugins.adapter import OpenLineageAdapter

from lineage_agent.airflow_lineage import run_ids
from lineage_agent.reconciling.outcomes import Run


def _builder(build: Callable[..., str]) -> Callable[..., str]:
    """Older providers take fewer arguments, and have another name for the date."""
    names = inspect.signature(build).parameters

    def built(run: Run, **values: Any) -> str:
        values |= {"dag_id": run.dag_id, "logical_date": run.date, "execution_date": run.date}
        return build(**{name: values[name] for name in names})

    return built


_of_dag_run = _builder(OpenLineageAdapter.build_dag_run_id)
_of_try = _builder(OpenLineageAdapter.build_task_instance_run_id)


def of_dag_run(run: Run) -> str:
    return _of_dag_run(run, clear_number=run.clear_number)


def before_clearing(run: Run) -> set[str]:
    return {_of_dag_run(run, clear_number=n) for n in range(run_ids.offset(run.clear_number), run.clear_number)}


def of_try(run: Run, task_id: str, map_index: int, number: int) -> str:
    return _of_try(run, task_id=task_id, map_index=map_index, try_number=number + run_ids.offset(run.clear_number))
