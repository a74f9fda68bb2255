"""The runs that belong to one DAG run, as Marquez stores them or as relays saw them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from itertools import count
from typing import Any

from .airflow import DagRun, TaskInstance
from .lineage import Lineage, Run
from .marquez import Marquez
from .relay import runs_in
from .service import dig


@dataclass
class Evidence:
    """`dag` is set only when the scheduler itself reported the run. `queries` are SQL that tasks ran through hooks."""

    dag: Run | None = None
    tasks: dict[str, list[Run]] = field(default_factory=dict)
    queries: dict[str, list[Run]] = field(default_factory=dict)

    @property
    def runs(self) -> list[Run]:
        groups = [*self.tasks.values(), *self.queries.values()]
        return ([self.dag] if self.dag else []) + [run for group in groups for run in group]

    @property
    def dag_completed(self) -> bool:
        return bool(self.dag and self.dag.completed)

    def missing(self, tasks: list[TaskInstance]) -> list[TaskInstance]:
        """A mapped task needs as many completed runs as it has instances."""
        needed = Counter(task.task_id for task in tasks)
        return [t for t in tasks if sum(run.completed for run in self.tasks.get(t.task_id, [])) < needed[t.task_id]]

    def covers(self, tasks: list[TaskInstance]) -> bool:
        return self.dag_completed and not self.missing(tasks)

    def lineage(self) -> dict[str, Lineage]:
        return {
            task: Lineage.union(run.lineage for run in runs + self.queries.get(task, []) if run.completed)
            for task, runs in self.tasks.items()
        }


def belongs_to(facets: Any, dag_run: DagRun) -> bool:
    return any(
        (dig(facets, facet, "dagRun", "dag_id"), dig(facets, facet, "dagRun", "run_id"))
        == (dag_run.dag_id, dag_run.run_id)
        for facet in ("airflow", "airflowDagRun")
    )


def from_events(events: Iterable[Mapping[str, Any]], dag_id: str, namespace: str) -> Evidence:
    evidence = Evidence()
    for run in runs_in(event for event in events if event["job_namespace"] == namespace):
        if run.task_id:
            evidence.tasks.setdefault(run.task_id, []).append(run)
        elif run.job == dag_id:
            evidence.dag = run
    return evidence


class StoredRuns:
    """Looks a DAG run up in Marquez, again and again, asking only for what is still missing."""

    def __init__(self, marquez: Marquez, namespace: str, dag_run: DagRun, columns: bool = True) -> None:
        self.marquez = marquez
        self.evidence = Evidence()
        self.has_other_runs = False
        self._namespace = namespace
        self._dag_run = dag_run
        self._columns = columns

    def look(self, tasks: list[TaskInstance]) -> Evidence:
        if not self.evidence.dag_completed:
            self.evidence.dag = self._dag()
        for task_id in sorted({task.task_id for task in self.evidence.missing(tasks)}):
            runs = self._own_runs(f"{self._dag_run.dag_id}.{task_id}")
            self.evidence.tasks[task_id] = runs
            self.evidence.queries[task_id] = self._queries(runs)
            for run in runs + self.evidence.queries[task_id]:
                if run.completed and self._columns:
                    self.marquez.read_columns(run)
        return self.evidence

    def forget(self) -> None:
        self.evidence = Evidence()

    def opted_out(self) -> set[str]:
        """The tasks whose lineage is switched off, as the DAG's first event declares them."""
        dag = self.evidence.dag
        return {
            task_id
            for event in (self.marquez.events_at(dag, dag.started_at) if dag else [])
            for task_id, task in (dig(event, "job", "facets", "airflow", "tasks") or {}).items()
            if dig(task, "emits_ol_events") is False
        }

    def namespaces(self) -> set[str]:
        """Every namespace that got an event of this DAG run."""
        events = self.marquez.events(self._dag_run.start, self._dag_run.end)
        return {e["job"]["namespace"] for e in events if belongs_to(dig(e, "run", "facets"), self._dag_run)}

    def _dag(self) -> Run | None:
        # A task's parent facet creates a run too, but without the scheduler's facets.
        for run in self._own_runs(self._dag_run.dag_id):
            if "airflowState" in run.facets or ("airflowDagRun" in run.facets and not run.completed):
                return run
        return None

    def _own_runs(self, job: str) -> list[Run]:
        runs = list(self.marquez.runs(self._namespace, job, self._dag_run.start))
        own = {run.id: run for run in runs if belongs_to(run.facets, self._dag_run)}
        self.has_other_runs |= len(own) < len(runs)
        return list(own.values())

    def _queries(self, task_runs: list[Run]) -> list[Run]:
        parents = {run.id for run in task_runs if run.completed}
        found: list[Run] = []
        for number in count(1) if parents else ():
            runs = self.marquez.runs(self._namespace, f"{task_runs[0].job}.query.{number}", self._dag_run.start)
            own = [run for run in runs if dig(run.facets, "parent", "run", "runId") in parents]
            if not own:
                break
            found += own
        return found
