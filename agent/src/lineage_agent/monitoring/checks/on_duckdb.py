"""Reads DuckDB in a read-only transaction, from a file or through a caller's connection."""

import sys
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from lineage_agent.base import paths
from lineage_agent.errors import AgentError
from lineage_agent.monitoring.checks.definitions import Check
from lineage_agent.monitoring.checks.table import Column, Table, no_such_table, readings, too_slow
from lineage_agent.tracing.pg_catalog import quote

# The monitor's role installs the driver here, on the hosts that need it.
_ON_HOSTS = paths.AGENT / "duckdb/current/lib/python{}.{}/site-packages".format(*sys.version_info)
# Without the last, a large query would spill into a folder beside the file.
_SETTINGS: dict[str, Any] = {"autoinstall_known_extensions": False, "temp_directory": ""}
_ZONE = "SELECT current_setting('TimeZone')"
# Only what the catalog lists is queried: DuckDB would take an unknown name such as "x.csv" for a file.
_COLUMNS = """
SELECT schema_name, table_name, column_name, data_type FROM duckdb_columns()
WHERE database_name = ? AND schema_name COLLATE nocase = ? AND table_name COLLATE nocase = ? ORDER BY column_index"""


@contextmanager
def connect(location: str, check: Check) -> Iterator[Table]:
    with closing(open_file(location)) as connection, borrow(connection, check) as table:
        yield table


def open_file(location: str) -> Any:
    if _ON_HOSTS.is_dir() and not find_spec("duckdb"):
        sys.path.append(str(_ON_HOSTS.resolve()))
    try:
        import duckdb
    except ImportError:
        raise AgentError(
            "DuckDB's driver is missing. Install the package duckdb: see Drivers in docs/guides/check-tables.md."
        ) from None
    # An absolute path is never taken for a special name, such as :memory: or md:.
    path = Path(location).resolve()
    if not path.is_file():
        raise AgentError(f"There is no DuckDB file {path}. For PostgreSQL, give a postgresql:// URL.")
    try:
        return duckdb.connect(str(path), read_only=True, config=_SETTINGS)
    except duckdb.Error as error:
        if "Could not set lock" in str(error):
            raise AgentError(f"{path} is locked by a process that writes to it. Check when that has ended.") from None
        if "different configuration" in str(error):
            raise AgentError(f"This process has {path} open already. Pass that connection instead.") from None
        raise AgentError(f"Cannot open {path}: {_first_line(error)}") from None


@contextmanager
def borrow(connection: Any, check: Check) -> Iterator[Table]:
    """Works in a session of its own, because an error would abort the caller's transaction."""
    import duckdb

    try:
        catalog, schema = connection.execute("SELECT current_database(), current_schema()").fetchall()[0]
        with closing(connection.cursor()) as session:

            def rows(query: str, *values: object) -> list[tuple[Any, ...]]:
                timer = threading.Timer(check.timeout_seconds, session.interrupt)
                timer.start()
                try:
                    return list(session.execute(query, values).fetchall())
                finally:
                    timer.cancel()
                    timer.join()

            session.execute("SET enable_progress_bar = false")
            session.execute("BEGIN TRANSACTION READ ONLY")
            for reading in readings(check, catalog):
                wanted = (reading[0] or schema, reading[1])
                if found := [row for row in rows(_COLUMNS, catalog, *wanted) if _fold(row[:2]) == _fold(wanted)]:
                    break
            else:
                raise no_such_table(check, catalog)
            schema, name = found[0][:2]
            columns = [Column(column, kind, kind.lower()) for _, _, column, kind in found]
            path = rows("SELECT path FROM duckdb_databases() WHERE database_name = ?", catalog)[0][0]
            database = str(Path(path).resolve()) if path else f":{catalog}:"
            sql = quote(catalog, schema, name)
            yield Table(database, schema, name, sql, columns, rows, lambda: rows(_ZONE)[0][0], ignores_case=True)
    except duckdb.InterruptException:
        raise too_slow(check) from None
    except duckdb.Error as error:
        raise AgentError(f"DuckDB: {_first_line(error)}") from None


def _fold(names: tuple[str, ...]) -> list[bytes]:
    """DuckDB's names ignore the case of ASCII letters only."""
    return [name.encode().lower() for name in names]


def _first_line(error: Exception) -> str:
    return str(error).partition("\n")[0]
