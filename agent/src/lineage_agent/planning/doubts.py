"""The jobs that could not be analysed. They keep the edges that they have, and never count as safe."""

from collections.abc import Iterator

from lineage_agent.graph.model import Key
from lineage_agent.planning.findings import Break, Unanalysed
from lineage_agent.planning.sides import Change


def unanalysed(change: Change) -> Iterator[Unanalysed]:
    yield from (one for one, _ in _all(change))


def breaks(change: Change) -> Iterator[Break]:
    """Changed SQL that cannot be traced may have stopped writing what others read."""
    for one, jobs in _all(change):
        steps = filter(None, map(change.before.step, jobs if one.changed else ()))
        written = {dataset for step in steps for dataset in step.writes}
        readers = {step.job.key for dataset in written for step, _ in change.after.readers(dataset)} - set(jobs)
        if names := sorted(job.name for job in readers):
            cause = f"{one.job} has changed, and cannot be analysed ({one.reason})"
            yield Break(one.job, cause, [f"{name} reads what it wrote" for name in names])


def _all(change: Change) -> Iterator[tuple[Unanalysed, list[Key]]]:
    """Each with its jobs, if it has SQL."""
    live, staged = change.live, change.staged
    for key, task in sorted(staged.tasks.items()):
        if task.reason:
            earlier = live.tasks.get(key)
            changed = not earlier or earlier.code != task.code or bool(earlier.jobs)
            yield Unanalysed(key.name, task.reason, changed), change.members.get(key, []) if task.has_sql else []
    for key, predicted in sorted(staged.jobs.items()):
        if predicted.doubt:
            before = live.jobs.get(key)
            changed = not before or before.job.code != predicted.job.code
            yield Unanalysed(key.name, predicted.doubt, changed), [key]
