"""Read-only questions to Marquez's database, through psql. Each follows an index that Marquez has."""

import json
import os
import subprocess
from collections.abc import Collection
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from lineage_agent.errors import AgentError

_SESSION = "SET default_transaction_read_only = on; SET statement_timeout = '60s'; SET timezone = 'UTC'; SET jit = off;"
_FINISHED = "coalesce(r.current_run_state, '') IN ('COMPLETED', 'FAILED', 'ABORTED')"
# The event that decides the state of the run r. Only event times are compared, as runs.transitioned_at has no zone.
# OTHER adds facets at any time and starts nothing. Of equals the last arrival wins: a relay may have repaired it.
_DECIDING = """LATERAL (
    SELECT event, event_time, upper(event_type) AS kind, upper(event_type) IN ('COMPLETE', 'FAIL', 'ABORT') AS final
    FROM lineage_events
    WHERE run_uuid = r.uuid AND upper(event_type) IN ('START', 'RUNNING', 'COMPLETE', 'FAIL', 'ABORT')
    ORDER BY event_time DESC, final DESC, created_at DESC LIMIT 1) e"""
# LIMIT keeps the planner from joining by a scan of all runs.
_RUN = "LATERAL (SELECT * FROM runs WHERE uuid = wanted.id LIMIT 1) r"
_GIVEN = "unnest(:'runs'::uuid[]) wanted(id)"


@dataclass(frozen=True)
class Run:
    id: str
    job: str
    finished: bool
    kind: str
    final: bool
    event: str


@dataclass(frozen=True)
class Database:
    """``psql`` is the command that reaches it. Values go in as psql's variables, which it quotes."""

    psql: list[str]
    environment: dict[str, str] = field(default_factory=dict, repr=False)

    def newest_arrival(self) -> datetime | None:
        (row,) = self._rows("SELECT max(created_at) AS at FROM lineage_events")
        return datetime.fromisoformat(row["at"]) if row["at"] else None

    def page_end(self, after: datetime, size: int) -> datetime | None:
        """When the event arrived that is ``size`` places after ``after``, if so many have."""
        query = """SELECT created_at AS at FROM lineage_events WHERE created_at > :'after'
                   ORDER BY created_at NULLS FIRST OFFSET :size LIMIT 1"""
        rows = self._rows(query, after=after, size=size - 1)
        return datetime.fromisoformat(rows[0]["at"]) if rows else None

    def reopened(self, after: datetime, until: datetime) -> list[str]:
        """Only an arriving event reopens a run, so only the runs of these arrivals are looked at."""
        query = f"""
            SELECT r.uuid FROM (
                SELECT DISTINCT run_uuid AS id FROM lineage_events
                WHERE created_at > :'after' AND created_at <= :'until'
            ) wanted, {_RUN}, {_DECIDING}
            WHERE NOT {_FINISHED} AND e.final ORDER BY e.event_time"""
        return [row["uuid"] for row in self._rows(query, after=after, until=until)]

    def runs(self, ids: Collection[str]) -> list[Run]:
        query = f"""
            SELECT r.uuid AS id, concat(r.namespace_name, '/', r.job_name) AS job, {_FINISHED} AS finished,
                   e.kind, e.final, e.event::text
            FROM {_GIVEN}, {_RUN}, {_DECIDING} ORDER BY e.event_time"""
        return [Run(**row) for row in self._rows(query, runs=_array(ids))] if ids else []

    def successors(self, ids: Collection[str]) -> list[str]:
        """Of each run's job, the newest later run that finished, and the newest that succeeded."""
        newest = """(SELECT uuid FROM runs r WHERE job_name = old.job_name AND namespace_name = old.namespace_name
                     AND created_at > old.created_at AND {} ORDER BY created_at DESC LIMIT 1)"""
        query = f"""
            SELECT DISTINCT later.uuid FROM runs old,
            LATERAL ({newest.format(_FINISHED)} UNION {newest.format("current_run_state = 'COMPLETED'")}) later
            WHERE old.uuid = ANY(:'runs'::uuid[])"""
        return [row["uuid"] for row in self._rows(query, runs=_array(ids))] if ids else []

    def _rows(self, query: str, **values: object) -> list[dict[str, Any]]:
        variables = [f"--set={name}={value}" for name, value in values.items()]
        try:
            done = subprocess.run(
                [*self.psql, "-XAtqw", "--set=ON_ERROR_STOP=1", *variables],
                input=f"SET client_encoding = 'UTF8'; {_SESSION} SELECT row_to_json(q) FROM ({query}) q;".encode(),
                env=os.environ | self.environment,
                capture_output=True,
                timeout=120,
            )
        except FileNotFoundError:
            raise AgentError(f"{self.psql[0]} is not installed. Run site.yml.") from None
        except subprocess.TimeoutExpired:
            raise AgentError("Marquez's database did not answer in 120 s.") from None
        if done.returncode:
            raise AgentError(f"Cannot read Marquez's database: {done.stderr.decode(errors='replace').strip()}")
        return [json.loads(line) for line in done.stdout.splitlines()]


def _array(ids: Collection[str]) -> str:
    return "{" + ",".join(ids) + "}"
