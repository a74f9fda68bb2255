"""Reads PostgreSQL in a read-only transaction, on a connection of its own or on one of psycopg 2 or 3."""

import math
import os
import re
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from typing import Any

from lineage_agent.errors import AgentError
from lineage_agent.monitoring.checks.definitions import Check
from lineage_agent.monitoring.checks.table import Column, Table, no_such_table, readings, too_slow
from lineage_agent.tracing import pg_catalog
from lineage_agent.tracing.pg_catalog import quote

_IDLE = 0
_QUERY_CANCELED = "57014"
_CONNECT_SECONDS = 10
# Not what a caller has set on its session.
_ZONE = "SELECT reset_val FROM pg_catalog.pg_settings WHERE name = 'TimeZone'"
_COLUMNS = """
SELECT a.attname, pg_catalog.format_type(a.atttypid, a.atttypmod) AS type,
       pg_catalog.format_type(coalesce(nullif(t.typbasetype, 0), t.oid), NULL) AS base_type
FROM pg_catalog.pg_attribute a JOIN pg_catalog.pg_type t ON t.oid = a.atttypid
WHERE a.attrelid = %s::regclass AND a.attnum > 0 AND NOT a.attisdropped ORDER BY a.attnum"""


@contextmanager
def connect(url: str, check: Check) -> Iterator[Table]:
    with closing(open_url(url)) as connection, borrow(connection, check) as table:
        yield table


def open_url(url: str) -> Any:
    try:
        import psycopg
    except ImportError:
        raise AgentError("PostgreSQL's driver is missing. Install psycopg[binary], or pass a connection.") from None
    # A parser's message would quote the URL, and a password with a bare @ or / ends up in other parts of it.
    bad_url = AgentError("The PostgreSQL URL is not valid. Check its options, and percent-encode @ and / in its parts.")
    try:
        given: dict[str, Any] = psycopg.conninfo.conninfo_to_dict(re.sub(r"^(postgres(?:ql)?)\+\w+:", r"\1:", url))
    except (psycopg.Error, ValueError):
        raise bad_url from None
    if "@" in given.get("host", "")[1:] + given.get("dbname", "") or given.get("port", "").strip("0123456789,"):
        raise bad_url
    defaults: dict[str, Any] = {
        "connect_timeout": os.environ.get("PGCONNECT_TIMEOUT", _CONNECT_SECONDS),
        "fallback_application_name": "lineage-agent",
        "client_encoding": "UTF8",
        # The statement timeout is the server's, so it does not cover a server that vanishes.
        "keepalives_idle": 10,
        "keepalives_interval": 5,
        "keepalives_count": 4,
        "tcp_user_timeout": 30_000,
    }
    try:
        return psycopg.connect(prepare_threshold=None, **defaults | given)
    except psycopg.Error as error:
        raise AgentError(f"Cannot connect to PostgreSQL: {' '.join(str(error).split())}") from None


@contextmanager
def borrow(connection: Any, check: Check) -> Iterator[Table]:
    """Leaves the connection, its settings and an open transaction as they were."""

    def rows(query: str, *values: object) -> list[tuple[Any, ...]]:
        # Without values the driver leaves a % in a name alone.
        return pg_catalog.rows(connection, query, values or None)

    try:
        nested = connection.info.transaction_status != _IDLE
        if nested or connection.autocommit:
            rows("SAVEPOINT lineage_check" if nested else "BEGIN")
        try:
            rows("SET LOCAL transaction_read_only = on")
            rows(f"SET LOCAL statement_timeout = {math.ceil(check.timeout_seconds * 1000)}")
            info = connection.info
            names = [quote(*filter(None, reading)) for reading in readings(check, info.dbname)]
            if not (found := next(filter(None, (rows(pg_catalog.FIND, name) for name in names)), None)):
                raise no_such_table(check, info.dbname)
            _, schema, name = found[0]
            # The name of a user's own type depends on the search path, and the schema's hash must not.
            path = rows("SHOW search_path")[0][0]
            rows("SET LOCAL search_path = pg_catalog")
            columns = [Column(*row) for row in rows(_COLUMNS, quote(schema, name))]
            rows("SELECT set_config('search_path', %s, true)", path)
            database = f"postgresql://{info.host}:{info.port}/{info.dbname}"
            yield Table(database, schema, name, quote(schema, name), columns, rows, lambda: rows(_ZONE)[0][0])
        finally:
            # On a broken connection this fails too, and would hide the cause.
            with suppress(connection.Error):
                if nested:
                    rows("ROLLBACK TO SAVEPOINT lineage_check")
                    rows("RELEASE SAVEPOINT lineage_check")
                elif connection.autocommit:
                    rows("ROLLBACK")
                else:
                    connection.rollback()
    except connection.Error as error:
        if _QUERY_CANCELED in (getattr(error, "sqlstate", None), getattr(error, "pgcode", None)):
            raise too_slow(check) from None
        raise AgentError("PostgreSQL: " + str(error).partition("\n")[0]) from None
