"""The page's data. A figure that nothing was measured for is None, never 0."""

import math
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable

from lineage_agent.base.events import Json
from lineage_agent.graph.model import DAY, Assertion, Dataset, Job, Key, micros
from lineage_agent.graph.questions.names import Node
from lineage_agent.graph.report import drift
from lineage_agent.graph.report.columns import Columns
from lineage_agent.graph.report.period import Period
from lineage_agent.graph.report.reading import Reading
from lineage_agent.graph.runs import Run
from lineage_agent.graph.tags.tagging import Violation


def percentile(values: Iterable[float | None], percent: int) -> float | None:
    """By nearest rank, so it is always a time that some run took."""
    known = sorted(value for value in values if value is not None)
    return known[math.ceil(len(known) * percent / 100) - 1] if known else None


class Figures:
    """Datasets and jobs refer to each other by their place in the lists. Times are seconds since 1970."""

    def __init__(self, reading: Reading, period: Period, stale_hours: int) -> None:
        self._reading, self._period, self._stale_hours = reading, period, stale_hours
        self._start, self._end = micros(period.start), micros(period.end)
        self._datasets = {key: place for place, key in enumerate(sorted(reading.datasets))}
        self._jobs = {key: place for place, key in enumerate(sorted(reading.jobs))}
        self._columns = Columns(reading, self._datasets)
        self._parents = {self._parent(job) for job in reading.jobs.values() if job.parent}
        self._views = {job.key for job in reading.jobs.values() if job.is_view}
        self._runs: dict[Key, list[Run]] = defaultdict(list)
        self._writes: dict[Key, list[tuple[int, int | None]]] = defaultdict(list)
        self._assertions: dict[Key, dict[Key, tuple[Assertion, ...]]] = defaultdict(dict)
        for run in reading.runs:
            self._runs[run.job].append(run)
            for key in run.outputs:
                if run.wrote and key in self._datasets and run.job not in self._views:
                    self._writes[key].append((run.at, run.rows.get(key)))
            for key, assertions in run.assertions.items():
                self._assertions[key][run.job] = assertions

    def as_json(self) -> Json:
        reading, period = self._reading, self._period
        changes, compared = drift.find(reading)
        by_day: list[list[Run]] = [[] for _ in period.dates]
        for run in reading.runs:
            by_day[self._day(run.at)].append(run)
        evenings = map(micros, period.evenings)
        freshness = [Counter(self._freshness(key, evening) for key in self._datasets) for evening in evenings]
        return {
            "end": period.end.timestamp(),
            "dates": [day.isoformat() for day in period.dates],
            "stale_hours": self._stale_hours,
            "gaps": reading.gaps,
            "last_event": max((run.seen / 1e6 for run in reading.runs), default=None),
            "total": self._totals(reading.runs),
            "days": [self._totals(runs) for runs in by_day],
            "freshness": [{state: day[state] for state in ("fresh", "stale", "unwritten")} for day in freshness],
            "compared": len(compared),
            "changes": [self._change(change) for change in reversed(changes)],
            "violations": [
                self._violation(one) for one in reading.violations if one.carried.node.dataset in self._datasets
            ],
            "datasets": [self._dataset(reading.datasets[key]) for key in self._datasets],
            "jobs": [self._job(reading.jobs[key]) for key in self._jobs],
        }

    def _day(self, at: int) -> int:
        return (at - self._start) // DAY

    def _parent(self, job: Job) -> Key | None:
        """For a parent that has sent no event, Marquez makes a job in the child's namespace."""
        return job.parent and (job.parent if job.parent in self._jobs else Key(job.key.namespace, job.parent.name))

    def _totals(self, runs: list[Run]) -> Json:
        """A pipeline has no parent, and a task no children. So a plain script is both."""
        runs = [run for run in runs if run.job not in self._views]
        tasks = [run for run in runs if run.job not in self._parents]
        rows = [run.rows.get(key) for run in runs if run.wrote for key in run.outputs if key in self._datasets]
        return {
            "pipelines": _outcomes(run for run in runs if not self._reading.jobs[run.job].parent),
            "tasks": _outcomes(tasks),
            "timed": sum(run.seconds is not None for run in tasks),
            "p50": percentile((run.seconds for run in tasks), 50),
            "p95": percentile((run.seconds for run in tasks), 95),
            "without_datasets": sum(run.state == "completed" and not (run.inputs or run.outputs) for run in tasks),
            "writes": len(rows),
            "counted_writes": sum(count is not None for count in rows),
            "rows": _sum(rows),
        }

    def _written(self, key: Key, until: int) -> int | None:
        writes = self._writes[key]
        if count := bisect_right(writes, until, key=lambda write: write[0]):
            return writes[count - 1][0]
        write = self._reading.earlier.get(key)
        return write.at if write and write.job not in self._views else None

    def _freshness(self, key: Key, moment: int) -> str | None:
        """None for a dataset that did not exist yet."""
        if written := self._written(key, moment):
            return "stale" if moment - written > self._stale_hours * DAY / 24 else "fresh"
        return "unwritten" if self._reading.datasets[key].first_seen <= moment or moment == self._end else None

    def _dataset(self, dataset: Dataset) -> Json:
        key, period = dataset.key, self._period
        written = self._written(key, self._end)
        rows: list[list[int | None]] = [[] for _ in period.dates]
        for moment, count in self._writes[key]:
            rows[self._day(moment)].append(count)
        other_names = sorted(self._reading.other_names.get(key, ()))
        return {
            **key._asdict(),
            "description": dataset.description or None,
            "freshness": self._freshness(key, self._end),
            "written": written and written / 1e6,
            "writes": len(self._writes[key]),
            "rows": _sum(count for day in rows for count in day),
            "daily_rows": [_sum(day) for day in rows],
            "columns": self._columns.of(key),
            "same": [self._datasets[name] for name in other_names if name in self._datasets],
            "assertions": [one._asdict() for latest in self._assertions[key].values() for one in latest],
            **self._reading.labels.get(Node(key), {}),
        }

    def _job(self, job: Job) -> Json:
        runs = self._runs[job.key]
        inputs, outputs = ({edge.dataset for edge in side} for side in (job.inputs, job.outputs))
        last = next((run for run in reversed(runs) if run.ended), runs[-1] if runs else None)
        return {
            **job.key._asdict(),
            "description": job.description or None,
            "parent": self._jobs.get(parent) if (parent := self._parent(job)) else None,
            "has_tasks": job.key in self._parents,
            "inputs": sorted(self._datasets[key] for key in inputs if key in self._datasets),
            "outputs": sorted(self._datasets[key] for key in outputs if key in self._datasets),
            "flows": self._columns.flows(job),
            "owners": job.owners,
            "dag_run": last.dag_run if last else job.latest and job.latest.dag_run,
            "runs": _outcomes(runs),
            "p95": percentile((run.seconds for run in runs), 95),
            "state": last and last.state,
            "at": (last.at if last else job.updated_at) / 1e6,
            "error": last.error if last and last.state != "completed" else None,
        }

    def _violation(self, one: Violation) -> Json:
        dataset, column = one.carried.node
        return {
            "dataset": self._datasets[dataset],
            "column": column,
            "certain": one.carried.certain,
            "message": one.message,
        }

    def _change(self, change: drift.Change) -> Json:
        return {
            "dataset": self._datasets[change.dataset],
            "job": self._jobs[change.job],
            "at": change.at / 1e6,
            "added": change.added,
            "removed": change.removed,
            "retyped": change.retyped,
        }


def _outcomes(runs: Iterable[Run]) -> Json:
    counts = Counter(run.state for run in runs)
    ended = counts.total() - counts["open"]
    states = {state: counts[state] for state in ("completed", "failed", "aborted", "open")}
    return states | {"ended": ended, "rate": counts["completed"] / ended if ended else None}


def _sum(counts: Iterable[int | None]) -> int | None:
    known = [count for count in counts if count is not None]
    return sum(known) if known else None
