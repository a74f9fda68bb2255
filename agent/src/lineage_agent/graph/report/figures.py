"""The page's data. A figure that nothing was measured for is None, never 0."""

import math
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable
from datetime import datetime, timedelta

from lineage_agent.base.events import Json, objects, text
from lineage_agent.base.masking import mask_text
from lineage_agent.graph.catalog import Dataset, Job, Key
from lineage_agent.graph.report import drift
from lineage_agent.graph.report.activity import Activity
from lineage_agent.graph.report.period import Period
from lineage_agent.graph.report.reading import Reading

_ERROR_CHARACTERS = 300


def percentile(values: Iterable[float | None], percent: int) -> float | None:
    """By nearest rank, so it is always a time that some run took."""
    known = sorted(value for value in values if value is not None)
    return known[math.ceil(len(known) * percent / 100) - 1] if known else None


class Figures:
    """Datasets and jobs refer to each other by their place in the lists. Times are seconds since 1970."""

    def __init__(self, reading: Reading, period: Period, stale_hours: int) -> None:
        self._reading, self._period, self._stale_hours = reading, period, stale_hours
        self._datasets = {key: place for place, key in enumerate(sorted(reading.datasets))}
        self._jobs = {key: place for place, key in enumerate(sorted(reading.jobs))}
        self._parents = {Key(job.key.namespace, job.parent) for job in reading.jobs.values() if job.parent}
        self._views = {job.key for job in reading.jobs.values() if job.is_view}
        self._runs: dict[Key, list[Activity]] = defaultdict(list)
        self._writes: dict[Key, list[tuple[datetime, int | None]]] = defaultdict(list)
        self._assertions: dict[Key, dict[Key, list[Json]]] = defaultdict(dict)
        for run in reading.runs:
            self._runs[run.job].append(run)
            for key, use in run.outputs.items():
                if run.wrote and key in self._datasets and run.job not in self._views:
                    self._writes[key].append((run.at, use.rows))
            for key, use in (*run.inputs.items(), *run.outputs.items()):
                if use.assertions:
                    self._assertions[key][run.job] = use.assertions

    def as_json(self) -> Json:
        reading, period = self._reading, self._period
        changes, compared = drift.find(reading)
        by_day: list[list[Activity]] = [[] for _ in period.dates]
        for run in reading.runs:
            by_day[period.day(run.at)].append(run)
        freshness = [Counter(self._freshness(key, evening) for key in self._datasets) for evening in period.evenings]
        return {
            "end": period.end.timestamp(),
            "dates": [day.isoformat() for day in period.dates],
            "stale_hours": self._stale_hours,
            "gaps": reading.gaps,
            "last_event": max((run.seen.timestamp() for run in reading.runs), default=None),
            "total": self._totals(reading.runs),
            "days": [self._totals(runs) for runs in by_day],
            "freshness": [{state: day[state] for state in ("fresh", "stale", "unwritten")} for day in freshness],
            "compared": len(compared),
            "changes": [self._change(change) for change in reversed(changes)],
            "datasets": [self._dataset(reading.datasets[key]) for key in self._datasets],
            "jobs": [self._job(reading.jobs[key]) for key in self._jobs],
        }

    def _totals(self, runs: list[Activity]) -> Json:
        """A pipeline has no parent, and a task no children. So a plain script is both."""
        runs = [run for run in runs if run.job not in self._views]
        tasks = [run for run in runs if run.job not in self._parents]
        rows = [use.rows for run in runs if run.wrote for key, use in run.outputs.items() if key in self._datasets]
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

    def _written(self, key: Key, until: datetime) -> datetime | None:
        writes = self._writes[key]
        if count := bisect_right(writes, until, key=lambda write: write[0]):
            return writes[count - 1][0]
        version = self._reading.earlier.get(key)
        return version.run.ended_at if version and version.run and version.job not in self._views else None

    def _freshness(self, key: Key, moment: datetime) -> str | None:
        """None for a dataset that did not exist yet."""
        if written := self._written(key, moment):
            return "stale" if moment - written > timedelta(hours=self._stale_hours) else "fresh"
        return "unwritten" if self._reading.datasets[key].created_at <= moment or moment == self._period.end else None

    def _dataset(self, dataset: Dataset) -> Json:
        key, period = dataset.key, self._period
        written = self._written(key, period.end)
        rows: list[list[int | None]] = [[] for _ in period.dates]
        for moment, count in self._writes[key]:
            rows[period.day(moment)].append(count)
        sources = {
            column.get("name"): [self._source(source) for source in objects(column, "inputFields")]
            for column in dataset.column_lineage
        }
        return {
            **key._asdict(),
            "description": dataset.description,
            "freshness": self._freshness(key, period.end),
            "written": written and written.timestamp(),
            "writes": len(self._writes[key]),
            "rows": _sum(count for day in rows for count in day),
            "daily_rows": [_sum(day) for day in rows],
            "columns": [
                {"name": column["name"], "type": column.get("type"), "sources": sources.get(column["name"], [])}
                for column in dataset.columns
            ],
            "assertions": [
                {"name": text(one, "assertion"), "column": text(one, "column"), "passed": one.get("success") is True}
                for latest in self._assertions[key].values()
                for one in latest
            ],
        }

    def _source(self, source: Json) -> Json:
        key = Key(source["namespace"], source["dataset"])
        return {"dataset": self._datasets.get(key), "name": key.name, "column": source["field"]}

    def _job(self, job: Job) -> Json:
        runs = self._runs[job.key]
        # Marquez lists the datasets of the latest run alone, and one that failed early has none.
        inputs = {*job.inputs, *(key for run in runs for key in run.inputs)}
        outputs = {*self._reading.outputs.get(job.key, job.outputs), *(key for run in runs for key in run.outputs)}
        last = next((run for run in reversed(runs) if run.ended), runs[-1] if runs else None)
        return {
            **job.key._asdict(),
            "description": job.description,
            "parent": self._jobs.get(Key(job.key.namespace, job.parent or "")),
            "has_tasks": job.key in self._parents,
            "inputs": sorted(self._datasets[key] for key in inputs if key in self._datasets),
            "outputs": sorted(self._datasets[key] for key in outputs if key in self._datasets),
            "runs": _outcomes(runs),
            "p95": percentile((run.seconds for run in runs), 95),
            "state": last and last.state,
            "at": (last.at if last else job.updated_at).timestamp(),
            "error": _error(last.error) if last and last.error and last.state != "completed" else None,
        }

    def _change(self, change: drift.Change) -> Json:
        return {
            "dataset": self._datasets[change.dataset],
            "job": self._jobs[change.job],
            "at": change.at.timestamp(),
            "added": change.added,
            "removed": change.removed,
            "retyped": change.retyped,
        }


def _outcomes(runs: Iterable[Activity]) -> Json:
    counts = Counter(run.state for run in runs)
    ended = counts.total() - counts["open"]
    states = {state: counts[state] for state in ("completed", "failed", "aborted", "open")}
    return states | {"ended": ended, "rate": counts["completed"] / ended if ended else None}


def _sum(counts: Iterable[int | None]) -> int | None:
    known = [count for count in counts if count is not None]
    return sum(known) if known else None


def _error(message: str) -> str:
    """The page gets passed around, and drivers quote their connection strings."""
    return mask_text(message.strip().partition("\n")[0])[:_ERROR_CHARACTERS]
