"""Print a SQL script's lineage: the tables that it reads and writes, and where each written column comes from."""

import argparse
import codecs
import json
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from lineage_agent.base.terminal import printable
from lineage_agent.checks import UrlFile
from lineage_agent.errors import AgentError
from lineage_agent.monitoring.checks import on_duckdb, on_postgres
from lineage_agent.monitoring.checks.runner import need_public, postgres_url
from lineage_agent.tracing.sql import catalogs, show
from lineage_agent.tracing.sql.ddl import catalog_of
from lineage_agent.tracing.sql.dialects import rules_for
from lineage_agent.tracing.sql.model import MAX_CHARACTERS, Catalog
from lineage_agent.tracing.sql.tracer import trace

_MAX_SCHEMA_BYTES = 100_000_000
_SECONDS = 60


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "The script is not run. Exits with 0, also if something is unresolved, and with 2 on an error."
    add = parser.add_argument
    add("file", metavar="FILE", help="the script, or - for standard input")
    dialects = "postgres, duckdb, snowflake, bigquery, mysql, trino, tsql, redshift, or another of sqlglot's"
    add("--dialect", help=f"{dialects} (default: that of --db, or postgres)")
    source = parser.add_mutually_exclusive_group(required=True).add_argument
    source("--db", metavar="URL", help="a PostgreSQL URL without a password, or a DuckDB file, to read the tables from")
    source("--url-file", metavar="FILE", help="a file that holds a PostgreSQL URL, with any password")
    source("--schema", metavar="DDL_FILE", help="a file of CREATE statements, such as pg_dump --schema-only writes")
    add("--json", action="store_true", help="print the lineage as JSON")


def run(args: argparse.Namespace) -> int:
    if args.dialect:
        rules_for(args.dialect)
    if args.file == args.schema == "-":
        raise AgentError("Only one of FILE and --schema can be standard input.")
    sql = _text(args.file, MAX_CHARACTERS)
    with _catalog(args) as (catalog, dialect):
        lineage = trace(sql, args.dialect or dialect, catalog, seconds=_SECONDS)
    if args.json:
        print(json.dumps(show.as_json(lineage), indent=2))
    else:
        for line in show.as_lines(lineage):
            print(printable(line))
    return 0


def _text(name: str, limit: int) -> str:
    with sys.stdin.buffer if name == "-" else Path(name).open("rb") as file:
        content = file.read(limit + 1)
    if content.startswith(b"PGDMP"):
        raise AgentError(f"{name} is an archive of pg_dump's. Get its SQL with pg_restore --schema-only --file.")
    if len(content) > limit:
        raise AgentError(f"{name} is larger than {limit:,} bytes.")
    # SQL Server's tools and PowerShell save UTF-16.
    encoding = "utf-16" if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf-8-sig"
    try:
        return content.decode(encoding)
    except UnicodeDecodeError as error:
        raise AgentError(f"{name} is not UTF-8 text: see byte {error.start}.") from None


@contextmanager
def _catalog(args: argparse.Namespace) -> Iterator[tuple[Catalog, str]]:
    if args.schema is not None:
        ddl = _text(args.schema, _MAX_SCHEMA_BYTES)
        try:
            catalog = catalog_of(ddl, args.dialect or "postgres")
        except AgentError as error:
            raise AgentError(f"{args.schema}: {error}") from None
        yield catalog, "postgres"
        return
    if args.db is not None:
        try:
            need_public(args.db)
        except AgentError as error:
            raise AgentError(f"--{error}".replace("a URL file", "a file for --url-file")) from None
    if url := postgres_url(args.db or UrlFile(args.url_file)):
        with closing(on_postgres.open_url(url)) as connection:
            connection.execute(f"SET TRANSACTION READ ONLY; SET LOCAL statement_timeout = '{_SECONDS}s'")
            yield catalogs.Postgres(connection), "postgres"
    else:
        with closing(on_duckdb.open_file(args.db)) as connection:
            yield catalogs.DuckDB(connection), "duckdb"
