"""A PostgreSQL table as a dataset, under the name that Airflow's provider gives it. Standard library only."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from lineage_agent.emitter import Column, Dataset
from lineage_agent.errors import AgentError
from lineage_agent.tracing import pg_catalog

_FIND = """
SELECT pg_catalog.current_database(), n.nspname, c.relname
FROM pg_catalog.pg_class c JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace
WHERE c.oid = pg_catalog.to_regclass(%s) AND c.relkind IN ('r', 'p', 'v', 'm', 'f')"""


class Place(NamedTuple):
    database: str
    schema: str
    table: str


def locate(connection: Any, name: str) -> Place:
    """`name` is written as in SQL: raw.orders, or "Raw"."My table"."""
    if not (found := pg_catalog.rows(connection, _FIND, [name])):
        raise AgentError(f"The database {connection.info.dbname} has no table or view {name}. Write it as in SQL.")
    return Place(*found[0])


def table(database: Any, name: str, *, lineage: Mapping[str, Sequence[Column]] | None = None) -> Dataset:
    """The table with its columns. `database` is a PostgresHook, or a connection of psycopg 2 or 3."""
    with pg_catalog.connected(database) as connection:
        place = locate(connection, name)
        key = f"{place.schema}.{place.table}"
        schema = {field.name: field.type for field in pg_catalog.fields(connection, [key]).get(key, [])}
        host = connection.info.host
        namespace = f"postgres://{'localhost' if host.startswith('/') else host.lower()}:{connection.info.port}"
    return Dataset(namespace, ".".join(place), schema=schema, lineage=lineage)
