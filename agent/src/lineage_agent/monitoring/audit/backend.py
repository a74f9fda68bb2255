"""All that the audit reads from Marquez. The cost of each route follows the period, and not Marquez's history."""

from dataclasses import dataclass, field
from datetime import UTC, datetime

from lineage_agent.base.events import FINAL_TYPES, Json, mapping, objects, text
from lineage_agent.graph.catalog import Catalog, CatalogError, Key, parse_time

OPEN = "START"
_ENDS = {"COMPLETED": "COMPLETE", "FAILED": "FAIL", "ABORTED": "ABORT"}
_NO_LINEAGE = "the task names no sources for it"
_MOST_JOBS = 100_000

# The reason why a written column's sources are unknown, or None if they are known.
Columns = dict[str, str | None]


@dataclass(slots=True)
class Seen:
    """What the events say of one run."""

    parent: str | None = None
    ends: tuple[str, ...] = ()
    reopened: bool = False
    has_datasets: bool = False
    unresolved: str | None = None  # why it may lack datasets
    silent_tasks: frozenset[str] = frozenset()  # of a DAG run: those that were switched off when it began


@dataclass
class Evidence:
    runs: dict[str, Seen] = field(default_factory=dict)
    # For a job and a table, the run that wrote it last.
    writes: dict[tuple[Key, Key], tuple[str, Columns]] = field(default_factory=dict)


class Backend:
    def __init__(self, catalog: Catalog, namespace: str) -> None:
        self._catalog = catalog
        self._namespace = namespace
        self._jobs: list[str] | None = None

    def began(self) -> float:
        """When the namespace got its first event. What ran earlier went to another backend or namespace."""
        found = self._find("namespaces", self._namespace)
        return parse_time(found["createdAt"]).timestamp() if found else 0

    def evidence(self, since: float, until: float) -> Evidence:
        """Of every namespace, since a task's child jobs may have their own."""
        evidence = Evidence()
        for event in self._catalog.events(datetime.fromtimestamp(since, UTC), datetime.fromtimestamp(until, UTC)):
            _note(evidence, event)
        return evidence

    def end(self, run_id: str) -> str | None:
        """What a person sees, which also depends on the order of arrival: an end's type, OPEN, or None for no run."""
        found = self._find("jobs", "runs", run_id)
        return _ENDS.get(found["state"], OPEN) if found else None

    def shows(self, job: str) -> bool:
        """Deleting a job hides its runs, and keeps their events. A triggered DAG's name begins with its parent's."""
        if self._jobs is None:
            found = self._catalog.get("search", q="%", filter="job", namespace=self._namespace, limit=_MOST_JOBS)
            self._jobs = [f".{item['name']}" for item in found["results"]]
        return any(name.endswith(f".{job}") for name in self._jobs)

    def _find(self, *route: str) -> Json | None:
        try:
            return self._catalog.get(*route)
        except CatalogError as error:
            if error.status != 404:
                raise
        return None


def _note(evidence: Evidence, event: Json) -> None:
    run_id, kind = event["run"]["runId"].lower(), (text(event, "eventType") or "").upper()
    seen, facets = evidence.runs.setdefault(run_id, Seen()), mapping(event, "run", "facets")
    if "airflowDagRun" not in facets:  # a DAG that a task has triggered is no part of that task
        seen.parent = seen.parent or text(facets, "parent", "run", "runId")
    if kind in FINAL_TYPES:
        seen.ends += (kind,)
    elif seen.ends:
        seen.reopened = True
    seen.has_datasets |= bool(event.get("inputs") or event.get("outputs"))
    if tasks := mapping(event, "job", "facets", "airflow", "tasks"):
        seen.silent_tasks = frozenset(task for task in tasks if mapping(tasks, task).get("emits_ol_events") is False)
    items = objects(facets, "lineageStack_unresolved", "items")
    unresolved = {text(item, "name") or "": text(item, "reason") or _NO_LINEAGE for item in items}
    reconciled = "its end came from Airflow's database" if "lineageStack_reconciled" in facets else None
    seen.unresolved = next(iter(unresolved.values()), seen.unresolved or reconciled)
    if kind == "COMPLETE":
        is_sql = bool(mapping(event, "job", "facets", "sql"))
        for output in objects(event, "outputs"):
            evidence.writes[Key.of(event["job"]), Key.of(output)] = run_id, _columns(output, unresolved, is_sql)


def _columns(output: Json, unresolved: dict[str, str], is_sql: bool) -> Columns:
    """Traced SQL names the columns that it writes. Anything else is taken to write the table's whole schema."""
    known = mapping(output, "facets", "columnLineage", "fields")
    # An alias may have changed the start of the table's name.
    table, columns = output["name"].rpartition(".")[2], Columns()
    whole = (None if known else unresolved.get("")) or (None if is_sql else _NO_LINEAGE)
    for name, reason in unresolved.items():
        owner, _, last = name.rpartition(".")
        if owner.rpartition(".")[2] == table and name != output["name"]:
            columns[last] = reason
        elif last == table:
            whole = reason
    if whole:
        schema = (text(column, "name") for column in objects(output, "facets", "schema", "fields"))
        columns = {**dict.fromkeys(filter(None, schema), whole), **columns}
    return {**dict.fromkeys(known), **{name: reason for name, reason in columns.items() if name not in known}}
