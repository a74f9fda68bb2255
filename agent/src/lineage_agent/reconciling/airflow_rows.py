"""Reads Airflow's tables, each time through an index. Its models give the columns of the installed version."""

import dataclasses
from datetime import datetime
from importlib.util import find_spec
from typing import Any

from airflow.models import DagRun, Log, TaskInstance
from sqlalchemy import select

from lineage_agent.reconciling.outcomes import Run, Try

_RUNS, _TRIES, _LOG = DagRun.__table__, TaskInstance.__table__, Log.__table__
_HISTORY = None
if find_spec("airflow.models.taskinstancehistory"):
    from airflow.models.taskinstancehistory import TaskInstanceHistory

    _HISTORY = TaskInstanceHistory.__table__


class Airflow:
    def __init__(self, connection: Any) -> None:
        self._connection = connection

    def run(self, dag_id: str, run_id: str) -> Run | None:
        dates = [name for name in ("execution_date", "logical_date", "run_after") if name in _RUNS.c]
        others = ["state", "clear_number", "queued_at", "start_date", "end_date"]
        # In this order, a try that is archived meanwhile is seen twice rather than never.
        current = {(row.task_id, row.map_index): row for row in self._tries(_TRIES, dag_id, run_id)}
        history = None
        if _HISTORY is not None:
            history = {
                (row.task_id, row.map_index, row.try_number): row for row in self._tries(_HISTORY, dag_id, run_id)
            }
        for row in self._rows(_RUNS, [*others, *dates], dag_id, run_id):
            date = next(filter(None, row[len(others) :]))
            return Run(dag_id, run_id, date, **dict(zip(others, row, strict=False)), current=current, history=history)
        return None

    def touched_since(self, time: datetime) -> set[tuple[str, str]]:
        """The DAG runs in the audit log, which has what users do by hand."""
        query = select(_LOG.c.dag_id, _LOG.c.run_id).where(_LOG.c.dttm > time).distinct()
        return {(dag_id, run_id) for dag_id, run_id in self._connection.execute(query) if dag_id and run_id}

    def _tries(self, table: Any, dag_id: str, run_id: str) -> list[Try]:
        return [Try(*row) for row in self._rows(table, [f.name for f in dataclasses.fields(Try)], dag_id, run_id)]

    def _rows(self, table: Any, columns: list[str], dag_id: str, run_id: str) -> list[Any]:
        query = select(*(table.c[name] for name in columns)).where(table.c.dag_id == dag_id, table.c.run_id == run_id)
        return list(self._connection.execute(query))
