"""What can make one dataset stale or wrong: a job that writes it, a check of it, or its schema."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal, NamedTuple

from lineage_agent.graph import schedules
from lineage_agent.graph.columns import difference
from lineage_agent.graph.model import DAY, Job, Key, Outcome, now
from lineage_agent.graph.questions.drawing import ago
from lineage_agent.graph.questions.view import View
from lineage_agent.graph.rules import recent_versions

_FAILED = ("failed", "aborted")
_GRACE = DAY // 96  # 15 minutes
# After that, trouble that the dataset has outlived is history, such as a backfill's failure or a retired DAG.
_RECENT = 8 * DAY


class FailedCheck(NamedTuple):
    """Of the monitor. Its subject is the ending of a table's or a column's name."""

    name: str
    subject: str
    message: str
    at: int


@dataclass(frozen=True)
class Cause:
    kind: Literal["failed", "late", "check", "schema"]
    dataset: Key
    job: Job | None
    at: int
    message: str


def of_dataset(view: View, dataset: Key, checks: Sequence[FailedCheck]) -> list[Cause]:
    moment, known = min(now(), view.until), view.dataset(dataset)
    writers = [step.job for step, _ in view.writers(dataset)]
    found = [cause for job in writers if (cause := _of_job(view, job, dataset, moment))]
    found += [*_assertions(view, dataset), *_schemas(view, dataset)]
    written = max(
        (edge.last_seen for job in writers for edge in job.outputs if edge.dataset == dataset), default=moment
    )
    found = [cause for cause in found if cause.at > min(written, moment - _RECENT)]
    names = [dataset.name, *(f"{dataset.name}.{column.name}" for column in (known.columns if known else ()))]
    for check in checks:
        if any(f".{name}".lower().endswith(f".{check.subject}".lower()) for name in names):
            message = f"The check {check.name} failed {ago(check.at, view.until)}: {check.message}"
            found.append(Cause("check", dataset, None, check.at, message))
    return found


def _of_job(view: View, job: Job, dataset: Key, moment: int) -> Cause | None:
    """A query does not run if its task fails first, nor a task if its DAG fails first."""
    if job.is_view or not job.latest:
        return None
    family = [(one, one.latest) for one in (job, *view.ancestors(job)) if one.latest]
    below = None
    for one, run in family:
        # A run in which the writer did its work has failed over something else.
        missed = not below or (run.at >= job.latest.at and below.parent_run != run.run)
        below = run
        if missed and run.state in _FAILED:
            one, run = _failed_child(view, one, run) if one is not job else (one, run)
            message = f"{one.key.name} {run.state} {ago(run.at, view.until)}" + (f": {run.error}" if run.error else ".")
            return Cause("failed", dataset, one, run.at, message)
    # A task that its DAG's last run has skipped is not late.
    top, run = next(((one, run) for one, run in reversed(family) if one.schedule), (job, job.latest))
    run = max(run, job.latest, key=lambda one: one.at)
    if not (top.schedule and (ticks := schedules.ticks_around(top.schedule, run.at))):
        return None
    usual = run.at - ticks[0] if (run.dag_run or "").startswith("scheduled") else 0
    if moment < ticks[1] + usual * 3 // 2 + _GRACE:
        return None
    state = "has been running since" if run.state == "open" else "last ran"
    message = (
        f"{top.key.name} is late: a run was due {ago(ticks[1], view.until)}, and it {state} {ago(run.at, view.until)}."
    )
    return Cause("late", dataset, top, ticks[1], message)


def _failed_child(view: View, job: Job, run: Outcome) -> tuple[Job, Outcome]:
    """The first to fail in that run, such as a sensor, or else the job itself."""
    children = ((child, child.latest) for child in view.children(job) if child.latest)
    failed = ((child, last) for child, last in children if last.parent_run == run.run and last.state in _FAILED)
    return min(failed, key=lambda pair: pair[1].at, default=(job, run))


def _assertions(view: View, dataset: Key) -> Iterator[Cause]:
    users = {step.job.key: (step.job, name) for step, name in (*view.readers(dataset), *view.writers(dataset))}
    for job, name in users.values():
        if (run := job.latest) and (failed := [one for key, one in run.failed_assertions if key == name]):
            named = ", ".join(one.name + (f" of {one.column}" if one.column else "") for one in failed)
            message = f"{job.key.name} found bad data in {dataset.name} {ago(run.at, view.until)}: {named}."
            yield Cause("check", dataset, job, run.at, message)


def _schemas(view: View, dataset: Key) -> Iterator[Cause]:
    """Each job is compared with itself, as engines have their own names for types. Readers tell of a source table."""
    writers = view.writers(dataset)
    for step, name in writers or view.readers(dataset):
        seen = sorted(recent_versions(view.db, step.job.key.id, view.until), key=lambda one: -one.at)
        sides = ((one, one.version.outputs if writers else one.version.inputs) for one in seen)
        schemas = [
            (one, use.columns)
            for one, uses in sides
            for use in uses
            if use.dataset == name and use.columns and not use.partial
        ]
        for (new, after), (old, before) in pairwise(schemas):
            _, removed, retyped = difference(before, after)
            changes = [f"{column} is gone" for column, _ in removed]
            changes += [f"{column} went from {was} to {kind}" for column, was, kind in retyped]
            if changes:
                at = view.db.value("SELECT min(at) FROM runs WHERE version = %s AND at >= %s", new.id, old.at)
                message = f"The schema of {dataset.name} changed {ago(at, view.until)}: {', '.join(changes)}."
                yield Cause("schema", dataset, step.job if writers else None, at, message)
                return
