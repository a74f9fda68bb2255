"""Takes from an event what the graph needs."""

import hashlib
import uuid
from contextlib import suppress

from lineage_agent.base.events import Json, mapping, objects, text
from lineage_agent.base.masking import mask_text
from lineage_agent.graph import schedules
from lineage_agent.graph.columns import NO_LINEAGE
from lineage_agent.graph.model import Assertion, Column, Details, Event, Key, Shape, Source, Use, micros, parse_time

_RELAY = "urn:lineage-stack:relay"
_ERROR_CHARACTERS = 300
_CODE_CHARACTERS = 200


def of_event(event: Json) -> Event:
    run, job = mapping(event, "run", "facets"), mapping(event, "job", "facets")
    parent = mapping(run, "parent") or mapping(run, "parentRun")
    key, parent_key = _names(Key.of(event["job"]), _key(mapping(parent, "job")))
    inputs, outputs = (
        [(named, _facets(item)) for item in objects(event, side) if (named := _key(item))]
        for side in ("inputs", "outputs")
    )
    code, tasks = text(run, "lineageStack_code", "version"), mapping(job, "airflow", "tasks")
    reconciled = text(run, "lineageStack_reconciled", "airflowState") or "success"
    owners = objects(job, "ownership", "owners") + objects(job, "lineageStack_ownership", "owners")
    shape = Shape(
        job=key,
        parent=parent_key,
        description=text(job, "documentation", "description") or "",
        owners=tuple(sorted({name for owner in owners if (name := text(owner, "name"))})),
        schedule=schedules.of_dag(mapping(run, "airflow", "dag") or mapping(run, "airflowDagRun", "dag")),
        code=(code or text(job, "sourceCodeLocation", "version") or "")[:_CODE_CHARACTERS],
        own_code=bool(code),
        streams=(text(job, "jobType", "processingType") or "").upper() == "STREAMING",
        is_sql=bool(mapping(job, "sql")),
        is_dag="airflowDagRun" in run,
        reconciled=reconciled if "lineageStack_reconciled" in run else None,
        inputs=tuple(_use(*item) for item in inputs),
        outputs=tuple(_use(*item) for item in outputs),
        assertions=tuple((named, found) for named, facets in inputs + outputs if (found := _assertions(facets))),
        unresolved={
            text(item, "name") or "": text(item, "reason") or NO_LINEAGE
            for item in objects(run, "lineageStack_unresolved", "items")
        },
        silent_tasks=tuple(sorted(task for task in tasks if mapping(tasks, task).get("emits_ol_events") is False)),
    )
    counts = (mapping(facets, "outputStatistics").get("rowCount") for _, facets in outputs)
    error, parent_run = text(run, "errorMessage", "message"), text(parent, "run", "runId")
    details = Details(
        parent_run=parent_run and run_id(parent_run),
        dag_run=text(run, "airflow", "dagRun", "run_id") or text(run, "airflowDagRun", "dagRun", "run_id"),
        rows={place: count for place, count in enumerate(counts) if type(count) is int and 0 <= count < 2**63},
        # The graph's readers pass it around, and drivers quote their connection strings.
        error=mask_text(error.strip().partition("\n")[0])[:_ERROR_CHARACTERS] if error else None,
    )
    own_id = run_id(event["run"]["runId"])
    _place(details, own_id, run, parent, bool(code))
    return Event(
        micros(parse_time(event["eventTime"])), own_id, (text(event, "eventType") or "").upper(), shape, details
    )


def run_id(given: str) -> str:
    """As Marquez has it."""
    try:
        return str(uuid.UUID(given))
    except ValueError:
        return str(uuid.UUID(bytes=hashlib.md5(given.encode(), usedforsecurity=False).digest(), version=3))


def _key(item: Json) -> Key | None:
    namespace, name = item.get("namespace"), item.get("name")
    return Key(namespace, name) if isinstance(namespace, str) and isinstance(name, str) else None


def _names(job: Key, parent: Key | None) -> tuple[Key, Key | None]:
    """Marquez names a job after its parent."""
    job = job.in_marquez
    if not parent:
        return job, None
    prefix = (parent.name.rpartition(".")[0] or parent.name) if parent.name == job.name else parent.name
    return Key(job.namespace, f"{prefix}.{job.name.removeprefix(f'{prefix}.')}"), Key(
        parent.namespace, prefix
    ).in_marquez


def _place(details: Details, own_id: str, run: Json, parent: Json, has_code: bool) -> None:
    """A run without a round is in its parent's."""
    airflow = mapping(run, "airflow")
    if dag_run := text(airflow, "dagRun", "run_id"):
        mapped = mapping(airflow, "taskInstance").get("map_index") not in (None, -1)
        details.round = dag_run if mapped else own_id
        # The instances of overlapping DAG runs write in any order, so the DAG runs' own order decides.
        with suppress(ValueError, OverflowError):
            details.round_at = micros(parse_time(text(airflow, "dagRun", "start_date") or "")) if mapped else None
    elif has_code:  # a task's query, which each of its instances makes
        details.round = text(parent, "root", "run", "runId")


def _facets(dataset: Json) -> Json:
    return mapping(dataset, "facets") | mapping(dataset, "inputFacets") | mapping(dataset, "outputFacets")


def _use(key: Key, facets: Json) -> Use:
    fields = mapping(facets, "columnLineage", "fields")
    columns = tuple(_column(field) for field in objects(facets, "schema", "fields") if text(field, "name"))
    return Use(
        dataset=key,
        columns=columns,
        partial=bool(columns) and text(facets, "schema", "_producer") == _RELAY,
        sources={name: _sources(objects(fields[name], "inputFields"), True) for name in sorted(fields)},
        indirect=_sources(objects(facets, "columnLineage", "dataset"), False),
        masked=tuple(name for name in sorted(fields) if _is_masked(objects(fields[name], "inputFields"))),
        description=text(facets, "documentation", "description") or "",
        symlinks=tuple(sorted(filter(None, map(_key, objects(facets, "symlinks", "identifiers"))))),
    )


def _column(field: Json) -> Column:
    kind = text(field, "type") or ""
    return Column(field["name"], "" if kind == "UNKNOWN" else kind, text(field, "description") or "")


def _sources(items: list[Json], may_be_direct: bool) -> tuple[Source, ...]:
    found = set()
    for item in items:
        if (key := _key(item)) and (column := text(item, "field")):
            kinds = {text(step, "type") for step in objects(item, "transformations")}
            found.add(Source(key, column, may_be_direct and kinds != {"INDIRECT"}))
    return tuple(sorted(found))


def _is_masked(items: list[Json]) -> bool:
    steps = [step for item in items for step in objects(item, "transformations") or [{}]]
    direct = [step for step in steps if text(step, "type") != "INDIRECT"]
    return bool(direct) and all(step.get("masking") is True for step in direct)


def _assertions(facets: Json) -> tuple[Assertion, ...]:
    return tuple(
        Assertion(text(one, "assertion") or "", text(one, "column"), one.get("success") is True)
        for one in objects(facets, "dataQualityAssertions", "assertions")
    )
