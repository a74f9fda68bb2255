"""Read-only questions to Marquez's database, through psql. Each follows an index that Marquez has."""

import json
from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from lineage_agent.base.psql import Psql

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


class Database(Psql):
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
        script = f"SET default_transaction_read_only = on; SELECT row_to_json(q) FROM ({query}) q;"
        return [json.loads(line) for line in self.run(script, "Cannot read Marquez's database", 60, **values)]


def _array(ids: Collection[str]) -> str:
    return "{" + ",".join(ids) + "}"
