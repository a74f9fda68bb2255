"""The database behind dbt's adapter: its datasets' namespace, and its catalog for the tracer."""

import os
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import Any

from dbt.adapters.factory import get_adapter
from openlineage.common.provider.dbt.processor import DbtArtifactProcessor

from lineage_agent.airflow_lineage import tracer_process
from lineage_agent.errors import AgentError
from lineage_agent.tracing import pg_catalog
from lineage_agent.tracing.sql import catalogs
from lineage_agent.tracing.sql.model import Catalog, Column, Lineage, Name, Session, Table
from lineage_agent.tracing.uris import database_namespace

# sqlglot's names, where they are not the adapter's.
_DIALECTS = {"sqlserver": "tsql", "glue": "spark", "watsonx_presto": "presto"}
_SECONDS_A_MODEL = 60


class Warehouse:
    """It is the tracer's catalog, and asks the database about each table once."""

    def __init__(self, config: Any, manifest: Any, deadline: float) -> None:
        self._adapter, self._credentials, self._deadline = get_adapter(config), config.credentials, deadline
        self._kind: str = self._credentials.type
        self._tables: dict[Name, list[Table]] = {}
        self._functions: set[str] = set()
        self._built = {
            _key(Name(node.database or "", node.schema, node.alias))
            for node in manifest.nodes.values()
            if node.is_refable and not node.is_ephemeral_model
        }
        self.dialect = _DIALECTS.get(self._kind, self._kind)
        self.namespace = _namespace(self._kind, self._credentials.to_dict())

    @contextmanager
    def connected(self) -> Iterator[None]:
        try:
            with self._adapter.connection_named("lineage"):
                yield
        finally:
            tracer_process.dismiss()
            self._adapter.cleanup_connections()

    def trace(self, sql: str) -> Lineage:
        deadline = min(self._deadline, time.monotonic() + _SECONDS_A_MODEL)
        return tracer_process.trace([sql], self.dialect, self, deadline)

    def session(self) -> Session:
        return self._session

    def tables(self, names: Sequence[Name]) -> list[Table]:
        if new := [name for name in names if name not in self._tables]:
            with self._catalog() as catalog:
                found = catalog.tables(new)
            self._tables |= {name: [table for table in found if _is(table.name, name)] for name in new}
        # A view of dbt's has a job that writes it, so the tracer need not look through it.
        known = (table for name in names for table in self._tables[name])
        return [Table(table.name, table.columns) if _key(table.name) in self._built else table for table in known]

    def functions(self, names: Sequence[str]) -> Sequence[str]:
        with self._catalog() as catalog:
            found = catalog.functions(names)
        self._functions.update(found)
        return found

    def known(self) -> tuple[list[Table], list[str]]:
        """The tables and functions that the catalog has told of so far."""
        return list({table.name: table for table in self.tables(list(self._tables))}.values()), sorted(self._functions)

    @cached_property
    def _session(self) -> Session:
        with self._catalog() as catalog:
            return catalog.session()

    @contextmanager
    def _catalog(self) -> Iterator[Catalog]:
        if self._kind != "postgres":
            yield catalogs.Recorded(Session(self._credentials.database or ""), find=self._from_adapter)
            return
        # The adapter spells types otherwise than Airflow's tasks do, and knows no view's definition.
        connection = self._adapter.connections.get_thread_connection().handle
        try:
            pg_catalog.rows(connection, pg_catalog.LIMITS)
            yield catalogs.Postgres(connection)
        finally:
            connection.rollback()

    def _from_adapter(self, names: Sequence[Name]) -> Iterator[Table]:
        exactly = dict.fromkeys(("database", "schema", "identifier"), True)  # the tracer spells names as stored
        for name in (name for name in names if name.schema):
            relation = self._adapter.Relation.create(name.database or None, *name[1:], quote_policy=exactly)
            if columns := self._adapter.get_columns_in_relation(relation):
                yield Table(name, [Column(column.name, column.dtype) for column in columns])


def _key(name: Name) -> Name:
    return Name(*map(str.lower, name))


def _is(stored: Name, asked: Name) -> bool:
    return stored[1:] == asked[1:] and asked.database in ("", stored.database)


def _namespace(kind: str, profile: dict[str, Any]) -> str:
    if kind == "duckdb" and profile["path"] == ":memory:":
        raise AgentError("the database is in memory")
    if kind == "duckdb" and ":" not in profile["path"]:  # as in md:NAME, which is no file
        profile = profile | {"path": os.path.abspath(profile["path"])}
    processor = DbtArtifactProcessor(producer="", job_namespace="")
    processor.extract_adapter_type({"type": kind})
    return database_namespace(processor.extract_namespace(profile))
