"""Saves the events that Marquez took after a dump, before that dump takes their place."""

import json
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

from lineage_agent.base.files import locked, sync, write
from lineage_agent.errors import AgentError
from lineage_agent.upkeep.backup.job import Job

# An event that was being stored as the dump began is in it only in part.
_IN_FLIGHT = timedelta(seconds=10)
# Relays go by their own clocks.
_CLOCKS_SECONDS = 600


@contextmanager
def salvaged(job: Job, dumped_at: str, wanted: bool) -> Iterator[dict[str, Any]]:
    """Surrounds the replacement of the database. What it yields is for the play."""
    if not wanted or job.component != "marquez":
        yield {}
        return
    dumped, folder = datetime.fromisoformat(dumped_at), job.state / "resend"
    path = folder / f"{time.time_ns()}.jsonl"
    with locked(folder):
        since, warnings = dumped.timestamp(), []
        try:
            since = max(since, _save(job, dumped, path) or since)
        except AgentError as error:
            warnings.append(f"Events since the dump come back only as far as relays still have them. {error}")
        if path.exists() and not path.stat().st_size:
            path.unlink()
        since = int(since) - _CLOCKS_SECONDS
        try:
            yield {"since": since, "warnings": warnings}
        except AgentError:  # the database is as it was
            path.unlink(missing_ok=True)
            raise
        write(job.state / "marquez-restored.json", json.dumps({"id": uuid.uuid4().hex, "since": since}).encode(), 0o644)


def _save(job: Job, dumped: datetime, path: Path) -> float | None:
    """The time up to which nothing is missing. A database that began after the dump has a gap before its events."""
    if "lineage_events" not in job.database.tables():
        return None
    later = f"created_at > '{(dumped - _IN_FLIGHT).isoformat()}'"
    path.touch(mode=0o600)
    with path.open("wb") as file:
        job.database.export(f"SELECT event FROM lineage_events WHERE {later} ORDER BY created_at, event_time", file)
    sync(path)
    sync(path.parent)
    newest: float | None = job.database.ask(
        f"SELECT extract(epoch FROM max(created_at)) FROM lineage_events "
        f"HAVING min(created_at) <= '{dumped.isoformat()}'"
    )
    return newest
