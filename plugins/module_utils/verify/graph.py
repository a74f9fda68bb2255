"""The edges that Marquez's graph shows for a DAG run's tasks. They may be more or fewer than the run named."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from datetime import datetime
from functools import cache
from typing import Any

from .lineage import Dataset, Job, Lineage, Run
from .marquez import Marquez
from .service import dig
from .timeline import Timeline


def shown(
    marquez: Marquez, families: Mapping[str, list[Job]], named: Mapping[str, Lineage], columns: Collection[str]
) -> dict[str, Lineage]:
    """By task, with its child jobs. `named` is what each task's runs named. Only the given `columns` are read."""
    column_graph = cache(marquez.column_graph)
    by_task = {}
    for task, family in families.items():
        own = {job: marquez.table_graph(job).get(job, Lineage()) for job in family}
        found = by_task[task] = Lineage.union(own.values())
        for table in found.outputs:
            if not any(column.startswith(f"{table.name}.") for column in columns):
                continue
            edges = {column: sources for column, sources in column_graph(table).items() if column in columns}
            extra = {column: sources - named[task].columns.get(column, set()) for column, sources in edges.items()}
            theirs = _of_other_jobs(marquez, table, own, extra) if any(extra.values()) else {}
            for column, sources in edges.items():
                found.columns.setdefault(column, set()).update(sources - (extra[column] & theirs.get(column, set())))
    return by_task


def _of_other_jobs(
    marquez: Marquez, table: Dataset, own: Mapping[Job, Lineage], extra: Mapping[str, set[str]]
) -> dict[str, set[str]]:
    """A column edge does not say which job made it, so the latest write of each other job is asked."""
    writer = next(job for job, lineage in own.items() if table in lineage.outputs)
    parts = []
    for job, lineage in marquez.table_graph(writer, depth=1).items():
        if job in own or table not in lineage.outputs:
            continue
        if writes := _latest_write(marquez, job, table):
            parts += [run.lineage for run in writes]
        else:  # its last run wrote nothing, so any edge from a table that it reads may be from an earlier one
            read = tuple(f"{source.name}." for source in lineage.inputs)
            parts.append(Lineage(columns={c: {s for s in extra[c] if s.startswith(read)} for c in extra}))
    return Lineage.union(parts).columns


def _latest_write(marquez: Marquez, job: Job, table: Dataset) -> list[Run]:
    timeline, time = Timeline(marquez), marquez.jobs(job.name).get(job)

    def writes(start: datetime, end: datetime) -> list[Run]:
        return [run for run in timeline.runs_of(job, (start, end)) if run.completed and table in run.lineage.outputs]

    if not (time and (last := writes(time, time))):
        return []
    origin = marquez.run(_origin(last[0]), job)
    start = datetime.fromisoformat(origin.started_at) if origin and origin.started_at else time
    runs = [run for run in writes(min(start, time), time) if _origin(run) == _origin(last[0])]
    for run in runs:
        marquez.read_columns(run)
    return runs


def _origin(run: Run) -> Any:
    """The instances of a mapped task share it, and make one write."""
    parent = run.facets.get("parent")
    return dig(parent, "root", "run", "runId") or dig(parent, "run", "runId") or run.id
