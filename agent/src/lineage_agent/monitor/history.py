"""Reads the kept results. Each result comes from exactly one host, so the hosts' answers add up."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path

from lineage_agent.errors import AgentError
from lineage_agent.monitoring.monitor.config import PATH, Config, load
from lineage_agent.monitoring.monitor.journal import Journal
from lineage_agent.monitoring.monitor.record import Record
from lineage_agent.monitoring.monitor.store import Store

__all__ = ["History", "Record", "read"]


@dataclass(frozen=True)
class History:
    records: list[Record]  # oldest first
    warnings: list[str]  # why some may be missing


def read(days: float = 7, config: Path = PATH) -> History:
    """Needs root. A host without the monitor has no records, and a store that is down gives a warning."""
    if not config.exists():
        return History([], [])
    try:
        settings = load(config)
    except AgentError as error:
        return History([], [str(error)])
    return of_monitor(settings, days)


def of_monitor(settings: Config, days: float, all_hosts: bool = False) -> History:
    """With `all_hosts`, it has the results of every host that shares its store."""
    sources: dict[str, Journal | Store] = {"journal": Journal(settings.state_dir)}
    if settings.store:
        sources["store"] = Store(settings.store | ({"others": []} if all_hosts else {}), settings.host)
    found: dict[str, Record] = {}
    warnings = []
    for name, source in sources.items():
        try:
            found |= {record.id: record for record in source.since(datetime.now(UTC) - timedelta(days=days))}
        except AgentError as error:
            warnings.append(f"The monitor's {name} on {settings.host} cannot be read, so results may lack. {error}")
    return History(sorted(found.values(), key=lambda record: record.checked_at), warnings)
