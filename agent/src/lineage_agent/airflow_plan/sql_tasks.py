"""The tasks whose operator has `sql`."""

import time
from collections.abc import Callable, Hashable
from functools import partial
from typing import Any

from lineage_agent.airflow_lineage import child_jobs, databases, sql_operators
from lineage_agent.airflow_lineage.scope import Scope
from lineage_agent.airflow_plan import jobs
from lineage_agent.airflow_plan.tables import Source, Tables
from lineage_agent.airflow_plan.templates import Render
from lineage_agent.errors import AgentError
from lineage_agent.planning.dbt_project import LOCKING
from lineage_agent.planning.model import Job

_CONNECTION = ("conn_id", "database", "hook_params")
_SECONDS_TO_CONNECT = 30


class Sql:
    """It tries each connection once."""

    def __init__(self) -> None:
        self._sources: dict[Hashable, Source | str] = {}

    def code(self, task: Any) -> str:
        return jobs.digest([getattr(task, "sql", None), task.conn_id, task.database, task.params.dump()])

    def prepare(self, task: Any, render: Render) -> Callable[[Tables], list[Job]]:
        for field in ("sql", *_CONNECTION):
            if field in task.template_fields:
                setattr(task, field, render(getattr(task, field)))
        if not (texts := sql_operators.texts_of(getattr(task, "sql", None))):
            raise AgentError("its SQL is made when it runs")
        key = type(task), *(repr(getattr(task, field, None)) for field in _CONNECTION)
        if key not in self._sources:
            scope = Scope()
            source = scope.attempt("connecting", time.monotonic() + _SECONDS_TO_CONNECT, partial(_connect, task))
            self._sources[key] = source or scope.unresolved[0]["reason"]
        if isinstance(source := self._sources[key], str):
            raise AgentError(source)
        return partial(_trace, task, source, texts)


def _connect(task: Any) -> Source | str:
    if not (database := databases.of_hook(task.get_db_hook(), task.database)):
        return "the connection's hook does not say what its datasets are called"
    if database.dialect == "duckdb":
        return LOCKING
    return Source(database.naming(), database.dialect, database)


def _trace(task: Any, source: Source, texts: list[str], tables: Tables) -> list[Job]:
    traced = tables.trace(source, texts)
    reshaped, outputs = child_jobs.reshaped(traced), traced.lineage.outputs
    for output in outputs:
        if output.previous:
            tables.reshape(source, output.previous, None)
    for table, change in ((output.table, output.change) for output in outputs):
        if change == "DROP" or (traced.namespace, traced.name(table.name)) in reshaped:
            tables.reshape(source, table.name, None if change == "DROP" else table.columns)
    return [jobs.of(task, traced)]
