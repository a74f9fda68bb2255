"""The graph, for those who read it."""

import gc
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, Self

from lineage_agent.base.postgres import Access
from lineage_agent.graph import runs, updating
from lineage_agent.graph.catalog import Catalog, CatalogError
from lineage_agent.graph.database import Database, InFile, InPostgres, decode, file_for
from lineage_agent.graph.model import END_OF_TIME, Column, Dataset, Event, Job, Key, Version

# Events and docs are many small objects with no cycles. At its usual rate, the collector takes a third of the time.
_ALLOCATIONS_BETWEEN_COLLECTIONS = 50_000
_EARLIER = """
SELECT e.dataset, e.version,
    CASE WHEN v.last_seen < %s THEN v.last_seen ELSE (SELECT max(at) FROM runs WHERE version = v.id AND at < %s) END
FROM versions v JOIN edges e ON e.version = v.id WHERE v.first_seen < %s AND v.declared = 0 AND e.writes = 1"""


class Write(NamedTuple):
    job: Key
    at: int
    columns: tuple[Column, ...]


class Graph:
    """Call `update`, and then the others within `db.reading()`. They leave out what was deleted in Marquez."""

    def __init__(self, marquez: Catalog, access: Access | None = None, folder: Path | None = None) -> None:
        """Without `access` to PostgreSQL, it is a file in `folder`."""
        self.marquez, self._access, self._folder = marquez, access, folder
        self._updated: tuple[int, updating.Progress] | None = None
        self._usual_collections = gc.get_threshold()

    def __enter__(self) -> Self:
        gc.set_threshold(_ALLOCATIONS_BETWEEN_COLLECTIONS)
        return self

    def __exit__(self, *_: object) -> None:
        gc.set_threshold(*self._usual_collections)
        if "db" in vars(self):
            self.db.close()

    @cached_property
    def db(self) -> Database:
        return InPostgres(self._access) if self._access else InFile(file_for(self.marquez.address, self._folder))

    def update(self, since: int = END_OF_TIME, history: bool = True, seconds: float | None = None) -> updating.Progress:
        """The readers of one round share one update, if it covers what each asks for."""
        since = min(since, updating.recent())
        if not (self._updated and self._updated[0] <= since and self._updated[1].complete):
            self._updated = since, updating.update(self.db, self.marquez, since, history, seconds)
        return self._updated[1]

    def update_if_possible(self) -> list[str]:
        """The warnings. While Marquez is away, a graph that was complete still answers questions."""
        try:
            return self.update().gaps
        except CatalogError as error:
            with self.db.reading():
                if not self.db.value("SELECT complete FROM state"):
                    raise
            return [f"The graph may lack the newest events, as Marquez cannot be read. {error}"]

    def sizes(self) -> dict[str, int]:
        counted = {"jobs": "deleted = 0", "datasets": "deleted = 0", "runs": "job IS NOT NULL"}
        return {table: self.db.value(f"SELECT count(*) FROM {table} WHERE {rows}") for table, rows in counted.items()}

    def job_names(self, namespace: str) -> list[str]:
        return self.db.column("SELECT name FROM jobs WHERE deleted = 0 AND namespace = %s", namespace)

    def jobs(self) -> list[Job]:
        """Each with its edges and its latest run."""
        return [decode(doc, Job) for doc in self.db.column("SELECT doc FROM jobs WHERE deleted = 0")]

    def datasets(self) -> list[Dataset]:
        return [decode(doc, Dataset) for doc in self.db.column("SELECT doc FROM datasets WHERE deleted = 0")]

    def updates(self) -> dict[Key, int]:
        """Each dataset's last write or, if no event tells of one, the time that Marquez gives it."""
        rows = self.db.ask("SELECT namespace, name, coalesce(written_at, listed_at) FROM datasets WHERE deleted = 0")
        return {Key(namespace, name): at for namespace, name, at in rows if at is not None}

    def events(self, since: int, until: int) -> dict[str, list[Event]]:
        """By run, for each run that has an event in that time. Its earlier ones come too."""
        within = "SELECT run FROM events WHERE at >= %s AND at < %s"
        rows = self.db.ask(f"{runs.EVENTS} WHERE run IN ({within})", since, until)
        return runs.events_of(self.db, [row for row in rows if row[0] < until])

    def last_writes(self, before: int) -> dict[Key, Write]:
        latest: dict[int, tuple[int, int]] = {}
        for dataset, version, at in self.db.ask(_EARLIER, before, before, before):
            if at is not None:
                latest[dataset] = max((at, version), latest.get(dataset, (at, version)))
        found = {}
        for key, version in self.db.docs("versions", Version, {key for _, key in latest.values()}).items():
            for use in version.outputs:
                at, last = latest[use.dataset.id]
                if last == key:
                    found[use.dataset] = Write(version.job, at, () if use.partial else use.columns)
        return found
