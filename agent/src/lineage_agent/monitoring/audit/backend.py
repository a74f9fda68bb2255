"""All that the audit reads: the period's events from the graph, and from Marquez how it shows a run."""

from dataclasses import dataclass, field

from lineage_agent.base.events import FINAL_TYPES, Json
from lineage_agent.graph.catalog import CatalogError
from lineage_agent.graph.columns import Columns, written_columns
from lineage_agent.graph.model import Event, Key, parse_time
from lineage_agent.graph.reader import Graph

OPEN = "START"
_ENDS = {"COMPLETED": "COMPLETE", "FAILED": "FAIL", "ABORTED": "ABORT"}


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
    reconciled = "its end came from Airflow's database" if shape.reconciled else None
    seen.unresolved = next(iter(shape.unresolved.values()), seen.unresolved or reconciled)
    if event.kind == "COMPLETE":
        for output in shape.outputs:
            evidence.writes[shape.job, output.dataset] = (
                event.run,
                written_columns(output, shape.unresolved, shape.is_sql),
            )
