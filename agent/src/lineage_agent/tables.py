"""A PostgreSQL table as a dataset, under the name that Airflow's provider gives it. Standard library only."""

from collections.abc import Mapping, Sequence
from typing import Any

from lineage_agent.emitter import Column, Dataset
from lineage_agent.tracing import pg_catalog

__all__ = ["table"]


def table(database: Any, name: str, *, lineage: Mapping[str, Sequence[Column]] | None = None) -> Dataset:
    """The table with its columns. `database` is a PostgresHook, or a connection of psycopg 2 or 3."""
    with pg_catalog.connected(database) as connection:
        place = pg_catalog.locate(connection, name)
        schema = pg_catalog.types(connection, place)
        host = connection.info.host
        namespace = f"postgres://{'localhost' if host.startswith('/') else host.lower()}:{connection.info.port}"
    return Dataset(namespace, ".".join(place), schema=schema, lineage=lineage)
