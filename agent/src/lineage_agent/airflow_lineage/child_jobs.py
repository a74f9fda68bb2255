"""The jobs that go out beside a task's own: one for each query through a hook, and one for each view that was read."""

import hashlib
import os
import re
import tempfile
import time
from collections.abc import Hashable, Iterable, Iterator
from contextlib import ExitStack, closing, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple

import attrs
from airflow.providers.openlineage.extractors import OperatorLineage
from openlineage.client.event_v2 import Job, Run, RunEvent, RunState
from openlineage.client.facet_v2 import external_query_run, job_type_job, parent_run
from openlineage.client.serde import Serde
from openlineage.client.uuid import generate_new_uuid

from lineage_agent.airflow_lineage import databases, scope, sql_datasets
from lineage_agent.airflow_lineage.hook_calls import Script
from lineage_agent.airflow_lineage.scope import Traced
from lineage_agent.base import files
from lineage_agent.tracing import facets
from lineage_agent.tracing.sql.model import Table

_RESHAPING = ("create", "replace", "alter", "rename", "drop")
# A view's job runs again after this long, so that it outlives the backend's retention.
_VIEW_SECONDS = 24 * 3600
_MADE_BY_A_TASK = b"made by a task"


class Query(NamedTuple):
    number: int
    lineage: Any
    traced: Traced | None


def trace_queries(scripts: list[Script], into: dict[int, Query]) -> None:
    """Fills `into` step by step, so that it keeps what was done when the time is up.

    The last script comes first: the catalog is wrong, for an earlier one, about the tables that a later one changed.
    """
    known: dict[Hashable, databases.Database | None] = {}
    changed: set[tuple[str, str]] = set()
    with ExitStack() as stack:
        for number, script in reversed(list(enumerate(scripts, 1))):
            traced, found = None, OperatorLineage(job_facets=sql_datasets.sql_facet(script.texts))
            try:
                if script.hook_key not in known:
                    known[script.hook_key] = databases.of_hook(script.hook, script.database)
                    if opened := known[script.hook_key]:
                        stack.enter_context(closing(opened))
                if database := known[script.hook_key]:
                    traced = database.trace(script.texts, changed)
                    changed |= reshaped(traced)
                    found = sql_datasets.lineage(traced)
                    found.run_facets = facets.of_unresolved(sql_datasets.unresolved(traced))
                    if script.job_id:
                        facet = external_query_run.ExternalQueryRunFacet(script.job_id, traced.namespace)
                        found.run_facets["externalQuery"] = facet
            except Exception as error:
                known[script.hook_key] = None
                scope.current().miss(
                    f"the database of query {number} could not be asked: {type(error).__name__}: {error}"
                )
            into[number] = Query(number, found, traced)


def adds_to(task: Any, query: Any) -> bool:
    """Whether the query says more than the task's own datasets do."""
    inputs, outputs = ({(d.namespace, d.name): d for d in side} for side in (task.inputs, task.outputs))
    if not (inputs or outputs) or query.run_facets or any((d.namespace, d.name) not in inputs for d in query.inputs):
        return True
    return any(
        (own := outputs.get((d.namespace, d.name))) is None or (_has_edges(d) and not _has_edges(own))
        for d in query.outputs
    )


def query_events(task: Any, queries: Iterable[Query], succeeded: bool, code: dict[str, Any]) -> Iterator[RunEvent]:
    """`task` is the event at the task's end."""
    run, job = parent_run.Run(task.run.runId), parent_run.Job(task.job.namespace, task.job.name)
    parent = attrs.evolve(task.run.facets["parent"], run=run, job=job)
    for number, found, _ in queries:
        own = Job(job.namespace, f"{job.name}.query.{number}", found.job_facets | _job_type("QUERY"))
        run_facets = found.run_facets | code | {"parent": parent}
        yield from _pair(
            own, run_facets, found.inputs, found.outputs if succeeded else [], task.eventType, task.eventTime
        )


def view_events(namespace: str, scripts: Iterable[Traced], succeeded: bool) -> Iterator[RunEvent]:
    """Marquez keeps column lineage only for outputs, so a view that no task made needs a job that writes it."""
    for traced in scripts:
        for output in traced.lineage.outputs if succeeded else ():
            if output.table.kind == "view" and output.change in ("CREATE", "OVERWRITE"):
                _mark(_marker(traced, output.table), _MADE_BY_A_TASK)
        for view in traced.lineage.views:
            version, marker = hashlib.sha256(repr(view).encode()).hexdigest()[:16], _marker(traced, view.table)
            if view.table.kind != "view" or _was_sent(marker, version.encode()):
                continue
            server = re.sub(r"[^\w.-]+", "_", traced.namespace.partition("://")[2] or traced.namespace).strip("_")
            shown = sql_datasets.sql_facet([view.table.definition or ""])
            job = Job(namespace, f"view.{server}.{traced.name(view.table.name)}", shown | _job_type("VIEW"))
            inputs = [sql_datasets.dataset(traced, Table(name)) for name in view.inputs]
            written, now = sql_datasets.written(traced, view), datetime.now(UTC).isoformat()
            yield from _pair(job, facets.of_code(version), inputs, [written], RunState.COMPLETE, now)
            _mark(marker, version.encode())


def _pair(job: Job, run_facets: Any, inputs: Any, outputs: Any, end: RunState, when: str) -> Iterator[RunEvent]:
    run = Run(str(generate_new_uuid()), run_facets)
    for state, named in ((RunState.START, []), (end, outputs)):
        yield RunEvent(eventType=state, eventTime=when, run=run, job=job, inputs=inputs, outputs=named)


def _job_type(kind: str) -> dict[str, Any]:
    return {"jobType": job_type_job.JobTypeJobFacet(processingType="BATCH", integration="AIRFLOW", jobType=kind)}


def reshaped(traced: Traced) -> set[tuple[str, str]]:
    effects = (e for statement in traced.lineage.statements for e in statement.effects if e.action in _RESHAPING)
    return {(traced.namespace, traced.name(name)) for e in effects for name in (e.table, e.previous) if name}


def _has_edges(dataset: Any) -> bool:
    facet = Serde.to_dict((dataset.facets or {}).get("columnLineage", {}))
    return any(field.get("inputFields") for field in facet.get("fields", {}).values())


def _marker(traced: Traced, view: Table) -> Path:
    key = hashlib.sha256(f"{os.getuid()} {traced.namespace} {traced.name(view.name)}".encode()).hexdigest()[:32]
    return Path(tempfile.gettempdir(), f"lineage-view-{key}")


def _was_sent(marker: Path, version: bytes) -> bool:
    with suppress(OSError):
        status = marker.lstat()
        if status.st_uid == os.getuid():
            content = marker.read_bytes()
            return content == _MADE_BY_A_TASK or (content == version and time.time() - status.st_mtime < _VIEW_SECONDS)
    return False


def _mark(marker: Path, content: bytes) -> None:
    with suppress(OSError):  # the job is then sent again, which does no harm
        files.write(marker, content)
