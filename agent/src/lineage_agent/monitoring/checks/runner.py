"""Runs one check. Whatever keeps it from measuring makes the result unknown."""

import os
import re
from contextlib import AbstractContextManager
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, Protocol

from lineage_agent.base.shapes import ConfigError, StrPath, need_path, need_text, read_secret
from lineage_agent.errors import AgentError
from lineage_agent.monitoring.checks import distribution, drift, freshness, on_duckdb, on_postgres, volume
from lineage_agent.monitoring.checks.baseline import Baseline
from lineage_agent.monitoring.checks.definitions import Check, Distribution, Freshness, SchemaDrift, Volume
from lineage_agent.monitoring.checks.result import Finding, Result, Status, explain
from lineage_agent.monitoring.checks.table import Table

_POSTGRES = re.compile(r"postgres(ql)?(\+\w+)?://|\s*(host|hostaddr|port|dbname|user|password|service|sslmode)\s*=")
_PASSWORD = re.compile(r"://[^/@]*:.*@|password\s*=", re.IGNORECASE | re.DOTALL)


class Connection(Protocol):
    """A DB-API connection of psycopg 2, psycopg 3 or duckdb."""

    def cursor(self) -> Any: ...


@dataclass(frozen=True)
class UrlFile:
    """A file that holds a PostgreSQL URL, which may have a password. It is read at each run."""

    path: StrPath

    def __post_init__(self) -> None:
        need_path("url_file", self.path)


Database = StrPath | UrlFile | Connection


def run_check(check: Check, db: Database, *, state_dir: StrPath | None = None, accept: bool = False) -> Result:
    """`db` is a PostgreSQL URL, a UrlFile, a DuckDB file or an open connection, which stays open.

    With `accept`, the table's present columns or row count become the baseline.
    """
    if accept and not check.has_baseline:
        raise ConfigError(f"{check.label} has nothing to accept. Only schema drift, and volume without a column, do.")
    now, database = datetime.now(UTC), None
    try:
        with _open(db, check) as table:
            database = table.database
            finding = _measure(check, table, Baseline(check, table, state_dir, now), accept, now)
    except Exception as error:
        # A traceback would exit with 1, which means a breach, and keep the other checks and the alerts from running.
        finding = Finding(Status.UNKNOWN, explain(error))
    return Result(
        name=check.label,
        kind=check.kind,
        database=database,
        status=finding.status,
        severity="warning" if finding.learning else check.severity,
        message=finding.message,
        values=finding.values,
        checked_at=now.isoformat(timespec="seconds"),
    )


def is_file(db: str) -> bool:
    return not _POSTGRES.match(db) and "://" not in db


def need_public(db: Any) -> None:
    """For a database that is named where others can read it."""
    need_text("db", db)
    if _PASSWORD.search(db):
        raise ConfigError("db holds a password. Use PGPASSWORD or ~/.pgpass, or put the whole URL in a URL file.")


def postgres_url(db: Database) -> str | None:
    """None for a file or a connection."""
    if isinstance(db, UrlFile):
        if not _POSTGRES.match(url := read_secret(db.path).strip()):
            raise AgentError(f"{db.path} must hold a postgresql:// URL.")
        return url
    if isinstance(db, str) and _POSTGRES.match(db):
        return db
    if isinstance(db, str) and not is_file(db):
        raise AgentError("Only PostgreSQL and DuckDB can be read. Give a postgresql:// URL or a file's path.")
    return None


def _open(db: Database, check: Check) -> AbstractContextManager[Table]:
    if url := postgres_url(db):
        return on_postgres.connect(url, check)
    if isinstance(db, str | os.PathLike):
        return on_duckdb.connect(os.fspath(db), check)
    # SQLAlchemy's pool wraps the driver's connection.
    connection = getattr(db, "driver_connection", db)
    drivers = {ancestor.__module__.partition(".")[0].lstrip("_") for ancestor in type(connection).__mro__}
    if drivers & {"psycopg", "psycopg2"}:
        return on_postgres.borrow(connection, check)
    if "duckdb" in drivers:
        return on_duckdb.borrow(connection, check)
    raise AgentError(f"A {type(db).__name__} is no connection of psycopg or duckdb. From a hook, pass get_conn().")


def _measure(check: Check, table: Table, baseline: Baseline, accept: bool, now: datetime) -> Finding:
    match check:
        case Freshness():
            return freshness.measure(check, table, now)
        case Volume(column=str(column)):
            return volume.measure_windows(check, column, table, now)
        case Volume():
            return volume.measure_total(check, table, baseline, accept)
        case SchemaDrift():
            return drift.measure(table, baseline, accept)
        case Distribution():
            return distribution.measure(check, table)
    raise AgentError("A check must be a Freshness, Volume, SchemaDrift or Distribution.")
