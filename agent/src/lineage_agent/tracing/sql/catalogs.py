"""Catalogs that ask a database, on any DB-API connection. They only read."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from lineage_agent.tracing import pg_catalog
from lineage_agent.tracing.sql.model import Column, Kind, Name, Session, Table

_PG_SESSION = """
SELECT pg_catalog.current_database() AS database, pg_catalog.current_schemas(false)::text[] AS path,
       current_user AS login, ARRAY(SELECT nspname::text FROM pg_catalog.pg_namespace) AS schemas"""
# Printing a view's or a generated column's SQL waits for locks on its tables, so it is done only for those.
_PG_TABLES = f"""
SELECT pg_catalog.current_database(), n.nspname, c.relname, c.relkind::text,
       CASE WHEN c.relkind IN ('v', 'm') AND a.attnum = 1 THEN pg_catalog.pg_get_viewdef(c.oid) END AS definition,
       {pg_catalog.FIELD},
       (SELECT pg_catalog.pg_get_expr(d.adbin, d.adrelid) FROM pg_catalog.pg_attrdef d
        WHERE d.adrelid = c.oid AND d.adnum = a.attnum AND a.attgenerated <> '') AS generated
{pg_catalog.OF_TABLES} AND n.nspname = ANY(%s::name[]) AND c.relname = ANY(%s::name[])
ORDER BY c.oid, a.attnum"""
_PG_FUNCTIONS = """
SELECT DISTINCT lower(p.proname) FROM pg_catalog.pg_proc p JOIN pg_catalog.pg_language l ON l.oid = p.prolang
WHERE p.proname = ANY(%s::name[]) AND l.lanname NOT IN ('internal', 'c') AND (p.provolatile <> 'i' OR p.proretset)
  AND p.pronamespace <> 'pg_catalog'::regnamespace"""
_DUCKDB_TABLES = """
SELECT c.database_name, c.schema_name, c.table_name, CASE WHEN v.sql IS NULL THEN 'r' ELSE 'v' END, v.sql,
       c.column_name, c.data_type, c.comment,
       CASE WHEN contains(t.sql, 'GENERATED ALWAYS AS(') AND NOT contains(t.sql, 'DEFAULT(' || c.column_default || ')')
            THEN c.column_default END
FROM duckdb_columns() c
LEFT JOIN duckdb_views() v ON v.view_oid = c.table_oid AND v.database_oid = c.database_oid
LEFT JOIN duckdb_tables() t ON t.table_oid = c.table_oid AND t.database_oid = c.database_oid
WHERE list_contains(?, lower(c.table_name)) ORDER BY c.database_oid, c.table_oid, c.column_index"""
_KINDS: dict[str, Kind] = {"v": "view", "m": "materialized view"}


class Postgres:
    def __init__(self, connection: Any) -> None:
        self._connection = connection

    def session(self) -> Session:
        return Session(*pg_catalog.rows(self._connection, _PG_SESSION)[0])

    def tables(self, names: Sequence[Name]) -> list[Table]:
        wanted = [sorted({name.schema for name in names}), sorted({name.table for name in names})]
        return _tables(pg_catalog.rows(self._connection, _PG_TABLES, wanted))

    def functions(self, names: Sequence[str]) -> list[str]:
        return [name for (name,) in pg_catalog.rows(self._connection, _PG_FUNCTIONS, [list(names)])]


class DuckDB:
    """It uses no cursor, as DuckDB's is another session, with another search path."""

    def __init__(self, connection: Any) -> None:
        self._connection = connection

    def _rows(self, query: str, *values: object) -> list[Any]:
        return list(self._connection.execute(query, values).fetchall())

    def session(self) -> Session:
        database, path = self._rows("SELECT current_database(), current_schemas(false)")[0]
        schemas = self._rows("SELECT schema_name FROM duckdb_schemas() WHERE database_name = current_database()")
        return Session(database, list(dict.fromkeys([*path, "main"])), "", [name for (name,) in schemas])

    def tables(self, names: Sequence[Name]) -> list[Table]:
        return _tables(self._rows(_DUCKDB_TABLES, sorted({name.table.lower() for name in names})))

    def functions(self, names: Sequence[str]) -> list[str]:
        query = "SELECT DISTINCT lower(function_name) FROM duckdb_functions() WHERE NOT internal"
        return [name for (name,) in self._rows(query) if name in names]


class Recorded:
    """Tables that are known already. `find` gives more, such as those of a provider's hook."""

    def __init__(
        self,
        session: Session,
        tables: Iterable[Table] = (),
        functions: Iterable[str] = (),
        find: Callable[[Sequence[Name]], Iterable[Table]] = lambda _: (),
    ) -> None:
        self._session, self._functions, self._find = session, set(functions), find
        self._tables: dict[str, list[Table]] = {}
        for table in tables:
            self._tables.setdefault(table.name.table.lower(), []).append(table)

    def session(self) -> Session:
        return self._session

    def tables(self, names: Sequence[Name]) -> list[Table]:
        wanted = sorted({name.table.lower() for name in names})
        return [*(table for name in wanted for table in self._tables.get(name, ())), *self._find(names)]

    def functions(self, names: Sequence[str]) -> list[str]:
        return [name for name in names if name in self._functions]


def _tables(rows: Iterable[Sequence[Any]]) -> list[Table]:
    found: dict[Name, Table] = {}
    columns: dict[Name, list[Column]] = {}
    for database, schema, table, kind, definition, *column in rows:
        name = Name(database, schema, table)
        found.setdefault(name, Table(name, columns.setdefault(name, []), _KINDS.get(kind, "table"), definition))
        columns[name].append(Column(*column))
    return list(found.values())
