"""The connection to PostgreSQL."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import psycopg
from psycopg.rows import dict_row

Json = dict[str, Any]
Connection = psycopg.Connection[Json]


class Database:
    """One connection, used by one request at a time.

    Every statement commits by itself, as in Marquez, so an event that fails midway stays half stored.
    """

    def __init__(self, conninfo: str) -> None:
        self._conninfo = conninfo
        self._lock = threading.Lock()
        self._connection: Connection | None = None

    @contextmanager
    def connection(self) -> Iterator[Connection]:
        with self._lock:
            if self._connection is None or self._connection.closed:
                self._connection = psycopg.connect(self._conninfo, autocommit=True, row_factory=dict_row)
            yield self._connection

    def migrate(self) -> None:
        with self.connection() as db:
            db.execute(Path(__file__).with_name("schema.sql").read_bytes())
