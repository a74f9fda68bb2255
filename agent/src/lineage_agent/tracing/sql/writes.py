"""Traces the statements that write: INSERT and MERGE here, and the others in `updates`."""

from sqlglot import exp

from lineage_agent.tracing.sql import flows
from lineage_agent.tracing.sql.flows import NOTHING, READ, Field, Rows
from lineage_agent.tracing.sql.queries import from_clause, projected
from lineage_agent.tracing.sql.relations import Relation
from lineage_agent.tracing.sql.scopes import Columns, Scope
from lineage_agent.tracing.sql.sources import add_sources, alias_of
from lineage_agent.tracing.sql.targets import (
    Write,
    Writer,
    after_update,
    assigned,
    column_name,
    inserted,
    own_rows,
    returning,
    target_alias,
)
from lineage_agent.tracing.sql.updates import update_or_delete
from lineage_agent.tracing.sql.values import flow_of


def trace_write(node: exp.Expr, outer: Scope, writer: Writer) -> Rows:
    """Gives the rows of RETURNING."""
    if isinstance(node, exp.Insert):
        source = node.expression or node.args.get("source")
        return _insert(node, outer.context.query(source, outer) if source else Rows([]), outer, writer)
    if isinstance(node, exp.MultitableInserts):
        return _insert_all(node, outer, writer)
    return (_merge if isinstance(node, exp.Merge) else update_or_delete)(node, outer, writer)


def _insert(node: exp.Expr, rows: Rows, outer: Scope, writer: Writer) -> Rows:
    table = node.this.this if isinstance(node.this, exp.Schema) else node.this
    listed = node.this.expressions if isinstance(node.this, exp.Schema) else []
    target = writer.target(table)
    names = [column_name(column, outer) for column in listed] or alias_of(table, outer)[1]
    partition = table.args.get("partition") or node.args.get("partition")
    if partition and not names and outer.rules.name not in ("mysql", "oracle"):
        fields = [Field(None, flows.unknown("PARTITION may change the order of the columns"))]
    else:
        fields = inserted(target, names, rows, bool(node.args.get("by_name")))
    overwrite = bool(node.args.get("overwrite")) and not partition
    writer.writes.append(Write(target, "insert", fields, rows.flow, overwrite))
    given, own = Columns(outer.rules, fields), own_rows(target).fields
    new = [given.known(item.name) or Field(item.name, NOTHING) if item.name else item for item in own]
    if target.columns is None:
        new = [*flows.unknown_rows("the target's columns are not known").fields, *fields]
    alias = target_alias(table, target, outer)
    if (conflict := node.args.get("conflict")) is not None:
        source = node.expression
        scope = (
            from_clause(source, outer) if isinstance(source, exp.Select) and conflict.args.get("duplicate") else outer
        ).child()
        scope.add(alias, Rows(own), target.name)
        scope.qualify("EXCLUDED" if outer.rules.name == "oracle" else "excluded", new)
        if isinstance(source, exp.Values) and (row := alias_of(source, outer)[0]):
            scope.qualify(row, new)
        keys = conflict.args.get("conflict_keys") or []
        incoming = outer.child()
        incoming.add(alias, Rows(new))
        flow = (
            flow_of(keys, "JOIN", scope)
            | flow_of(keys, "JOIN", incoming)
            | flow_of([conflict.args.get("where")], "FILTER", scope)
        )
        updated = assigned(conflict.expressions, scope)
        writer.writes.append(Write(target, "update", updated, flow))
        if updated:
            after = after_update(own, updated, outer)
            new = [item._replace(flow=item.flow | after.get(item.name).flow) if item.name else item for item in new]
    scope = outer.child()
    scope.add(alias, Rows(new, rows.flow))
    return returning(node, scope)


def _insert_all(node: exp.MultitableInserts, outer: Scope, writer: Writer) -> Rows:
    rows = outer.context.query(node.args["source"], outer)
    scope = outer.child()
    scope.add(None, rows)
    flow = rows.flow | flow_of([branch.expression for branch in node.expressions], "FILTER", scope)
    for branch in node.expressions:
        values = branch.this.expression
        _insert(branch.this, Rows((outer.context.query(values, scope) if values else rows).fields, flow), outer, writer)
    return Rows([])


def _merge(node: exp.Expr, outer: Scope, writer: Writer) -> Rows:
    target = writer.target(node.this)
    ours, theirs, both = outer.child(), outer.child(), outer.child()
    ours.add(target_alias(node.this, target, outer), own_rows(target), target.name)
    add_sources(theirs, node.args["using"], (), outer)
    both.absorb(ours)
    both.absorb(theirs)
    flow = frozenset(both.flow) | flow_of([node.args.get("on")], "JOIN", both)
    keys = node.args.get("using_cond") or []
    flow |= flow_of([exp.Column(this=key.copy()) for key in keys], "JOIN", ours) | flow_of(
        [exp.Column(this=key.copy()) for key in keys], "JOIN", theirs
    )
    source = Rows(theirs.columns.fields)
    for when in node.args["whens"].expressions:
        scope = both if when.args.get("matched") else ours if when.args.get("source") else theirs
        action = when.args["then"]
        chosen = flow | flow_of([when.args.get("condition"), action.args.get("where")], "FILTER", scope)
        if isinstance(action, exp.Insert):
            writer.writes.append(Write(target, "insert", _merge_insert(action, target, source, scope), chosen))
        elif isinstance(action, exp.Update):
            assignments = action.args.get("expressions") or []
            assignments = assignments if isinstance(assignments, list) else [assignments]
            if not assignments or assignments[0].is_star:
                fields = inserted(target, (), source, by_name=bool(assignments) and outer.rules.name != "duckdb")
            else:
                fields = assigned(assignments, scope)
            writer.writes.append(Write(target, "update", fields, chosen))
        else:
            writer.writes.append(Write(target, "update", [], chosen))
    if node.args.get("returning"):
        return flows.unknown_rows(
            "what MERGE returns is not traced", frozenset(edge for edge in flow if edge[2] == READ)
        )
    return Rows([])


def _merge_insert(action: exp.Insert, target: Relation, source: Rows, scope: Scope) -> list[Field]:
    listed = action.this.expressions if isinstance(action.this, exp.Tuple) else []
    if action.expression:
        cells = [
            item for cell in action.expression.expressions or [action.expression] for item in projected(cell, scope)
        ]
        return inserted(target, [column_name(column, scope) for column in listed], Rows(cells))
    first = listed[0].output_name.upper() if listed else ""
    if first == "DEFAULT":
        return []
    starred = isinstance(action.this, exp.Star) and scope.rules.name != "duckdb"
    return inserted(target, (), source, by_name=first == "NAME" or starred)
