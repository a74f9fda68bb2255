"""The results in PostgreSQL, where SQL reaches them and backups hold them."""

import json
from collections.abc import Sequence
from datetime import UTC, date, datetime
from typing import Any

from lineage_agent.errors import AgentError
from lineage_agent.monitoring.monitor.config import Block
from lineage_agent.monitoring.monitor.journal import Journal
from lineage_agent.monitoring.monitor.postgres import Server, literal
from lineage_agent.monitoring.monitor.record import Record

HEALTH, TABLES = "monitoring.lineage_health_checks", "monitoring.table_checks"
_ALL = f"(SELECT * FROM {HEALTH} UNION ALL SELECT * FROM {TABLES}) r"
_BUSY = "a restore or a migration has the database"
_COLUMNS = """
    id uuid PRIMARY KEY, checked_at timestamptz NOT NULL, host text NOT NULL, round text NOT NULL, name text NOT NULL,
    kind text NOT NULL, subject text, dag text, status text NOT NULL, severity text NOT NULL, message text NOT NULL,
    "values" jsonb NOT NULL"""
# Restores and migrations hold the first lock. Tables of ours in an empty database would pass for somebody's data.
_ENTER = f"""
DO $$ BEGIN
  IF NOT pg_try_advisory_xact_lock_shared(hashtext('lineage_stack_state')) THEN RAISE '{_BUSY}'; END IF;
  IF to_regclass('{HEALTH}') IS NULL OR to_regclass('{TABLES}') IS NULL THEN
    IF NOT EXISTS (SELECT FROM pg_tables WHERE schemaname = ANY (current_schemas(false))) THEN
      RAISE 'the database is empty';
    END IF;
    PERFORM pg_advisory_xact_lock(hashtext('lineage_monitor'));
    IF to_regnamespace('monitoring') IS NULL THEN CREATE SCHEMA monitoring; END IF;
    CREATE TABLE IF NOT EXISTS {HEALTH} ({_COLUMNS});
    CREATE TABLE IF NOT EXISTS {TABLES} ({_COLUMNS});
    CREATE INDEX IF NOT EXISTS lineage_health_checks_time ON {HEALTH} (checked_at);
    CREATE INDEX IF NOT EXISTS table_checks_time ON {TABLES} (checked_at);
  END IF;
END $$;"""


class BusyError(AgentError):
    """The store will be back by itself."""


class Store:
    def __init__(self, settings: Block, host: str) -> None:
        self._server = Server(settings["access"])
        self._host = f"host = {literal(host)}"
        # One host of each store also answers for hosts that are gone, as after a restore under new names.
        others = settings.get("others")
        self._mine = self._host if others is None else f"NOT {_among('host', others)}"

    def catch_up(self, journal: Journal, first_day: date) -> int:
        """Sends what the tables lack, and says how many. No mark says what was sent, so a rollback heals too."""
        day = "(checked_at AT TIME ZONE 'UTC')::date"
        expired = f"WHERE {self._mine} AND checked_at < '{first_day}T00:00Z'"
        counts = self._ask(
            f"DELETE FROM {HEALTH} {expired}; DELETE FROM {TABLES} {expired};"
            "SELECT coalesce(jsonb_object_agg(day, n), '{}') FROM "
            f"(SELECT {day} AS day, count(*) AS n FROM {_ALL} WHERE {self._host} GROUP BY 1) days"
        )
        sent = 0
        for when, count in journal.count_by_day().items():
            if when >= first_day and (count != counts.get(str(when)) or when == datetime.now(UTC).date()):
                within = f"checked_at >= '{when}T00:00Z' AND checked_at < '{when}T24:00Z'"
                stored = set(self._ask(f"SELECT coalesce(jsonb_agg(id), '[]') FROM {_ALL} WHERE {within}"))
                missing = [record for record in journal.of_day(when) if record.id not in stored]
                self._add(missing)
                sent += len(missing)
        return sent

    def since(self, moment: datetime) -> list[Record]:
        return self._records(f"SELECT * FROM {_ALL} WHERE {self._mine} AND checked_at >= '{moment.isoformat()}'")

    def latest(self, names: list[str]) -> list[Record]:
        """The last result of each name from any host, if it is of the last day."""
        recent = f"{_among('name', names)} AND checked_at > now() - interval '1 day'"
        return self._records(f"SELECT DISTINCT ON (name) * FROM {_ALL} WHERE {recent} ORDER BY name, checked_at DESC")

    def of_other_hosts(self, name: str) -> list[Record]:
        """Each one's last result of that name, if it is of the last day."""
        recent = f"name = {literal(name)} AND NOT ({self._host}) AND checked_at > now() - interval '1 day'"
        return self._records(f"SELECT DISTINCT ON (host) * FROM {HEALTH} WHERE {recent} ORDER BY host, checked_at DESC")

    def _add(self, records: Sequence[Record]) -> None:
        script = ""
        for table in (HEALTH, TABLES):
            if rows := [record.to_dict() for record in records if (record.round == "table") == (table == TABLES)]:
                source = f"jsonb_populate_recordset(NULL::{table}, {literal(json.dumps(rows))}::jsonb)"
                script += f"INSERT INTO {table} SELECT * FROM {source} ON CONFLICT DO NOTHING;"
        if script:
            self._ask(f"{script} SELECT 'null'::jsonb")

    def _records(self, query: str) -> list[Record]:
        return [Record.from_dict(row) for row in self._ask(f"SELECT coalesce(jsonb_agg(q), '[]') FROM ({query}) q")]

    def _ask(self, script: str) -> Any:
        try:
            return self._server.ask(_ENTER + script)
        except AgentError as error:
            if _BUSY in str(error):
                raise BusyError(f"For now {_BUSY}.") from None
            raise


def _among(column: str, names: list[str]) -> str:
    return f"({literal(json.dumps(names))}::jsonb ? {column})"
