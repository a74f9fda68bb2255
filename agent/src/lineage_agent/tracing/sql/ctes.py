"""Traces WITH."""

from contextlib import suppress
from graphlib import CycleError, TopologicalSorter

from sqlglot import exp

from lineage_agent.tracing.sql import flows
from lineage_agent.tracing.sql.flows import Rows
from lineage_agent.tracing.sql.queries import combined
from lineage_agent.tracing.sql.scopes import Scope
from lineage_agent.tracing.sql.sources import alias_of


def with_ctes(node: exp.Expr, outer: Scope) -> Scope:
    if not (clause := node.args.get("with_")):
        return outer
    scope, rules = outer.child(), outer.rules
    ctes = {rules.key_of(cte.args["alias"].this): cte for cte in clause.expressions}
    order = list(ctes)
    if recursive := clause.args.get("recursive"):
        # Each may then read any other, also a later one.
        scope.ctes = {key: flows.unknown_rows(f"{key} is defined in a circle") for key in ctes}
        needs = {key: sorted(name for name in _read(cte, scope) - {key} if name in ctes) for key, cte in ctes.items()}
        with suppress(CycleError):
            order = list(TopologicalSorter(needs).static_order())
    for key in order:
        cte = ctes[key]
        body, names = cte.this.unnest(), alias_of(cte, scope)[1]
        may_repeat = (recursive or rules.implicit_recursion) and isinstance(body, exp.Union)
        repeats = may_repeat and key in _read(body.expression, scope)
        rows, previous = scope.context.query(_anchor(body) if repeats else cte.this, scope), None
        # Each round lets values move one column further, until nothing new arrives.
        while rows != previous:
            scope.ctes[key], previous = Rows(flows.renamed(rows.fields, names), rows.flow), rows
            if repeats:
                rows = combined([previous, scope.context.query(body, scope)])
    return scope


def _read(node: exp.Expr, scope: Scope) -> set[str]:
    tables = (table for table in node.find_all(exp.Table) if isinstance(table.this, exp.Identifier) and not table.db)
    return {scope.rules.key_of(table.this) for table in tables}


def _anchor(body: exp.Expr) -> exp.Expr:
    while isinstance(body, exp.SetOperation) and not body.args.get("with_"):
        body = body.this
    return body.this if isinstance(body, exp.SetOperation) else body
