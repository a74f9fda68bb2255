"""Where the graph lives: in a schema of PostgreSQL or, on a host that has no database of the stack, in a file."""

import os
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from importlib.resources import files
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import psycopg

from lineage_agent.base import paths, postgres
from lineage_agent.errors import AgentError
from lineage_agent.graph.model import digest

T = TypeVar("T")

SCHEMA = "lineage_graph"
_TABLES = files(__package__).joinpath("schema.sql").read_text()
_LAYOUT = digest(_TABLES.encode() + files(__package__).joinpath("model.py").read_bytes())
_LOCK_SECONDS = 600
# The graph can be built again, so it need not wait for the disk. Every statement finds its rows by their keys:
# left to itself, the planner reads a whole table of history to join it to a week.
_SETTINGS = (
    f"SET LOCAL search_path = {SCHEMA}; SET LOCAL synchronous_commit = off; SET LOCAL jit = off; "
    "SET LOCAL enable_seqscan = off; SET LOCAL enable_hashjoin = off; SET LOCAL enable_mergejoin = off; "
    "SET LOCAL enable_material = off; SET LOCAL max_parallel_workers_per_gather = 0; "
    f"SET LOCAL statement_timeout = '{_LOCK_SECONDS}s'"
)


class Database:
    """Statements are PostgreSQL's, of the kinds that SQLite has too, with `= ANY(%s)` for a list."""

    _connection: Any

    @contextmanager
    def writing(self) -> Iterator[None]:
        """One writer at a time. The tables are there, in today's layout."""
        with self._transaction(writes=True):
            if self._layout() != _LAYOUT:
                self._clear()
                for statement in _TABLES.split(";\n"):
                    self.ask(statement)
                self.ask("INSERT INTO state VALUES (%s, 0, 0)", _LAYOUT)
            yield

    @contextmanager
    def reading(self) -> Iterator[None]:
        """All that is read within is of one moment."""
        with self._transaction(writes=False):
            yield

    def discard(self) -> None:
        with self.writing():
            self.ask("UPDATE state SET layout = 0")

    def ask(self, statement: str, *values: Any) -> list[Any]:
        cursor = self._connection.execute(self._dialect(statement), self._values(values))
        return list(cursor.fetchall()) if cursor.description else []

    def column(self, statement: str, *values: Any) -> list[Any]:
        return [row[0] for row in self.ask(statement, *values)]

    def value(self, statement: str, *values: Any) -> Any:
        return next(iter(self.column(statement, *values)), None)

    def each(self, statement: str, rows: Iterable[Sequence[Any]]) -> None:
        if listed := list(rows):
            self._connection.cursor().executemany(self._dialect(statement), listed)

    def docs(self, table: str, kind: type[T], ids: Iterable[int]) -> dict[int, T]:
        rows = self.ask(f"SELECT id, doc FROM {table} WHERE id = ANY(%s)", list(ids))
        return {key: decode(doc, kind) for key, doc in rows}

    def close(self) -> None:
        self._connection.close()

    def _dialect(self, statement: str) -> str:
        return statement

    def _values(self, values: Sequence[Any]) -> Sequence[Any]:
        return values

    def _transaction(self, writes: bool) -> Any:
        raise NotImplementedError

    def _layout(self) -> int | None:
        raise NotImplementedError

    def _clear(self) -> None:
        raise NotImplementedError


class InPostgres(Database):
    def __init__(self, access: postgres.Access) -> None:
        with postgres.plain_errors():
            self._connection = postgres.connect(access, "lineage-graph", autocommit=True, prepare_threshold=None)

    @contextmanager
    def _transaction(self, writes: bool) -> Iterator[None]:
        with postgres.plain_errors(), self._connection.transaction():
            if writes:
                self.ask(f"{_SETTINGS}; SELECT pg_advisory_xact_lock(hashtext('{SCHEMA}'))")
            else:
                self.ask(f"SET TRANSACTION ISOLATION LEVEL REPEATABLE READ; {_SETTINGS}")
            yield

    def _layout(self) -> int | None:
        # Unlike to_regclass, this sees at once what the last holder of the lock has made.
        there = self.value(f"SELECT 1 FROM pg_tables WHERE schemaname = '{SCHEMA}' AND tablename = 'state'")
        return self.value(f"SELECT layout FROM {SCHEMA}.state") if there else None

    def _clear(self) -> None:
        others = f"SELECT 1 FROM pg_tables WHERE schemaname !~ '^(pg_|(information_schema|{SCHEMA})$)' LIMIT 1"
        if not self.value(others):  # tables of ours would pass for somebody's data, and stop a restore
            raise AgentError("The graph's database is empty, as before a restore.")
        try:
            self.ask(f"DROP SCHEMA IF EXISTS {SCHEMA} CASCADE; CREATE SCHEMA {SCHEMA}")
        except psycopg.errors.InsufficientPrivilege:
            raise AgentError(
                f"The graph needs the schema {SCHEMA}. Give the database's user the right CREATE on the database."
            ) from None


class InFile(Database):
    def __init__(self, path: Path) -> None:
        self._path = path
        with self._plain_errors():
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._connection = sqlite3.connect(path, timeout=_LOCK_SECONDS, isolation_level=None)
            self._connection.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL")

    def _dialect(self, statement: str) -> str:
        return statement.replace("= ANY(%s)", "IN (SELECT value FROM json_each(%s))").replace("%s", "?")

    def _values(self, values: Sequence[Any]) -> Sequence[Any]:
        return [encode(value) if isinstance(value, list) else value for value in values]

    @contextmanager
    def _transaction(self, writes: bool) -> Iterator[None]:
        with self._plain_errors(), self._connection:
            self.ask("BEGIN IMMEDIATE" if writes else "BEGIN")
            yield

    def _tables(self) -> list[str]:
        return self.column("SELECT name FROM sqlite_master WHERE type = 'table'")

    def _layout(self) -> int | None:
        return self.value("SELECT layout FROM state") if "state" in self._tables() else None

    def _clear(self) -> None:
        for table in self._tables():
            self.ask(f"DROP TABLE {table}")

    @contextmanager
    def _plain_errors(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError) as error:
            raise AgentError(f"Cannot use the graph in {self._path}: {error}. The file may be deleted.") from None


def file_for(address: str, folder: Path | None) -> Path:
    """One for each Marquez."""
    folder = folder or (paths.GRAPHS if os.geteuid() == 0 else Path.home() / ".cache/lineage-agent")
    return folder / f"graph-{digest(address.encode()) % 2**32:08x}.sqlite"


def encode(doc: object) -> str:
    return msgspec.json.encode(doc).decode()


def decode(doc: str, kind: type[T]) -> T:
    return msgspec.json.decode(doc, type=kind)
