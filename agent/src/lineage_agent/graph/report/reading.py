"""Everything that a report takes from Marquez."""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from itertools import islice

from lineage_agent.graph.catalog import Catalog, CatalogError, Dataset, Job, Key, Version
from lineage_agent.graph.report.activity import Activity, fold
from lineage_agent.graph.report.period import Period

_VERSIONS_SEARCHED = 50


@dataclass
class Reading:
    jobs: dict[Key, Job] = field(default_factory=dict)
    outputs: dict[Key, set[Key]] = field(default_factory=dict)  # by job, also if it has not succeeded lately
    datasets: dict[Key, Dataset] = field(default_factory=dict)
    runs: list[Activity] = field(default_factory=list)  # by their end, and under Marquez's names for the jobs
    earlier: dict[Key, Version] = field(default_factory=dict)  # each dataset's last write before the period
    gaps: list[str] = field(default_factory=list)


def read(catalog: Catalog, period: Period) -> Reading:
    reading = Reading()
    runs = fold(catalog.events(period.start, period.end))
    for namespace in _namespaces(catalog, runs, reading):
        try:
            jobs = catalog.jobs(namespace)
            reading.jobs |= {job.key: job for job in jobs}
            reading.outputs |= {job.key: catalog.written(job) for job in jobs}
            reading.datasets |= {dataset.key: dataset for dataset in catalog.datasets(namespace)}
        except CatalogError as error:
            _require_an_answer(error)
            reading.gaps.append(f"The namespace {namespace} is incomplete: {error}")
    _match_jobs(runs, reading)
    _find_earlier_writes(catalog, period, reading)
    return reading


def _require_an_answer(error: CatalogError) -> None:
    """One name can break one listing, which leaves a gap. A Marquez that is gone leaves no report."""
    if error.status not in (400, 404, 500):
        raise error


def _namespaces(catalog: Catalog, runs: dict[str, Activity], reading: Reading) -> list[str]:
    try:
        return catalog.namespaces()
    except CatalogError as error:
        _require_an_answer(error)
        reading.gaps.append(f"Namespaces without an event in these days are missing: {error}")
        return sorted({key.namespace for run in runs.values() for key in (run.job, *run.inputs, *run.outputs)})


def _match_jobs(runs: dict[str, Activity], reading: Reading) -> None:
    """Marquez renames jobs after their parents and namespaces. A job's latest runs show what it was called."""
    listed = {
        (runs[run.id].job, runs[run.id].parent): job.key
        for job in reading.jobs.values()
        for run in job.latest_runs
        if run.id in runs
    }
    for run in sorted(runs.values(), key=lambda run: run.at):
        as_child = Key(run.job.namespace, f"{run.parent}.{run.job.name}") if run.parent else None
        for key in (listed.get((run.job, run.parent)), as_child, run.job):
            if key in reading.jobs:
                run.job = key
                reading.runs.append(run)
                break
    if left_out := len(runs) - len(reading.runs):
        reading.gaps.append(f"Runs left out, because Marquez does not list their job (deleted ones): {left_out:,}.")


def _find_earlier_writes(catalog: Catalog, period: Period, reading: Reading) -> None:
    newer = Counter(key for run in reading.runs for key in run.outputs)
    unread: list[Key] = []

    def search(key: Key) -> None:
        try:
            searched = 0
            for version in islice(catalog.versions(key, skip=newer[key]), _VERSIONS_SEARCHED):
                run, searched = version.run, searched + 1
                if run and run.state == "COMPLETED" and run.ended_at and run.ended_at < period.start:
                    reading.earlier[key] = version
                    return
            if searched == _VERSIONS_SEARCHED:
                unread.append(key)
        except CatalogError as error:
            _require_an_answer(error)
            unread.append(key)

    old = [key for key, dataset in reading.datasets.items() if dataset.created_at < period.start]
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(search, old))
    if unread:
        names = ", ".join(key.name for key in sorted(unread)[:5]) + (", ..." if len(unread) > 5 else "")
        reading.gaps.append(f"Datasets whose last write before these days was not found: {len(unread):,} ({names}).")
