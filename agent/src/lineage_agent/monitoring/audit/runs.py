"""Whether each try and DAG run is in the backend, and has ended as it did in Airflow."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace

from lineage_agent.monitoring.audit.backend import OPEN, Backend, Evidence, Seen
from lineage_agent.monitoring.audit.history import Ended

# Of each kind, in one audit. A lookup takes a request, and one day may have tens of thousands of runs.
MOST_LOOKUPS = 300


@dataclass(frozen=True)
class Judged:
    run: Ended
    end: str | None  # in the backend: an end's type, OPEN, or None

    @property
    def is_right(self) -> bool:
        return self.end in self.run.ends

    @property
    def is_lost(self) -> bool:
        return self.end in (None, OPEN)

    @property
    def reason(self) -> str:
        if self.is_lost:
            return "stuck" if self.end else "missing"
        return f"ended with {self.end}, and is {self.run.state} in Airflow"


def judge(runs: list[Ended], evidence: Evidence, backend: Backend) -> list[Judged]:
    """The newest first. The events settle most runs. Those in doubt and each job's latest are looked up as well."""
    runs = sorted(_with_shared_ends(runs), key=lambda run: run.ended, reverse=True)
    seen = {run.id: evidence.runs.get(run.id) for run in runs}
    of_dags = {(run.dag, run.dag_run): seen[run.id] or Seen() for run in runs if not run.task}
    runs = [
        run
        for run in runs
        if seen[run.id] or (run.emits and run.task not in of_dags.get((run.dag, run.dag_run), Seen()).silent_tasks)
    ]
    doubtful = [run.id for run in runs if not _is_settled(run, seen[run.id])]
    latest: dict[str, str] = {}
    for run in runs:
        latest.setdefault(run.job, run.id)
    looked_up = {*doubtful[:MOST_LOOKUPS], *list(latest.values())[:MOST_LOOKUPS]}
    judged = [Judged(run, backend.end(run.id) if run.id in looked_up else _end(run, seen[run.id])) for run in runs]
    return [one for one in judged if one.end or not seen[one.run.id] or backend.shows(one.run.job)]


def judge_again(lost: list[Judged], backend: Backend) -> list[Judged]:
    return [Judged(one.run, backend.end(one.run.id)) for one in lost[:MOST_LOOKUPS]] + lost[MOST_LOOKUPS:]


def _with_shared_ends(runs: list[Ended]) -> Iterator[Ended]:
    """A provider before 2.0 gives all instances of a mapped task one id, so the end of any of them is right."""
    ends = defaultdict[str, set[str]](set)
    for run in runs:
        ends[run.id].update(run.ends)
    return (replace(run, ends=sorted(ends[run.id])) for run in runs)


def _is_settled(run: Ended, seen: Seen | None) -> bool:
    return bool(seen and seen.ends and not seen.reopened and set(seen.ends) <= set(run.ends))


def _end(run: Ended, seen: Seen | None) -> str | None:
    if not seen:
        return None
    return next((end for end in seen.ends if end in run.ends), seen.ends[-1] if seen.ends else OPEN)
