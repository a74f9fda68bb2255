"""What all hosts have sent for each run. It is in Airflow's database, which is all that they share.

Every statement commits by itself, so a host that is lost leaves no lock behind.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa

from lineage_agent.base.events import Json
from lineage_agent.errors import AgentError

KEEP_SECONDS = 7 * 86400
# A host that is silent for this long is not waited for.
LOST_SECONDS = 120
_CLOCK_SKEW = 5

_SECONDS = sa.Float(precision=53)
_TABLES = sa.MetaData()
_RUNS = sa.Table(
    "lineage_stack_runs",
    _TABLES,
    sa.Column("id", sa.String(36), primary_key=True),
    sa.Column("dag_id", sa.String(250)),
    sa.Column("run_id", sa.String(250)),
    sa.Column("settled_at", _SECONDS, index=True),  # null until what was sent is known to agree with Airflow
    sa.Column("revision", sa.Integer, nullable=False),
    sa.Column("entry", sa.JSON, nullable=False),
    sa.Index("ix_lineage_stack_runs_dag_run", "dag_id", "run_id"),
)
_HOSTS = sa.Table(
    "lineage_stack_hosts",
    _TABLES,
    sa.Column("name", sa.String(250), primary_key=True),
    sa.Column("joined_at", _SECONDS, nullable=False),
    sa.Column("reported_at", _SECONDS, nullable=False),  # its notes from before then are in the ledger
    sa.Column("compared_at", _SECONDS),
)


@dataclass(frozen=True)
class Row:
    entry: Json  # the run's notes, merged
    revision: int
    settled: bool


@dataclass(frozen=True)
class Host:
    name: str
    joined_at: float
    reported_at: float
    compared_at: float | None


def merged(entry: Json, note: Json) -> Json:
    """The later one wins. Notes come in any order, twice too, and from hosts whose clocks differ a little."""

    def rank(item: Json) -> float:
        return float(item.get("at", 0)) - (_CLOCK_SKEW if item.get("sent") == "START" else 0)

    earlier, later = sorted((entry, note), key=rank)
    return earlier | later | {"run_facets": earlier.get("run_facets", {}) | later.get("run_facets", {})}


class Ledger:
    def __init__(self, connection: Any) -> None:
        self._connection = connection
        self._execute = connection.execute

    def create(self) -> None:
        # A play takes a database with tables, but without Airflow's, for someone else's.
        if not sa.inspect(self._connection).has_table("dag_run"):
            raise AgentError("Airflow's database has no tables yet.")
        _TABLES.create_all(self._connection)

    def record(self, note: Json) -> None:
        while True:
            known = self._execute(sa.select(_RUNS.c.entry, _RUNS.c.revision).where(_RUNS.c.id == note["id"])).first()
            entry = merged(known.entry if known else {}, note)
            values = {"entry": entry, "dag_id": entry.get("dag_id"), "run_id": entry.get("run_id")}
            values["settled_at"] = None if "run_id" in entry else entry["at"]
            if known is None:
                self._execute(_RUNS.insert().values(id=note["id"], revision=0, **values))
                return
            if self._change(note["id"], known.revision, **values):
                return

    def settle(self, row: Row, now: float | None) -> None:
        """Without a time, the run is watched again. A note that came since the row was read keeps it watched."""
        entry = {key: value for key, value in row.entry.items() if key != "job_facets"}
        self._change(entry["id"], row.revision, settled_at=now, entry=entry)

    def _change(self, run: str, revision: int, **values: Any) -> bool:
        change = _RUNS.update().where(_RUNS.c.id == run, _RUNS.c.revision == revision)
        return bool(self._execute(change.values(revision=revision + 1, **values)).rowcount)

    def watched(self) -> set[tuple[str, str]]:
        query = sa.select(_RUNS.c.dag_id, _RUNS.c.run_id).where(_RUNS.c.settled_at.is_(None)).distinct()
        return {(dag_id, run_id) for dag_id, run_id in self._execute(query)}

    def rows(self, dag_id: str, run_id: str) -> Iterator[Row]:
        for row in self._execute(sa.select(_RUNS).where(_RUNS.c.dag_id == dag_id, _RUNS.c.run_id == run_id)).all():
            if (row.dag_id, row.run_id) == (dag_id, run_id):  # MySQL ignores letter case
                yield Row(row.entry, row.revision, row.settled_at is not None)

    def report(self, name: str, time: float) -> None:
        own = _HOSTS.c.name == name
        # A host that was lost joins anew, so that it takes the work from nobody.
        self._execute(_HOSTS.update().where(own, _HOSTS.c.reported_at < time - LOST_SECONDS).values(joined_at=time))
        if not self._execute(_HOSTS.update().where(own).values(reported_at=time)).rowcount:
            self._execute(_HOSTS.insert().values(name=name, joined_at=time, reported_at=time))

    def hosts(self) -> list[Host]:
        return [Host(*row) for row in self._execute(sa.select(_HOSTS).order_by(_HOSTS.c.joined_at, _HOSTS.c.name))]

    def compared(self, name: str, time: float) -> None:
        self._execute(_HOSTS.update().where(_HOSTS.c.name == name).values(compared_at=time))
        self._execute(_HOSTS.delete().where(_HOSTS.c.reported_at < time - KEEP_SECONDS))
        self._execute(_RUNS.delete().where(_RUNS.c.settled_at < time - KEEP_SECONDS))

    def leave(self, name: str, now: float) -> bool:
        """The last host to leave drops the tables. Returns whether they are gone."""
        if sa.inspect(self._connection).has_table(_HOSTS.name):
            self._execute(_HOSTS.delete().where(_HOSTS.c.name == name))
            if any(host.reported_at > now - LOST_SECONDS for host in self.hosts()):
                return False
        for table in _TABLES.tables:
            self._execute(sa.text(f"DROP TABLE IF EXISTS {table}"))
        return True
