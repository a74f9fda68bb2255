"""Whether lineage still reaches Marquez."""

from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from fnmatch import fnmatchcase

from lineage_agent.graph.catalog import Catalog, Job, Key
from lineage_agent.monitoring.checks.result import Result
from lineage_agent.monitoring.monitor.finding import outcome

NAMES = ("jobs", "datasets", "stale-datasets")
_NAMES_KEPT = 20
_NAMES_SHOWN = 5
_IF_INTENDED = "If that is intended, list them in lineage_monitor_ignore."

Updates = dict[Key, datetime]


def measure(
    reader: Catalog,
    updated_hours: int,
    stale_hours: int,
    ignore: list[str],
    namespaces: list[str] | None = None,
) -> list[Result]:
    """The inventory's `namespaces` count as one. Without them, each namespace of Marquez counts apart."""

    def counts(key: Key) -> bool:
        return not any(fnmatchcase("/".join(key), pattern) for pattern in ignore)

    present = reader.namespaces()
    listed = {name: reader.jobs(name) for name in present if namespaces is None or name in namespaces}
    groups: dict[str, list[Job]] = {}
    for name, jobs in listed.items():
        groups.setdefault(name if namespaces is None else ", ".join(listed), []).extend(jobs)
    groups = {name: [job for job in jobs if counts(job.key) and not job.is_view] for name, jobs in groups.items()}
    # What is only read never gets an update.
    used = {name: {key for job in jobs for key in reader.written(job) if counts(key)} for name, jobs in groups.items()}
    wanted = set[Key]().union(*used.values())
    homes = sorted({key.namespace for key in wanted}.intersection(present))
    datasets = {item.key: item.updated_at for home in homes for item in reader.datasets(home) if item.key in wanted}

    job_updates = {name: {job.key: job.updated_at for job in jobs} for name, jobs in groups.items()}
    dataset_updates = {name: {key: datasets[key] for key in keys & datasets.keys()} for name, keys in used.items()}
    return [
        _updated("jobs", job_updates, updated_hours),
        _updated("datasets", dataset_updates, updated_hours),
        _stale(datasets, stale_hours),
    ]


def _updated(name: str, groups: dict[str, Updates], hours: int) -> Result:
    limit = datetime.now(UTC) - timedelta(hours=hours)
    every = {key: moment for updates in groups.values() for key, moment in updates.items()}
    updated = sum(moment >= limit for moment in every.values())
    values = {"total": len(every), "updated": updated, "hours": hours}
    if not every:
        return outcome(name, True, f"Marquez has no {name} yet, apart from ignored ones.", "critical", **values)
    message = f"{updated:,} of {len(every):,} {name} were updated in the last {hours} hours."
    quiet, watermark = _older({group: max(updates.values()) for group, updates in groups.items() if updates}, limit)
    if quiet:
        message += f" These namespaces had no update: {_some(quiet)}. {_IF_INTENDED}"
    return outcome(name, not quiet, message, "critical", **values, **watermark)


def _stale(datasets: Updates, hours: int) -> Result:
    limit = datetime.now(UTC) - timedelta(hours=hours)
    stale, watermark = _older({"/".join(key): moment for key, moment in datasets.items()}, limit)
    message = f"{len(stale):,} of {len(datasets):,} datasets had no update for {hours} hours"
    message += f": {_some(stale)}. {_IF_INTENDED}" if stale else "."
    values = {"total": len(datasets), "stale": len(stale), "hours": hours, "names": stale[:_NAMES_KEPT]}
    return outcome("stale-datasets", not stale, message, "warning", **values, **watermark)


def _older(updates: dict[str, datetime], limit: datetime) -> tuple[list[str], dict[str, str]]:
    """Those that went quiet last are the news: they come first, and raise the watermark of an open alert."""
    names = sorted((name for name in updates if updates[name] < limit), key=lambda name: (limit - updates[name], name))
    return names, {"watermark": updates[names[0]].isoformat(timespec="microseconds")} if names else {}


def _some(names: Sequence[str]) -> str:
    return ", ".join(names[:_NAMES_SHOWN]) + (
        f" and {len(names) - _NAMES_SHOWN:,} more" if names[_NAMES_SHOWN:] else ""
    )
