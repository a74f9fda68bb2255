"""The runs that belong to one DAG run, as Marquez stores them or as relays saw them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from .airflow import DagRun, TaskInstance
from .lineage import Job, Lineage, Run
from .marquez import Marquez, stored_namespace
from .readiness import CANARY
from .relay import runs_in
from .service import dig

_RECONCILED = "lineageStack_reconciled"
# The jobs of SQL through hooks, and of dbt.
_CHILDLESS = ("query.", "model.", "seed.", "snapshot.", "test.", "freshness.")


@dataclass
class Evidence:
    """`dag` is set only when the scheduler itself reported the run. `children` are runs that tasks started."""

    dag: Run | None = None
    tasks: dict[str, list[Run]] = field(default_factory=dict)
    children: dict[str, list[Run]] = field(default_factory=dict)

    @property
    def runs(self) -> list[Run]:
        groups = [*self.tasks.values(), *self.children.values()]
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
            task: Lineage.union(run.lineage for run in runs + self.children.get(task, []) if run.completed)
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
        # Each completed task's job and child jobs, with those that only earlier runs had.
        self.families: dict[str, list[Job]] = {}
        self._jobs: list[Job] | None = None
        self._namespace = namespace
        self._dag_run = dag_run
        self._columns = columns

    def look(self, tasks: list[TaskInstance]) -> Evidence:
        if not self.evidence.dag_completed:
            self.evidence.dag = self._dag()
        self._jobs = None
        for task_id in sorted({task.task_id for task in self.evidence.missing(tasks)}):
            runs = self._own_runs(f"{self._dag_run.dag_id}.{task_id}")
            self.evidence.tasks[task_id] = runs
            self.evidence.children[task_id] = self._children(task_id, runs)
            for run in runs + self.evidence.children[task_id]:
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
            if {"airflowState", _RECONCILED} & run.facets.keys() or (
                "airflowDagRun" in run.facets and not run.completed
            ):
                return run
        return None

    def _own_runs(self, job: str) -> list[Run]:
        runs = list(self.marquez.runs(self._namespace, job, self._dag_run.start))
        own = {run.id: run for run in runs if belongs_to(run.facets, self._dag_run)}
        self.has_other_runs |= len(own) < len(runs)
        # A canary proves that Airflow's listener works, so an end from Airflow's database is not enough for it.
        is_canary = self._dag_run.dag_id.startswith(CANARY)
        return [run for run in _without_replaced(own.values()) if not (is_canary and _RECONCILED in run.facets)]

    def _children(self, task_id: str, task_runs: list[Run]) -> list[Run]:
        """SQL through hooks, dbt's nodes, Spark applications and whatever else has the task as its parent or above."""
        parents = {run.id for run in task_runs if run.completed}
        if not parents:
            return []
        if self._jobs is None:
            self._jobs = self.marquez.jobs_below(self._dag_run.dag_id)
        task = Job(stored_namespace(self._namespace), task_runs[0].job)
        family = self.families[task_id] = [task]
        found: list[Run] = []
        for job in sorted((job for job in self._jobs if job.name.startswith(f"{task.name}.")), key=lambda j: j.name):
            runs = list(self.marquez.runs(*job, self._dag_run.start))
            if not any(_is_child(run, family) for run in runs):
                continue
            family.append(job)
            own = _started_by(runs, parents)
            parents |= {run.id for run in own}
            found += own
            # Marquez files the jobs of a Spark application under the name that the application gave itself.
            for action in (
                [] if job.name.removeprefix(f"{task.name}.").startswith(_CHILDLESS) else self._actions(task, job)
            ):
                its_runs = list(self.marquez.runs(*action, self._dag_run.start))
                if _started_by(its_runs, {run.id for run in runs}):
                    family.append(action)
                    found += _started_by(its_runs, parents)
        return found

    def _actions(self, task: Job, child: Job) -> list[Job]:
        below = self.marquez.jobs_below(child.name.removeprefix(f"{task.name}."))
        return [job for job in below if job.namespace == child.namespace]


def _started_by(runs: list[Run], parents: set[str]) -> list[Run]:
    return [run for run in runs if dig(run.facets, "parent", "run", "runId") in parents]


def _without_replaced(runs: Iterable[Run]) -> Iterator[Run]:
    """They come newest first. What had completed before it was cleared says nothing about the try that counts."""
    seen = set()
    for run in runs:
        index = dig(run.facets, "airflow", "taskInstance", "map_index")
        if not (run.completed and index in seen):
            yield run
        seen.add(index)


def _is_child(run: Run, family: list[Job]) -> bool:
    """A DAG that a task has triggered is no part of that task. A parent facet lacks the prefix that Marquez adds."""
    parent = dig(run.facets, "parent", "job")
    if not parent or "airflowDagRun" in run.facets:
        return False
    namespace = stored_namespace(parent["namespace"])
    return any(job.namespace == namespace and f".{job.name}".endswith(f".{parent['name']}") for job in family)
