"""Traces UPDATE and DELETE."""

from collections.abc import Sequence

from sqlglot import exp

from lineage_agent.tracing.sql import flows
from lineage_agent.tracing.sql.flows import READ, Flow, Rows
from lineage_agent.tracing.sql.scopes import Columns, Scope
from lineage_agent.tracing.sql.sources import add_sources
from lineage_agent.tracing.sql.targets import (
    Write,
    Writer,
    after_update,
    assigned,
    own_rows,
    returning,
    target_alias,
)
from lineage_agent.tracing.sql.values import flow_of


def _joined_tables(node: exp.Expr) -> list[exp.Expr]:
    return [node, *(table for join in node.args.get("joins") or () for table in _joined_tables(join.this))]


def _choice(node: exp.Expr, scope: Scope) -> Flow:
    filters = flow_of([node.args.get("where"), node.args.get("limit")], "FILTER", scope)
    return filters | flow_of([node.args.get("order")], "SORT", scope) | scope.flow


def update_or_delete(node: exp.Expr, outer: Scope, writer: Writer) -> Rows:
    """UPDATE or DELETE."""
    part = node.args.get
    others = [node.args["from_"].this] if part("from_") else list(part("using") or ())
    table = node.this or node.args["tables"][0]
    if outer.rules.name in ("mysql", "tsql"):
        joined = [item for source in others or [table] for item in _joined_tables(source)]
        named = part("tables") or ([table] if others else [])
        chosen = [_listed(name, joined, outer) for name in named]
        if all(chosen) and (len(joined) > 1 or chosen):
            return _change_joined(node, others or [table], [item for item in chosen if item] or joined, outer, writer)
    target, scope = writer.target(table), outer.child()
    alias = target_alias(table, target, outer)
    scope.add(alias, own_rows(target), target.name)
    for source in others:
        add_sources(scope, source, (), outer)
    flow, updated = _choice(node, scope), assigned(node.expressions, scope)
    whole = not (others or part("where") or part("limit"))
    writer.writes.append(Write(target, "update" if isinstance(node, exp.Update) else "delete", updated, flow, whole))
    if not part("returning"):
        return Rows([])
    own, returned = target.rows(), outer.child()
    returned.add(alias, Rows(after_update(own.fields, updated, outer).fields, flow | own.flow), target.name)
    for source in others:
        add_sources(returned, source, (), outer)
    return returning(node, returned, own.fields)


def _listed(name: exp.Expr, joined: Sequence[exp.Expr], scope: Scope) -> exp.Expr | None:
    key, tables = scope.rules.key, [item for item in joined if isinstance(item, exp.Table)]
    by_alias = [item for item in tables if key(item.alias) == key(name.name)]
    written = scope.rules.table_name(name)
    by_name = [
        item
        for item in tables
        if written and (own := scope.rules.table_name(item)) and key(own.table) == key(written.table)
        if not (own.schema and written.schema) or key(own.schema) == key(written.schema)
    ]
    return next(iter(by_alias or by_name), None)


def _change_joined(
    node: exp.Expr, sources: Sequence[exp.Expr], tables: Sequence[exp.Expr], outer: Scope, writer: Writer
) -> Rows:
    """T-SQL and MySQL list the targets among the joined tables. Of `tables`, an UPDATE changes those that it sets."""
    scope, rules = outer.child(), outer.rules
    for source in sources:
        add_sources(scope, source, (), outer)
    flow, left = _choice(node, scope), list(node.expressions)
    for table in (item for item in tables if isinstance(item, exp.Table)):
        target = writer.target(table)
        alias, own = rules.key(target_alias(table, target, scope)), Columns(rules, target.rows().fields)
        ours = [
            item
            for item in left
            if len(tables) == 1
            or (rules.key(item.this.table) == alias if item.this.table else own.known(item.this.name))
        ]
        left = [item for item in left if all(item is not taken for taken in ours)]
        if ours or isinstance(node, exp.Delete):
            chosen = flow - {(target.label or target.name, "", READ)}
            writer.writes.append(Write(target, "update" if ours else "delete", assigned(ours, scope), chosen))
    return flows.unknown_rows("it is not known which table an UPDATE sets") if left else returning(node, scope)
