"""A host's own copy of its results. They come here first, so that none depends on a server."""

import json
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from datetime import UTC, date, datetime, timedelta
from pathlib import Path

from lineage_agent.errors import AgentError
from lineage_agent.monitoring.monitor.record import Record

_SETUP = """
CREATE TABLE IF NOT EXISTS results (id TEXT PRIMARY KEY, checked_at TEXT NOT NULL, record TEXT NOT NULL);
CREATE INDEX IF NOT EXISTS by_time ON results (checked_at);"""


class Journal:
    def __init__(self, state_dir: str | Path) -> None:
        self.path = Path(state_dir, "results.sqlite")

    def add(self, records: Sequence[Record]) -> None:
        rows = [(record.id, record.to_dict()["checked_at"], record.to_json()) for record in records]
        with self._open() as database:
            database.executemany("INSERT OR IGNORE INTO results VALUES (?, ?, ?)", rows)

    def since(self, moment: datetime) -> list[Record]:
        return self._between(moment.astimezone(UTC).isoformat(), "9999")

    def of_day(self, day: date) -> list[Record]:
        return self._between(day.isoformat(), (day + timedelta(days=1)).isoformat())

    def count_by_day(self) -> dict[date, int]:
        with self._open() as database:
            rows = database.execute("SELECT substr(checked_at, 1, 10), count(*) FROM results GROUP BY 1")
            return {date.fromisoformat(day): count for day, count in rows}

    def forget_before(self, day: date) -> None:
        with self._open() as database:
            database.execute("DELETE FROM results WHERE checked_at < ?", [day.isoformat()])

    def _between(self, start: str, end: str) -> list[Record]:
        if not self.path.exists():
            return []
        query = "SELECT record FROM results WHERE checked_at >= ? AND checked_at < ? ORDER BY checked_at"
        with self._open() as database:
            return [Record.from_dict(json.loads(text)) for (text,) in database.execute(query, [start, end])]

    @contextmanager
    def _open(self) -> Iterator[sqlite3.Connection]:
        try:
            self.path.parent.mkdir(mode=0o711, parents=True, exist_ok=True)
            # Closing any descriptor of the file would drop the locks of this process's other threads.
            if not self.path.exists():
                self.path.touch(mode=0o600)
            with closing(sqlite3.connect(self.path, timeout=60)) as database:
                database.executescript(_SETUP)
                with database:
                    yield database
        except (OSError, sqlite3.Error) as error:
            advice = "Check the disk, and run this as root. If the file is damaged, delete it."
            raise AgentError(f"Cannot use {self.path}: {error}. {advice}") from None
