"""Finds tables and their columns in PostgreSQL's catalog, on a connection of psycopg 2 or 3."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from typing import Any, NamedTuple

from lineage_agent.errors import AgentError

# The types are spelt as Airflow's provider spells them. To Marquez, another spelling is another column.
FIELD = "a.attname, coalesce(base.typname, t.typname) AS type, pg_catalog.col_description(c.oid, a.attnum)"
OF_TABLES = """
FROM pg_catalog.pg_class c
JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace
JOIN pg_catalog.pg_attribute a ON a.attrelid = c.oid AND a.attnum > 0 AND NOT a.attisdropped
JOIN pg_catalog.pg_type t ON t.oid = a.atttypid
LEFT JOIN pg_catalog.pg_type base ON base.oid = t.typbasetype
WHERE c.relkind IN ('r', 'p', 'v', 'm', 'f')"""
_COLUMNS = f"""
SELECT n.nspname || '.' || c.relname AS relation, {FIELD}
{OF_TABLES} AND n.nspname || '.' || c.relname = ANY(%s)
ORDER BY c.oid, a.attnum"""
# For one transaction only: behind a pooler, the server's session goes on to other clients.
LIMITS = """
SELECT pg_catalog.set_config('lock_timeout', '2s', true), pg_catalog.set_config('statement_timeout', '10s', true)"""
FIND = """
SELECT pg_catalog.current_database(), n.nspname, c.relname
FROM pg_catalog.pg_class c JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace
WHERE c.oid = pg_catalog.to_regclass(%s) AND c.relkind IN ('r', 'p', 'v', 'm', 'f')"""


class Place(NamedTuple):
    database: str
    schema: str
    table: str


class Field(NamedTuple):
    name: str
    type: str
    description: str | None


@contextmanager
def connected(database: Any) -> Iterator[Any]:
    """A hook's new connection, which is closed afterwards, or the given connection, which stays open."""
    if hasattr(database, "get_conn"):
        with closing(database.get_conn()) as connection:
            yield connection
    else:
        yield database


def rows(connection: Any, query: str, parameters: Sequence[Any] | None = None) -> list[Any]:
    with closing(connection.cursor()) as cursor:
        cursor.execute(query, parameters)
        found = cursor.fetchall() if cursor.description else []
    # A hook's connection may be set to give mappings.
    return [tuple(row.values() if isinstance(row, Mapping) else row) for row in found]


def fields(connection: Any, tables: Iterable[str]) -> dict[str, list[Field]]:
    """The columns of each `schema.table` that exists."""
    found: dict[str, list[Field]] = {}
    for table, *field in rows(connection, _COLUMNS, [list(tables)]):
        found.setdefault(table, []).append(Field(*field))
    return found


def locate(connection: Any, name: str) -> Place:
    """`name` is written as in SQL: raw.orders, or "Raw"."My table"."""
    if not (found := rows(connection, FIND, [name])):
        raise AgentError(f"The database {connection.info.dbname} has no table or view {name}. Write it as in SQL.")
    return Place(*found[0])


def types(connection: Any, place: Place) -> dict[str, str]:
    key = f"{place.schema}.{place.table}"
    return {field.name: field.type for field in fields(connection, [key]).get(key, [])}


def quote(*names: str) -> str:
    return ".".join('"' + name.replace('"', '""') + '"' for name in names)
