"""Traces a compiled node of dbt, and gives its table the columns that a build would."""

from collections.abc import Sequence

from lineage_agent.airflow_lineage.scope import Traced
from lineage_agent.airflow_plan.tables import Source, Tables
from lineage_agent.planning.dbt_project import Compiled, Node
from lineage_agent.tracing.dbt_report import as_new_table
from lineage_agent.tracing.sql.catalogs import Recorded
from lineage_agent.tracing.sql.model import Column, Lineage, Output, Table, Unresolved


def source_of(compiled: Compiled) -> Source:
    catalog = Recorded(compiled.session, compiled.tables, compiled.functions)
    return Source(Traced([], Lineage(), compiled.namespace), compiled.dialect, catalog)


def trace(source: Source, node: Node, tables: Tables) -> Traced:
    if node.fault:
        lineage = Lineage(tables.find(source, node.parents), unresolved=[Unresolved(None, "", node.fault)])
    elif node.kind == "test":
        lineage = _tests(source, node, tables)
    else:
        lineage = _build(source, node, tables)
    return source.naming._replace(texts=list(node.sql), lineage=lineage)


def _tests(source: Source, node: Node, tables: Tables) -> Lineage:
    """They write nothing, so all that matters is which columns they lack."""
    missing = tables.trace(source, list(node.sql)).lineage.missing
    return Lineage(tables.find(source, [node.table]) or [Table(node.table)], missing=missing)


def _build(source: Source, node: Node, tables: Tables) -> Lineage:
    traced = tables.trace(source, list(map(as_new_table, node.sql))).lineage if node.sql else Lineage()
    made = (
        traced.outputs[0] if traced.outputs else Output(Table(node.table, list(map(Column, node.columns))), {}, (), ())
    )
    stored = next(iter(tables.find(source, [node.table])), Table(node.table))
    columns = _columns(node, made.table.columns, stored.columns)
    tables.reshape(source, node.table, columns)

    spelt = {column.name.lower(): column.name for column in columns} | {column.name: column.name for column in columns}
    sources = {
        own: listed for name, listed in made.columns.items() if (own := spelt.get(name, spelt.get(name.lower())))
    }
    # An incremental model looks at its own table to choose its rows. That is no edge.
    flows_from_itself = any(one.table == node.table for listed in sources.values() for one in listed)
    inputs = [table for table in traced.inputs if table.name != node.table or flows_from_itself]
    indirect = [one for one in made.indirect if one.table != node.table]
    unresolved = [
        item._replace(table=node.table) if item.table == made.table.name else item for item in traced.unresolved
    ]
    output = Output(Table(node.table, columns), sources, indirect, made.inputs)
    return Lineage(inputs, [output], unresolved=unresolved, missing=traced.missing)


def _columns(node: Node, selected: Sequence[Column], stored: Sequence[Column]) -> Sequence[Column]:
    if node.existing == "replaced" or not stored:
        return selected
    known = {column.name.lower() for column in stored}
    return [
        *stored,
        *(column for column in selected if node.existing == "extended" and column.name.lower() not in known),
    ]
