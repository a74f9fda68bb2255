"""All that the audit reads: the period's events from the graph, and from Marquez how it shows a run."""

from dataclasses import dataclass, field

from lineage_agent.base.events import FINAL_TYPES, Json
from lineage_agent.graph.catalog import CatalogError
from lineage_agent.graph.model import Event, Key, Use, parse_time
from lineage_agent.graph.reader import Graph

OPEN = "START"
_ENDS = {"COMPLETED": "COMPLETE", "FAILED": "FAIL", "ABORTED": "ABORT"}
_NO_LINEAGE = "the task names no sources for it"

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
    def __init__(self, graph: Graph, namespace: str) -> None:
        self._graph = graph
        self._namespace = namespace
        self._jobs: list[str] = []

    def began(self) -> float:
        """When the namespace got its first event. What ran earlier went to another backend or namespace."""
        found = self._find("namespaces", self._namespace)
        return parse_time(found["createdAt"]).timestamp() if found else 0

    def evidence(self, since: float, until: float) -> Evidence:
        """Of every namespace, since a task's child jobs may have their own."""
        evidence = Evidence()
        self._graph.update(int(since * 1e6), history=False)
        with self._graph.db.reading():
            runs = self._graph.events(int(since * 1e6), int(until * 1e6))
            self._jobs = [f".{name}" for name in self._graph.job_names(self._namespace)]
        for event in sorted((event for events in runs.values() for event in events), key=lambda event: event.at):
            _note(evidence, event)
        return evidence

    def end(self, run_id: str) -> str | None:
        """What a person sees, which also depends on the order of arrival: an end's type, OPEN, or None for no run."""
        found = self._find("jobs", "runs", run_id)
        return _ENDS.get(found["state"], OPEN) if found else None

    def shows(self, job: str) -> bool:
        """Deleting a job hides its runs, and keeps their events. A triggered DAG's name begins with its parent's."""
        return any(name.endswith(f".{job}") for name in self._jobs)

    def _find(self, *route: str) -> Json | None:
        try:
            return self._graph.marquez.get(*route)
        except CatalogError as error:
            if error.status != 404:
                raise
        return None


def _note(evidence: Evidence, event: Event) -> None:
    seen, shape = evidence.runs.setdefault(event.run, Seen()), event.shape
    if not shape.is_dag:  # a DAG that a task has triggered is no part of that task
        seen.parent = seen.parent or event.details.parent_run
    if event.kind in FINAL_TYPES:
        seen.ends += (event.kind,)
    elif seen.ends:
        seen.reopened = True
    seen.has_datasets |= bool(shape.inputs or shape.outputs)
    seen.silent_tasks = frozenset(shape.silent_tasks) or seen.silent_tasks
    unresolved = {name: reason or _NO_LINEAGE for name, reason in shape.unresolved.items()}
    reconciled = "its end came from Airflow's database" if shape.reconciled else None
    seen.unresolved = next(iter(unresolved.values()), seen.unresolved or reconciled)
    if event.kind == "COMPLETE":
        for output in shape.outputs:
            evidence.writes[shape.job, output.dataset] = event.run, _columns(output, unresolved, shape.is_sql)


def _columns(output: Use, unresolved: dict[str, str], is_sql: bool) -> Columns:
    """Traced SQL names the columns that it writes. Anything else is taken to write the table's whole schema."""
    known = output.sources
    # An alias may have changed the start of the table's name.
    table, columns = output.dataset.name.rpartition(".")[2], Columns()
    whole = (None if known else unresolved.get("")) or (None if is_sql else _NO_LINEAGE)
    for name, reason in unresolved.items():
        owner, _, last = name.rpartition(".")
        if owner.rpartition(".")[2] == table and name != output.dataset.name:
            columns[last] = reason
        elif last == table:
            whole = reason
    if whole:
        columns = {**{column.name: whole for column in output.columns}, **columns}
    return {**dict.fromkeys(known), **{name: reason for name, reason in columns.items() if name not in known}}
