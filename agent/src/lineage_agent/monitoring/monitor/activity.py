"""Whether lineage still reaches Marquez."""

from collections.abc import Iterable
from fnmatch import fnmatchcase

from lineage_agent.graph.model import DAY, Job, Key, moment_of, now
from lineage_agent.graph.questions.view import View
from lineage_agent.graph.reader import Graph
from lineage_agent.monitoring.checks.result import Result
from lineage_agent.monitoring.monitor import root_causes
from lineage_agent.monitoring.monitor.finding import outcome
from lineage_agent.monitoring.monitor.root_causes import some

NAMES = ("jobs", "datasets", "stale-datasets")
_NAMES_KEPT = 20
_ROOTS_SHOWN = 3
_IF_INTENDED = "If that is intended, list them in lineage_monitor_ignore."

Updates = dict[Key, int]


def measure(
    graph: Graph,
    updated_hours: int,
    stale_hours: int,
    ignore: list[str],
    namespaces: list[str] | None = None,
) -> list[Result]:
    """The inventory's `namespaces` count as one. Without them, each namespace of Marquez counts apart."""

    def counts(key: Key) -> bool:
        return not any(fnmatchcase("/".join(key), pattern) for pattern in ignore)

    graph.update()
    with graph.db.reading():
        every, updates = graph.jobs(), graph.updates()
    ours = {Key(name, "").in_marquez.namespace for name in namespaces or ()}
    listed = [job for job in every if namespaces is None or job.key.namespace in ours]
    together = ", ".join(sorted({job.key.namespace for job in listed}))
    groups: dict[str, list[Job]] = {}
    for job in listed:
        if counts(job.key) and not job.is_view:
            groups.setdefault(job.key.namespace if namespaces is None else together, []).append(job)
    # What is only read never gets an update.
    used = {name: {edge.dataset for job in jobs for edge in job.outputs} for name, jobs in groups.items()}
    datasets = {key: updates[key] for key in set[Key]().union(*used.values()) & updates.keys() if counts(key)}

    job_updates = {name: {job.key: job.updated_at for job in jobs} for name, jobs in groups.items()}
    dataset_updates = {name: {key: datasets[key] for key in keys & datasets.keys()} for name, keys in used.items()}
    return [
        _updated("jobs", job_updates, updated_hours),
        _updated("datasets", dataset_updates, updated_hours),
        _stale(graph, every, datasets, stale_hours),
    ]


def _updated(name: str, groups: dict[str, Updates], hours: int) -> Result:
    limit = now() - hours * DAY // 24
    every = {key: moment for updates in groups.values() for key, moment in updates.items()}
    updated = sum(moment >= limit for moment in every.values())
    values = {"total": len(every), "updated": updated, "hours": hours}
    if not every:
        return outcome(name, True, f"Marquez has no {name} yet, apart from ignored ones.", "critical", **values)
    message = f"{updated:,} of {len(every):,} {name} were updated in the last {hours} hours."
    latest = {group: max(updates.values()) for group, updates in groups.items() if updates}
    quiet = {group: at for group, at in latest.items() if at < limit}
    if quiet:
        message += f" These namespaces had no update: {some(_latest_first(quiet))}. {_IF_INTENDED}"
    return outcome(name, not quiet, message, "critical", **values, **_watermark(quiet.values()))


def _stale(graph: Graph, jobs: list[Job], datasets: Updates, hours: int) -> Result:
    """Only a new root cause raises the watermark, and not each table that it turns stale."""
    limit = now() - hours * DAY // 24
    stale = {key: at for key, at in datasets.items() if at < limit}
    names = _latest_first({"/".join(key): at for key, at in stale.items()})
    message = f"{len(stale):,} of {len(datasets):,} datasets had no update for {hours} hours."
    with graph.db.reading():
        view = View(graph.db)
        roots = root_causes.of_stale(view, jobs, stale)
        message += "".join(f" Root cause: {root_causes.describe(view, root)}" for root in roots[:_ROOTS_SHOWN])
    if older := roots[_ROOTS_SHOWN:]:
        message += f" Older root causes: {some([root.name for root in older])}."
    values = {"total": len(datasets), "stale": len(stale), "hours": hours, "names": names[:_NAMES_KEPT]}
    values |= {"root_causes": [root.name for root in roots[:_NAMES_KEPT]], **_watermark(root.since for root in roots)}
    return outcome("stale-datasets", not stale, message + f" {_IF_INTENDED}" * bool(stale), "warning", **values)


def _latest_first(updates: dict[str, int]) -> list[str]:
    return sorted(updates, key=lambda name: (-updates[name], name))


def _watermark(updates: Iterable[int]) -> dict[str, str]:
    """What went quiet last is the news, and raises the watermark of an open alert."""
    latest = max(updates, default=None)
    return {} if latest is None else {"watermark": moment_of(latest).isoformat(timespec="microseconds")}
