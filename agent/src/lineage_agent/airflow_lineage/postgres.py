"""The facets that PostgresExtractor adds. An Airflow that still runs the previous agent imports it by this name."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from airflow.providers.common.compat.lineage.hook import get_hook_lineage_collector
from airflow.providers.openlineage.extractors import OperatorLineage
from airflow.providers.openlineage.sqlparser import SQLParser
from openlineage.client.event_v2 import Dataset, OutputDataset
from openlineage.client.facet_v2 import datasource_dataset, lifecycle_state_change_dataset, schema_dataset

from lineage_agent.tracing import facets, pg_catalog, statements
from lineage_agent.tracing.facets import PRODUCER
from lineage_agent.tracing.statements import Change, Statement


def enriched(found: OperatorLineage, operator: Any, task_instance: Any, succeeded: bool) -> OperatorLineage:
    """`task_instance` is None at the start. Only a task that succeeded has changed its tables."""
    hook = operator.get_db_hook()
    server = hook.get_openlineage_database_info(hook.get_connection(getattr(hook, hook.conn_name_attr)))
    namespace, prefix = SQLParser.create_namespace(server), f"{server.database}." if server.database else ""
    inputs, outputs = ({d.name: dict(d.facets or {}) for d in side} for side in (found.inputs, found.outputs))

    with pg_catalog.connected(hook) as connection:
        parser = SQLParser("postgres", pg_catalog.rows(connection, "SELECT current_schema()")[0][0])
        parsed, misnamed = _parsed(parser, operator.sql, prefix)
        read, written = [name for s in parsed for name in s.inputs], [name for s in parsed for name in s.outputs]
        columns = pg_catalog.fields(connection, {n.removeprefix(prefix) for n in (*inputs, *outputs, *read, *written)})

    outputs = {name: own for name, own in outputs.items() if name not in misnamed or "schema" in own}
    # The provider leaves out what information_schema lacks: materialized views, and tables that no longer exist.
    for side, names in ((inputs, read), (outputs, written)):
        side |= {name: {} for name in names if name not in side and name.removeprefix(prefix) in columns}
    for name, change in statements.changes(parsed if succeeded else ()).items():
        outputs.setdefault(name, {})["lifecycleStateChange"] = _lifecycle(change, namespace)

    for name, own in (*inputs.items(), *outputs.items()):
        own["dataSource"] = datasource_dataset.DatasourceDatasetFacet(namespace, namespace, producer=PRODUCER)
        if fields := columns.get(name.removeprefix(prefix)):
            listed = [schema_dataset.SchemaDatasetFacetFields(*field) for field in fields]
            own["schema"] = schema_dataset.SchemaDatasetFacet(listed, producer=PRODUCER)

    rows = statements.row_counts(_counted(operator, hook)) if succeeded else {}
    statistics = facets.of_output(rows, len(outputs))
    return OperatorLineage(
        inputs=[Dataset(namespace, name, facets=own) for name, own in inputs.items()],
        outputs=[OutputDataset(namespace, name, statistics, facets=own) for name, own in outputs.items()],
        job_facets=found.job_facets | facets.of_job(operator),
        run_facets=found.run_facets | (facets.of_run(task_instance, rows) if task_instance else {}),
    )


def _parsed(parser: SQLParser, sql: str | list[str], prefix: str) -> tuple[list[Statement], set[str]]:
    """The statements with their tables' true names, and the outputs that the parser names otherwise."""
    found, misnamed = [], set()
    for text in parser.split_sql_string(sql):
        if not (result := parser.parse([text])):
            continue
        inputs, outputs = ([prefix + _name(t, t) for t in side] for side in (result.in_tables, result.out_tables))
        statement = Statement(text, inputs, outputs)
        if statements.verb(text) == "rename" and inputs and outputs:
            # The parser puts the new name in the default schema, but a table keeps its own.
            statement = replace(statement, outputs=[prefix + _name(result.in_tables[0], result.out_tables[0])])
        misnamed |= {f"{prefix}{table.schema}.{table.name}" for table in result.out_tables} - set(statement.outputs)
        found.append(statement)
    return found, misnamed


def _name(schema_of: Any, table: Any) -> str:
    schema = schema_of.schema or ""
    quoted_schema, quoted_table = getattr(schema_of.quote_style, "schema", ""), getattr(table.quote_style, "name", "")
    return f"{schema if quoted_schema else schema.lower()}.{table.name if quoted_table else table.name.lower()}"


def _lifecycle(change: Change, namespace: str) -> Any:
    module = lifecycle_state_change_dataset
    previous = module.PreviousIdentifier(change.previous, namespace) if change.previous else None
    return module.LifecycleStateChangeDatasetFacet(
        module.LifecycleStateChange(change.kind), previous, producer=PRODUCER
    )


def _counted(operator: Any, hook: Any) -> Iterator[tuple[str, int]]:
    """The hook records each count. Of several statements in one string, it has only one's."""
    own = SQLParser.split_sql_string(operator.sql)
    for extra in get_hook_lineage_collector().collected_assets.extra:
        if extra.key == "sql_job" and extra.context is hook and "row_count" in extra.value:
            parts = SQLParser.split_sql_string(extra.value["sql"])
            if len(parts) == 1 and parts[0] in own:
                yield parts[0], extra.value["row_count"] * extra.count
