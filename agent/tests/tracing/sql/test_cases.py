"""Scripts with their right lineage. Those of PostgreSQL and DuckDB are run, which shows that they are valid."""

import duckdb

from lineage_agent.tracing.sql.catalogs import DuckDB, Postgres
from lineage_agent.tracing.sql.ddl import catalog_of
from lineage_agent.tracing.sql.tracer import trace


def check(case, catalog, execute, sketch):
    dialect, schema, sql, expected = case
    before = expected.get("before") or expected["right"]
    assert sketch(trace(sql, dialect, catalog_of(schema, dialect))) == before
    execute(schema)
    assert sketch(trace(sql, dialect, catalog)) == before
    execute(sql)
    execute("DISCARD TEMP; RESET search_path" if dialect == "postgres" else "USE memory.main")
    assert sketch(trace(sql, dialect, catalog, after=True)) == (expected.get("after") or expected["right"])


def test_on_postgresql(case_postgres, postgres, sketch):
    postgres.execute("DISCARD TEMP; RESET search_path; DROP SCHEMA IF EXISTS public, other, new CASCADE")
    postgres.execute("CREATE SCHEMA public")
    check(case_postgres, Postgres(postgres), postgres.execute, sketch)


def test_on_duckdb(case_duckdb, sketch):
    with duckdb.connect(config={"threads": 1, "autoinstall_known_extensions": False}) as connection:
        check(case_duckdb, DuckDB(connection), connection.execute, sketch)


def test_on_a_recorded_schema(case_recorded, sketch):
    dialect, schema, sql, expected = case_recorded
    assert sketch(trace(sql, dialect, catalog_of(schema, dialect))) == expected["right"]
