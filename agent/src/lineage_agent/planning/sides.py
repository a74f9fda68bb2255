"""The graph with the live DAGs' predicted lineage laid over it, and with the staged ones'.

Comparing two predictions leaves out what the change does not cause, such as a table that has the day in its name.
"""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import msgspec

from lineage_agent.base import events
from lineage_agent.delivery.relay.aliases import Aliases
from lineage_agent.delivery.relay.renaming import Renamer
from lineage_agent.delivery.relay.rewrite import REPAIRS, Rewriter
from lineage_agent.graph import facts
from lineage_agent.graph.model import Job, Key, Shape, Version
from lineage_agent.graph.questions.view import Step, View
from lineage_agent.graph.reader import Graph
from lineage_agent.planning import model


class Predicted(NamedTuple):
    task: Key
    job: model.Job
    shape: Shape

    @property
    def doubt(self) -> str:
        """Why its lineage is not complete, if it is not."""
        lacking = (f"it names the column {name}, which its tables lack" for name in self.job.missing)
        return next(lacking, "") or next(iter(self.shape.unresolved.values()), "")


class Side:
    """A prediction, under the names that the relay and the graph would give."""

    def __init__(self, prediction: model.Prediction, aliases: list[Any]) -> None:
        self._rewriter = Rewriter([Renamer(Aliases(aliases))], REPAIRS["marquez"])
        self.namespace, self.errors = prediction.namespace, prediction.errors
        self.tasks = {Key(self.namespace, task.name): task for task in prediction.tasks}
        shaped = ((key, job, self._shape(job.event)) for key, task in self.tasks.items() for job in task.jobs)
        self.jobs = {shape.job: Predicted(key, job, shape) for key, job, shape in shaped}
        self.tables = {self._named(shape): shape for shape in prediction.shapes}

    def _shape(self, event: events.Json) -> Shape:
        parsed = events.parse(json.dumps(event).encode())
        self._rewriter.apply(parsed)
        return facts.of_event(parsed.data).shape

    def _named(self, table: model.Shape) -> Key:
        named = {"namespace": table.namespace, "name": table.name}
        event = {"eventTime": "2000-01-01T00:00:00Z", "run": {"runId": "-"}, "job": named, "inputs": [named]}
        return self._shape(event).inputs[0].dataset


@dataclass(frozen=True)
class Change:
    live: Side
    staged: Side
    before: View
    after: View
    jobs: list[Key]  # those that may differ between the two
    members: dict[Key, list[Key]]  # of each task: its own job and those below it


def compare(graph: Graph, live: Side, staged: Side, alone: bool) -> Change:
    """`alone` says that no other Airflow has this namespace, so that every task in it is, or was, one of ours."""
    recorded = View(graph.db)
    members: dict[Key, list[Key]] = {}
    before: dict[Key, Step | None] = {}
    dags = {task.dag for task in live.tasks.values()}
    for task, job in _of_tasks(graph.jobs(), live.namespace):
        if task.key not in live.tasks:
            if not live.errors and (alone or (task.parent and task.parent.name in dags)):
                before[job.key] = None
        elif live.tasks[task.key].jobs and job.key not in live.jobs and _is_of_dbt(job, task):
            before[job.key] = None
        else:
            members.setdefault(task.key, []).append(job.key)
    for key, predicted in live.jobs.items():
        members.setdefault(predicted.task, []).append(key)
        before[key] = _step(predicted, recorded.step(key))
    old, after = View(graph.db, changes=before), dict[Key, Step | None]()

    for task_key, listed in members.items():
        if task_key not in staged.tasks:
            after |= dict.fromkeys(listed)
        elif staged.tasks[task_key].jobs:
            after |= {key: None for key in listed if key in live.jobs or key.name.startswith(_dbt_jobs(task_key))}
    for key, predicted in staged.jobs.items():
        after[key] = _step(predicted, old.step(key))
    return Change(live, staged, old, View(graph.db, changes=before | after), sorted(after), members)


def _of_tasks(jobs: Iterable[Job], namespace: str) -> Iterator[tuple[Job, Job]]:
    """Each job that an Airflow task of the namespace is or has started, after that task."""
    by_key = {job.key: job for job in jobs}
    for job in by_key.values():
        at: Job | None = job
        passed = set()
        while at and at.parent and at.key not in passed:
            if at.key.namespace == namespace and at.latest and at.latest.dag_run:
                yield at, job
                break
            passed.add(at.key)
            at = by_key.get(at.parent)


def _dbt_jobs(task: Key) -> tuple[str, ...]:
    return tuple(f"{task.name}.{kind}." for kind in ("model", "seed", "snapshot", "test"))


def _is_of_dbt(job: Job, task: Job) -> bool:
    return job.key.name.startswith(_dbt_jobs(task.key))


def _step(predicted: Predicted, earlier: Step | None) -> Step:
    """A job that is not fully analysed loses no edge."""
    shape = predicted.shape
    job = earlier.job if earlier else Job(key=shape.job, updated_at=0)
    version = Version(
        job=shape.job,
        succeeded=True,
        is_sql=shape.is_sql,
        unresolved=shape.unresolved,
        inputs=shape.inputs,
        outputs=shape.outputs,
    )
    step = Step.of(msgspec.structs.replace(job, parent=shape.parent, owners=shape.owners), [version])
    if earlier and predicted.doubt:
        for own, kept in ((step.reads, earlier.reads), (step.writes, earlier.writes)):
            for dataset, versions in kept.items():
                own.setdefault(dataset, []).extend(versions)
    return step
