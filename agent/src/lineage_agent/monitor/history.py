"""Reads the kept results. Each result comes from exactly one host, so the hosts' answers add up."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path

from lineage_agent.errors import AgentError
from lineage_agent.monitor.journal import Journal
from lineage_agent.monitor.record import Record

CONFIG = Path("/etc/lineage-stack/monitor.json")


@dataclass(frozen=True)
class History:
    records: list[Record]  # oldest first
    warnings: list[str]  # why some may be missing


def read(days: float = 7, config: Path = CONFIG) -> History:
    """Needs root. A host without the monitor has no records, and a store that is down gives a warning."""
    try:
        return History(Journal("/var/lib/lineage-monitor").since(datetime.now(UTC) - timedelta(days=days)), [])
    except AgentError as error:
        return History([], [str(error)])
