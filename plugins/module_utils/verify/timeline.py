"""Finds runs through Marquez's log of events. That costs what was sent at the time, however long the history is."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from datetime import UTC, datetime, timedelta
from typing import Any, NamedTuple

from .lineage import Job, Run
from .marquez import Marquez, stored_namespace
from .service import dig

Span = tuple[datetime, datetime]

_SLICE_SECONDS = 30
_NEVER = "0001-01-01T00:00:00Z"
# Airflow's times and those of its events come from different clocks, and a task reports its SQL after it has ended.
_BEFORE, _AFTER = timedelta(seconds=10), timedelta(seconds=60)


class Mention(NamedTuple):
    """What an event says of its run. `dag_run` is the ids of the DAG and of its run."""

    run_id: str
    job: Job
    parent_id: str | None
    dag_run: tuple[str, str] | None
    is_dag: bool

    @classmethod
    def of(cls, event: Mapping[str, Any]) -> Mention:
        facets = dig(event, "run", "facets")
        dag_run = dig(facets, "airflow", "dagRun") or dig(facets, "airflowDagRun", "dagRun")
        return cls(
            event["run"]["runId"],
            Job(event["job"]["namespace"], event["job"]["name"]),
            dig(facets, "parent", "run", "runId"),
            (str(dig(dag_run, "dag_id")), str(dig(dag_run, "run_id"))) if dag_run else None,
            dig(facets, "airflowDagRun") is not None,
        )

    def may_be_of(self, job: Job) -> bool:
        """Marquez puts the name of a job's parent before its own."""
        same_namespace = stored_namespace(self.job.namespace) == stored_namespace(job.namespace)
        return same_namespace and f".{job.name}".endswith(f".{self.job.name}")


class Timeline:
    """It is read in slices, and a slice is read again only if it has got more events."""

    def __init__(self, marquez: Marquez) -> None:
        self._marquez = marquez
        self._slices: dict[int, tuple[int, list[Mention]]] = {}
        self._fresh: set[int] = set()

    def expire(self) -> None:
        self._fresh.clear()

    def around(self, spans: Iterable[Span]) -> list[Mention]:
        numbers = {n for start, end in spans for n in range(_number(start - _BEFORE), _number(end + _AFTER) + 1)}
        return [mention for number in sorted(numbers, reverse=True) for mention in self._slice(number)]

    def runs(self, mentions: Iterable[Mention]) -> list[Run]:
        """Each once, and the newest first."""
        jobs = {mention.run_id: mention.job for mention in mentions}
        found = filter(None, (self._marquez.run(run_id, job) for run_id, job in jobs.items()))
        return sorted(found, key=lambda run: datetime.fromisoformat(run.started_at or _NEVER), reverse=True)

    def runs_of(self, job: Job, span: Span) -> list[Run]:
        """Those that have ended."""
        found = self.runs(mention for mention in self.around([span]) if mention.may_be_of(job))
        return [run for run in found if run.job == job.name and run.ended_at]

    def _slice(self, number: int) -> list[Mention]:
        if number not in self._fresh:
            after, before = (datetime.fromtimestamp(n * _SLICE_SECONDS, UTC) for n in (number, number + 1))
            size = self._marquez.count_events(after, before)
            if size != self._slices.setdefault(number, (0, []))[0]:
                self._slices[number] = size, list(map(Mention.of, self._marquez.all_events(after, before)))
            self._fresh.add(number)
        return self._slices[number][1]


def _number(moment: datetime) -> int:
    return int(moment.timestamp() // _SLICE_SECONDS)
