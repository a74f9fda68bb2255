"""The database behind a hook: its dialect, its datasets' names, and its catalog."""

import os
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from functools import cached_property
from types import SimpleNamespace
from typing import Any

from airflow.providers.openlineage.sqlparser import SQLParser
from airflow.providers.openlineage.utils.sql import parse_query_result

from lineage_agent.airflow_lineage import scope, tracer_process
from lineage_agent.airflow_lineage.scope import Traced
from lineage_agent.tracing import pg_catalog, uris
from lineage_agent.tracing.sql import catalogs
from lineage_agent.tracing.sql.model import Catalog, Column, Lineage, Name, Session, Table, Unresolved

_DUCKDB_FILE = "SELECT path FROM duckdb_databases() WHERE database_name = current_database()"


class Database:
    """One whose hook knows an information schema. It connects when it is first asked."""

    def __init__(self, hook: Any, dialect: str, info: Any = None, name: str | None = None) -> None:
        self.hook, self.dialect, self.info = hook, dialect, info
        self.name: str = name or getattr(info, "database", None) or ""
        self.default_schema: Callable[[], str | None] = lambda: hook.get_openlineage_default_schema()
        self.may_connect = True

    def trace(self, texts: list[str], changed: Collection[tuple[str, str]] = ()) -> Traced:
        """`changed` has the namespace and the name of each table that has been changed since the script ran."""
        if not self.namespace:
            return Traced(texts, Lineage(unresolved=[Unresolved(None, "", "the database is in memory")]), "")
        traced = self.naming()

        def tables(names: Sequence[Name]) -> list[Table]:
            found = self.tables(names)
            return [Table(t.name) if (traced.namespace, traced.name(t.name)) in changed else t for t in found]

        asked: Any = SimpleNamespace(session=self.session, tables=tables, functions=self.functions)
        lineage = tracer_process.trace(texts, self.dialect, asked, scope.current().deadline)
        return traced._replace(texts=texts, lineage=lineage)

    def naming(self) -> Traced:
        """An empty script, which names this database's tables."""
        namespace, own = self.namespace, self._session.database
        return Traced([], Lineage(), namespace, self.name, own)

    def session(self) -> Session:
        return self._session

    def tables(self, names: Sequence[Name]) -> Sequence[Table]:
        with self._catalog() as catalog:
            return catalog.tables(names)

    def functions(self, names: Sequence[str]) -> Sequence[str]:
        with self._catalog() as catalog:
            return catalog.functions(names)

    def close(self) -> None:
        if "_connection" in vars(self):
            with suppress(Exception):
                vars(self).pop("_connection").close()

    @cached_property
    def namespace(self) -> str:
        return uris.database_namespace(SQLParser.create_namespace(self.info))

    @cached_property
    def _connection(self) -> Any:
        return self.hook.get_conn()

    @cached_property
    def _session(self) -> Session:
        schema = self.default_schema()
        # These hooks name no default, though they connect with the connection's schema.
        if not schema and self.dialect in ("mysql", "mariadb", "trino", "presto"):
            schema = getattr(self.hook, "schema", None) or self.hook.get_connection(conn_id(self.hook)).schema
        if self.info.is_uppercase_names:
            self.name, schema = self.name.upper(), schema and schema.upper()
        return Session(self.name, [schema] if schema else [])

    @contextmanager
    def _catalog(self) -> Iterator[Catalog]:
        yield catalogs.Recorded(self._session, find=self._from_information_schema)

    def _from_information_schema(self, names: Sequence[Name]) -> Iterator[Table]:
        if not self.may_connect:
            return
        engine = None
        with suppress(Exception):  # as for the provider: without one, the query is in plain SQL
            engine = self.hook.get_sqlalchemy_engine()
        query = SQLParser(self.dialect).create_information_schema_query(
            tables=[SimpleNamespace(database=n.database, schema=n.schema, name=n.table) for n in names],
            normalize_name=str,
            is_cross_db=self.info.is_information_schema_cross_db,
            information_schema_columns=self.info.information_schema_columns,
            information_schema_table=self.info.information_schema_table_name,
            is_uppercase_names=self.info.is_uppercase_names,
            use_flat_cross_db_query=self.info.use_flat_cross_db_query,
            database=self.name or None,
            sqlalchemy_engine=engine,
        )
        with closing(self._connection.cursor()) as cursor:
            cursor.execute(query)
            for found in parse_query_result(cursor):
                columns = [Column(column.name, column.type) for column in found.fields]
                yield Table(Name(found.database or self.name, found.schema or "", found.table), columns)


class _Postgres(Database):
    _has_catalog = True

    @cached_property
    def _session(self) -> Session:
        self._connection.autocommit = False
        with suppress(Exception), self._catalog() as catalog:
            return catalog.session()
        # Such as Redshift, which speaks PostgreSQL's protocol and has another catalog.
        self._has_catalog = False
        return super()._session

    @contextmanager
    def _catalog(self) -> Iterator[Catalog]:
        try:
            if self._has_catalog:
                pg_catalog.rows(self._connection, pg_catalog.LIMITS)
                yield catalogs.Postgres(self._connection)
            else:
                with super()._catalog() as catalog:
                    yield catalog
        finally:
            self._connection.rollback()


class _DuckDB(Database):
    """Its hook names no datasets. These names are those of OpenLineage's integration for dbt."""

    @cached_property
    def namespace(self) -> str:
        path = self._connection.execute(_DUCKDB_FILE).fetchone()[0]
        self.name = self._session.database
        return f"duckdb://{os.path.abspath(path)}" if path else ""

    @cached_property
    def _session(self) -> Session:
        return catalogs.DuckDB(self._connection).session()

    @contextmanager
    def _catalog(self) -> Iterator[Catalog]:
        yield catalogs.DuckDB(self._connection)


def of_hook(hook: Any, name: str | None = None) -> Database | None:
    """None if the hook does not say what its datasets are called. `name` outranks the connection's database."""
    if getattr(hook, "conn_type", None) == "duckdb":
        return _DuckDB(hook, "duckdb")
    if not hasattr(hook, "get_openlineage_database_info"):
        return None
    connection = hook.get_connection(conn_id(hook))
    info = hook.get_openlineage_database_info(connection)
    return info and described(hook, hook.get_openlineage_database_dialect(connection), info, name)


def described(hook: Any, dialect: str | None, info: Any, name: str | None) -> Database:
    if dialect in ("postgres", "postgresql"):
        return _Postgres(hook, "postgres", info, name)
    return Database(hook, dialect or "generic", info, name)


def conn_id(hook: Any) -> Any:
    return getattr(hook, hook.conn_name_attr)
