"""Traces the SQL of operators, in place of the provider's parser.

SQL is traced once, at the task's end. A START names no outputs, so it is not worth a connection and a second tracing.
"""

import sys
from collections.abc import Callable
from contextlib import closing
from typing import Any

from airflow.providers.openlineage.extractors import OperatorLineage
from airflow.providers.openlineage.sqlparser import SQLParser

from lineage_agent.airflow_lineage import databases, scope, sql_datasets, tracer_process
from lineage_agent.airflow_lineage.patching import wrap
from lineage_agent.airflow_lineage.scope import Traced
from lineage_agent.tracing.sql import catalogs
from lineage_agent.tracing.sql.model import Column, Name, Session, Table

_COMMON = "airflow.providers.common.sql.operators.sql"
_METHOD = "get_openlineage_facets_on_start"

_wrapped: set[type] = set()


def prepare(task: Any) -> None:
    if SQLParser not in _wrapped:
        _wrapped.add(SQLParser)
        wrap(SQLParser, "parse", _parse)
    for owner in traced_classes(task):
        if owner not in _wrapped:
            _wrapped.add(owner)
            wrap(owner, _METHOD, _from_operator)
        tracer_process.prepare()


def traced_classes(task: Any) -> list[type]:
    """Those of the task's classes whose lineage is that of their `sql`."""
    return [owner for owner in type(task).__mro__ if owner.__module__ == _COMMON and _METHOD in vars(owner)]


def from_parser(
    parser: Any,
    sql: Any,
    hook: Any,
    database_info: Any,
    database: str | None = None,
    sqlalchemy_engine: Any = None,
    use_connection: bool = True,
    **_newer: Any,
) -> Any:
    """Stands for `SQLParser.generate_openlineage_metadata_from_sql`."""

    def connect() -> databases.Database:
        found = databases.described(hook, parser.dialect, database_info, database)
        found.default_schema, found.may_connect = lambda: parser.default_schema, use_connection
        return found

    return _lineage(texts_of(sql), connect)


def retrace(found: Any, dialect: str, sql: Any) -> None:
    """For a provider's operator that asks the parser for columns itself, as BigQuery's does.

    Its tables come from the database's own record of the job, so they and their schemas serve as the catalog.
    """
    outputs = [output for output in found.outputs if (output.facets or {}).pop("columnLineage", None)]
    if not outputs:
        return
    namespace, texts, within = outputs[0].namespace, texts_of(sql), scope.current()
    tables = {d.name: _table(d) for d in (*found.inputs, *found.outputs) if d.namespace == namespace}
    target = tables[outputs[0].name].name
    catalog = catalogs.Recorded(Session(target.database, [target.schema]), tables.values())
    lineage = tracer_process.trace(texts, dialect, catalog, within.deadline)
    if len(outputs) == 1 and [statement.action for statement in lineage.statements] == ["select"]:
        # The job's settings name the table that takes the result.
        mark = "`" if dialect in ("bigquery", "databricks", "hive", "mysql") else '"'
        into = ".".join(f"{mark}{part}{mark}" for part in target if part)
        lineage = tracer_process.trace([f"CREATE TABLE {into} AS {texts[0]}"], dialect, catalog, within.deadline)
    traced = Traced(texts, lineage, namespace, target.database, target.database)
    within.unresolved += sql_datasets.unresolved(traced)
    by_name = {traced.name(output.table.name): output for output in lineage.outputs}
    for output in outputs:
        own = by_name.get(output.name)
        if own and all(traced.name(name) in tables for name in own.inputs):
            output.facets |= sql_datasets.column_facet(traced, own)
        else:
            within.miss("the SQL does not name the same tables as the operator", output.name)


def _from_operator(original: Callable[..., Any], operator: Any) -> Any:
    """The operator's own method would connect once more, and gives up on DuckDB."""
    texts = texts_of(getattr(operator, "sql", None))
    if not texts:
        return original(operator)
    return _lineage(texts, lambda: databases.of_hook(operator.get_db_hook(), operator.database))


def _lineage(texts: list[str], connect: Callable[[], databases.Database | None]) -> Any:
    within = scope.current()
    # What a skipped task did run is reported with the SQL of its hooks.
    if not (within.starting or within.skipped):
        try:
            if database := connect():
                with closing(database):
                    traced = database.trace(texts)
                within.traced.append(traced)
                return sql_datasets.lineage(traced)
            within.miss("the connection's hook does not say what its datasets are called")
        except Exception as error:
            within.miss(f"the database could not be asked: {type(error).__name__}: {error}")
    return OperatorLineage(job_facets=sql_datasets.sql_facet(texts))


def _parse(original: Callable[..., Any], parser: Any, sql: Any) -> Any:
    # What a user's own extractor makes of the parser's answer is left as it is.
    if sys._getframe(2).f_globals.get("__name__", "").startswith("airflow.providers."):
        scope.current().parsed.append((parser.dialect or "generic", sql))
    return original(parser, sql)


def texts_of(sql: Any) -> list[str]:
    given = sql if isinstance(sql, list | tuple) else [sql]
    return [text for text in given if text.strip()] if all(isinstance(text, str) for text in given) else []


def _table(dataset: Any) -> Table:
    fields = getattr((dataset.facets or {}).get("schema"), "fields", None) or ()
    return Table(Name(*["", "", *dataset.name.rsplit(".", 2)][-3:]), [Column(f.name, f.type) for f in fields])
