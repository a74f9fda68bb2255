"""The runs that belong to one DAG run, as Marquez stores them or as relays saw them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from .airflow import DagRun, TaskInstance
from .lineage import Job, Lineage, Run
from .marquez import Marquez, stored_namespace
from .readiness import CANARY
from .relay import runs_in
from .service import dig
from .timeline import Span, Timeline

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
        self.timeline = Timeline(marquez)
        self._jobs: dict[Job, datetime] | None = None
        self._namespace = namespace
        self._dag_run = dag_run
        self._columns = columns

    def look(self, tasks: list[TaskInstance]) -> Evidence:
        self.timeline.expire()
        self._jobs = None
        if not self.evidence.dag_completed:
            self.evidence.dag = self._dag()
        for task_id in sorted({task.task_id for task in self.evidence.missing(tasks)}):
            # A task that was not cleared with the others lies before its DAG run's start.
            own = (task for task in tasks if task.task_id == task_id)
            spans = [(task.start or self._dag_run.start, task.end or self._dag_run.end) for task in own]
            runs = self._own_runs(self._job(task_id), spans)
            self.evidence.tasks[task_id] = runs
            self.evidence.children[task_id] = self._children(self._job(task_id), runs, spans)
            for run in runs + self.evidence.children[task_id]:
                if run.completed and self._columns:
                    self.marquez.read_columns(run)
        return self.evidence

    @property
    def has_other_runs(self) -> bool:
        dag = Job(stored_namespace(self._namespace), self._dag_run.dag_id)
        return not self.evidence.runs and dag in self.marquez.jobs(dag.name)

    @property
    def families(self) -> dict[str, list[Job]]:
        """Each completed task's job and child jobs, with those that only earlier runs had."""
        done = (task for task, runs in self.evidence.tasks.items() if any(run.completed for run in runs))
        return {task: self._family(self._job(task), self.evidence.children[task]) for task in done}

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
        job = Job(stored_namespace(self._namespace), self._dag_run.dag_id)
        # A task's parent facet creates a run too, but without the scheduler's facets.
        for run in self._own_runs(job, [(self._dag_run.start, self._dag_run.end)]):
            if {"airflowState", _RECONCILED} & run.facets.keys() or (
                "airflowDagRun" in run.facets and not run.completed
            ):
                return run
        return None

    def _job(self, task_id: str) -> Job:
        return Job(stored_namespace(self._namespace), f"{self._dag_run.dag_id}.{task_id}")

    def _own_runs(self, job: Job, spans: list[Span]) -> list[Run]:
        """An event at either end tells a run's id, so the time between them is not read."""
        dag_run = self._dag_run.dag_id, self._dag_run.run_id
        mentions = self.timeline.around((moment, moment) for span in spans for moment in span)
        own = self.timeline.runs(
            m for m in mentions if m.dag_run == dag_run and m.job.name == job.name and m.may_be_of(job)
        )
        # A canary proves that Airflow's listener works, so an end from Airflow's database is not enough for it.
        is_canary = self._dag_run.dag_id.startswith(CANARY)
        return [run for run in _without_replaced(own) if not (is_canary and _RECONCILED in run.facets)]

    def _below(self, task: Job) -> dict[Job, datetime]:
        if self._jobs is None:
            self._jobs = self.marquez.jobs(f"{self._dag_run.dag_id}.")
        return {job: time for job, time in self._jobs.items() if job.name.startswith(f"{task.name}.")}

    def _children(self, task: Job, task_runs: list[Run], spans: list[Span]) -> list[Run]:
        """SQL through hooks, dbt's nodes, Spark applications and whatever else has the task as its parent or above."""
        parents = {run.id for run in task_runs if run.completed}
        if not (parents and self._below(task)):
            return []
        # A DAG that a task has triggered is no part of that task.
        mentions = self.timeline.around(spans)
        seen = parents | {mention.run_id for mention in mentions if mention.is_dag}
        found: list[Run] = []
        while started := [m for m in mentions if m.parent_id in parents and m.run_id not in seen]:
            parents = {mention.run_id for mention in started}
            seen |= parents
            found += sorted(self.timeline.runs(started), key=lambda run: run.job)
        return found

    def _family(self, task: Job, children: list[Run]) -> list[Job]:
        """A job that did not run this time is judged by its last run."""
        ran = [Job(stored_namespace(run.namespace), run.job) for run in children]
        family = [task]
        for job, time in sorted(self._below(task).items(), key=lambda item: item[0].name):
            if job in ran or any(_is_child(run, family) for run in self.timeline.runs_of(job, (time, time))):
                family += [job, *self._actions(task, job)]
        return list(dict.fromkeys(family + ran))

    def _actions(self, task: Job, child: Job) -> Iterator[Job]:
        """Marquez files the jobs of a Spark application under the name that the application gave itself."""
        name = child.name.removeprefix(f"{task.name}.")
        for job, time in () if name.startswith(_CHILDLESS) else self.marquez.jobs(f"{name}.").items():
            for run in self.timeline.runs_of(job, (time, time))[:1] if job.namespace == child.namespace else ():
                parent_id = dig(run.facets, "parent", "run", "runId")
                parent = self.marquez.run(parent_id, Job(child.namespace, name)) if parent_id else None
                if parent and parent.job == child.name:
                    yield job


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
