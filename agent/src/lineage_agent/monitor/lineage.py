"""Whether Marquez answers, and whether lineage still reaches it."""

import time
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from fnmatch import fnmatchcase
from pathlib import Path

from lineage_agent.catalog import Catalog, CatalogError, Dataset, Job
from lineage_agent.checks.result import Result
from lineage_agent.errors import AgentError
from lineage_agent.monitor.config import Block
from lineage_agent.monitor.finding import judged
from lineage_agent.shapes import read_secret

ACTIVITY = ("jobs", "datasets", "stale-datasets")
_NAMES_KEPT = 20
_NAMES_SHOWN = 5


def catalog(marquez: Block, timeout: float = 60) -> Catalog:
    url, token, ca = (Path(marquez["folder"], name) for name in ("marquez.url", "marquez.token", "marquez-ca.pem"))
    if not url.exists():
        raise AgentError("Marquez's host was away when the monitor was set up. Run site.yml again.")
    return Catalog(
        read_secret(url),
        token_file=token if token.exists() else None,
        ca_cert=ca if ca.exists() else None,
        timeout=timeout,
    )


def health(marquez: Block) -> Result:
    """A listing needs the database too, and unlike /healthcheck it passes the gateway."""
    reader, start = catalog(marquez, timeout=15), time.monotonic()
    try:
        answer = reader.get("namespaces", limit=1)
    except CatalogError as error:
        return judged("marquez", False, f"Marquez cannot be read. {error}")
    if "namespaces" not in answer:
        return judged("marquez", False, "Something other than Marquez answers at its URL.")
    seconds = round(time.monotonic() - start, 3)
    return judged("marquez", True, "Marquez and its database answer.", seconds=seconds)


def activity(reader: Catalog, updated_hours: int, stale_hours: int, ignore: list[str]) -> list[Result]:
    jobs: list[Job] = []
    datasets: list[Dataset] = []
    for namespace in reader.namespaces():
        jobs += reader.jobs(namespace)
        datasets += reader.datasets(namespace)
    job_ages, dataset_ages = _ages(jobs, ignore), _ages(datasets, ignore)
    return [
        _updated("jobs", job_ages, updated_hours),
        _updated("datasets", dataset_ages, updated_hours),
        _stale(dataset_ages, stale_hours),
    ]


def _ages(items: Sequence[Job | Dataset], ignore: list[str]) -> dict[str, float]:
    now = datetime.now(UTC)
    ages = {"/".join(item.key): (now - item.updated_at) / timedelta(hours=1) for item in items}
    return {name: age for name, age in ages.items() if not any(fnmatchcase(name, pattern) for pattern in ignore)}


def _updated(name: str, ages: dict[str, float], hours: int) -> Result:
    updated = sum(age <= hours for age in ages.values())
    values = {"total": len(ages), "updated": updated, "hours": hours}
    if not ages:
        return judged(name, True, f"Marquez has no {name} yet, apart from ignored ones.", "critical", **values)
    message = f"{updated:,} of {len(ages):,} {name} were updated in the last {hours} hours."
    return judged(name, updated > 0, message, "critical", **values)


def _stale(ages: dict[str, float], hours: int) -> Result:
    # Those that went quiet last are the news.
    stale = sorted((name for name in ages if ages[name] > hours), key=lambda name: (ages[name], name))
    message = f"{len(stale):,} of {len(ages):,} datasets had no update for {hours} hours"
    if stale:
        message += f": {', '.join(stale[:_NAMES_SHOWN])}{' and more' if len(stale) > _NAMES_SHOWN else ''}"
        message += ". If that is intended, list them in lineage_monitor_ignore"
    values = {"total": len(ages), "stale": len(stale), "hours": hours, "names": stale[:_NAMES_KEPT]}
    return judged("stale-datasets", not stale, f"{message}.", "warning", **values)
