"""Traces SELECT, VALUES and set operations."""

import re
from collections.abc import Iterator, Sequence

from sqlglot import exp

from lineage_agent.tracing.sql import flows
from lineage_agent.tracing.sql.flows import Edge, Field, Flow, Rows
from lineage_agent.tracing.sql.parsing import function_name
from lineage_agent.tracing.sql.scopes import Columns, Scope
from lineage_agent.tracing.sql.sources import add_sources
from lineage_agent.tracing.sql.splitting import ROWS_PARAMETER
from lineage_agent.tracing.sql.values import flow_of, star, value

_GROUPINGS = (exp.Rollup, exp.Cube, exp.GroupingSets, exp.Tuple, exp.Paren)


def query(node: exp.Expr, outer: Scope) -> Rows:
    """`outer` has the node's own CTEs already."""
    if isinstance(node, exp.Select):
        return _select(node, outer)
    if isinstance(node, exp.Values):
        return _values(node, outer)
    if isinstance(node, exp.SetOperation):
        rows = _set_operations(node, outer)
    elif isinstance(node, exp.Subquery):
        rows = outer.context.query(node.this, outer)
    else:
        scope = outer.child()
        if isinstance(source := node.this if isinstance(node, exp.Pivot) else node, exp.Table | exp.Subquery):
            add_sources(scope, source, (), outer)
        if source is node and scope.columns.fields:
            return Rows(scope.columns.fields, frozenset(scope.flow))
        return flows.unknown_rows(f"this form of {node.key.upper()} is not traced", frozenset(scope.flow))
    if not (order := node.args.get("order")):
        return rows
    scope = outer.child()
    scope.add(None, rows)
    return Rows(rows.fields, rows.flow | _keys(order.expressions, "SORT", scope.columns, scope))


def from_clause(node: exp.Expr, outer: Scope) -> Scope:
    scope = outer.child()
    if source := node.args.get("from_"):
        views = [exp.Join(this=view.copy()) for view in node.args.get("laterals") or ()]
        add_sources(scope, source.this, [*(node.args.get("joins") or ()), *views], outer)
    return scope


def _select(node: exp.Select, outer: Scope) -> Rows:
    scope, rules, part = from_clause(node, outer), outer.rules, node.args.get
    if part("match") or part("pivots") or part("exclude"):
        return flows.unknown_rows("this form of SELECT is not traced", frozenset(scope.flow))
    scope.windows = {rules.key_of(window.this): window for window in part("windows") or ()}
    fields: list[Field] = []
    aliases = {}
    for item in node.expressions:
        fields += projected(item, scope)
        if isinstance(item, exp.Alias):
            aliases[rules.key_of(item.args["alias"])] = fields[-1]
            if rules.lateral_aliases:
                scope.aliases = aliases
    if part("for_"):
        fields = [Field(None, flows.used_as(flows.AGGREGATION, flows.whole(fields)))]
    if part("kind") == "VALUE" and fields[0].members:
        fields = list(fields[0].members)
    if _gives_no_row(node):
        return Rows([field._replace(flow=flows.NOTHING, members=None) for field in fields])
    output = Columns(rules, fields)
    flow = scope.flow | flow_of([part("where"), part("prewhere"), part("limit"), part("offset")], "FILTER", scope)
    flow |= flow_of([part("connect")], "JOIN", scope)
    scope.aliases = aliases
    flow |= flow_of([part("having"), part("qualify")], "FILTER", scope)
    if group := part("group"):
        flow |= _keys(list(_grouped(group)), "GROUP_BY", output, scope)
        if group.args.get("all"):
            plain = (field for field in fields if all(kind != flows.AGGREGATION for _, _, kind in field.flow))
            flow |= flows.used_as("GROUP_BY", flows.whole(plain))
    if distinct := part("distinct"):
        on = distinct.args.get("on")
        flow |= (
            _keys(list(_grouped(on)), "GROUP_BY", output, scope, True)
            if on
            else flows.used_as("GROUP_BY", flows.whole(fields))
        )
    if order := part("order"):
        flow |= _keys(order.expressions, "SORT", output, scope, True)
    return Rows(fields, frozenset(flow))


def _gives_no_row(node: exp.Select) -> bool:
    """WHERE 1 = 0 and LIMIT 0 are how people copy a table's shape."""
    if (
        (limit := node.args.get("limit"))
        and limit.expression
        and limit.expression.is_int
        and limit.expression.name == "0"
    ):
        return True
    condition = where.this.unnest() if (where := node.args.get("where")) else exp.Null()
    for part in condition.flatten() if isinstance(condition, exp.And) else [condition]:
        if isinstance(part, exp.Boolean) and not part.this:
            return True
        numbers = isinstance(part, exp.EQ | exp.NEQ) and part.this.is_int and part.expression.is_int
        if numbers and (part.this.to_py() == part.expression.to_py()) == isinstance(part, exp.NEQ):
            return True
    return False


def projected(item: exp.Expr, scope: Scope) -> list[Field]:
    """The columns that one item of a select list gives."""
    bare = item.unalias()
    while isinstance(bare, exp.Paren):
        bare = bare.this
    if isinstance(bare, exp.Star | exp.Column | exp.Dot) and bare.is_star:
        return star(bare, scope)
    found = value(item, scope)
    if scope.rules.name == "duckdb":
        if (item.find(exp.Columns) and not isinstance(bare, exp.Subquery)) or (
            isinstance(bare, exp.Binary) and bare.this.is_star
        ):
            return list(flows.unknown_rows("columns are named by a pattern").fields)
        if function_name(bare) in ("unnest", "unlist") and bare.expressions:
            spread = value(bare.expressions[0], scope)
            if len(bare.expressions) > 1 or spread.members or re.fullmatch(r"STRUCT.*\)", spread.type or ""):
                return list(flows.unknown_rows("unnest makes columns of a struct's members").fields)
    if isinstance(item, exp.Aliases):
        return [found._replace(name=scope.rules.spell(name)) for name in item.expressions]
    return [found]


def _grouped(node: exp.Expr) -> Iterator[exp.Expr]:
    for child in node.iter_expressions():
        yield from _grouped(child) if isinstance(child, _GROUPINGS) else [child]


def _keys(keys: Sequence[exp.Expr], kind: str, output: Columns, scope: Scope, output_first: bool = False) -> Flow:
    """Of GROUP BY or ORDER BY, which may name a result's column or give its number."""
    found: set[Edge] = set()
    for item in keys:
        key = item.this if isinstance(item, exp.Ordered) else item
        fields: Sequence[Field] = []
        if (
            isinstance(key, exp.Literal)
            and key.is_int
            and 0 < int(key.name) <= len(output.fields) + 1000 * len(output.gaps)
        ):
            number = int(key.name)
            fields = flows.by_position(output.fields, number)[-1:] if output.gaps else [output.fields[number - 1]]
        elif isinstance(key, exp.Var) and key.name.upper() == "ALL":
            fields = output.fields
        elif isinstance(key, exp.Column) and not key.table and isinstance(key.this, exp.Identifier):
            name = scope.rules.spell(key.this)
            if output_first or scope.rules.name == "bigquery" or not (scope.columns.known(name) or scope.columns.gaps):
                fields = output.all_called(name)
        found |= flows.used_as(kind, flows.whole(fields)) if fields else flow_of([key], kind, scope)
    return frozenset(found)


def _values(node: exp.Values, scope: Scope) -> Rows:
    rows = []
    for row in node.expressions:
        cells = row.expressions if isinstance(row, exp.Tuple) else [row]
        if len(cells) == 1 and function_name(cells[0]) == "row" and scope.rules.name == "mysql":
            cells = cells[0].expressions
        if cells and isinstance(cells[0], exp.Placeholder) and cells[0].name == ROWS_PARAMETER:
            return Rows([Field(None, flows.NOTHING, gap=True)])
        rows.append(Rows([value(cell, scope) for cell in cells]))
    pattern, first = {"duckdb": ("col{}", 0), "snowflake": ("COLUMN{}", 1)}.get(scope.rules.name, ("column{}", 1))
    fields = combined(rows).fields
    return Rows([field._replace(name=pattern.format(number)) for number, field in enumerate(fields, first)])


def _set_operations(node: exp.SetOperation, scope: Scope) -> Rows:
    """A chain of them is a tree as deep as the chain is long. In it, sqlglot does not let INTERSECT bind first."""
    chain = [node]
    while isinstance(left := chain[-1].this, exp.SetOperation) and not (
        left.args.get("with_") or left.args.get("order")
    ):
        chain.append(left)
    sides = [scope.context.query(chain[-1].this, scope)]
    filters: set[Edge] = set()
    compared, subtracting = 0, False
    for operation in reversed(chain):
        rows = scope.context.query(operation.expression, scope)
        subtracting = isinstance(operation, exp.Except) or (subtracting and isinstance(operation, exp.Intersect))
        if subtracting:
            filters |= flows.used_as("FILTER", flows.whole(rows.fields)) | rows.flow
        elif operation.args.get("by_name"):
            sides, compared = [_by_name(combined(sides), rows, operation, scope)], 0
        else:
            sides.append(rows)
        if operation.args.get("distinct") or not isinstance(operation, exp.Union):
            kind = "GROUP_BY" if isinstance(operation, exp.Union) else "FILTER"
            filters |= flows.used_as(kind, flows.union(flows.whole(side.fields) for side in sides[compared:]))
            compared = len(sides)
    rows = combined(sides)
    return Rows(rows.fields, rows.flow | filters)


def combined(sides: Sequence[Rows]) -> Rows:
    """By position, with the first one's names."""
    first = sides[0].fields
    flow = flows.union(side.flow for side in sides)
    widths = {len(side.fields) for side in sides if not flows.has_gap(side.fields)}
    if len(widths) > 1:
        return flows.unknown_rows("the sides of a set operation differ in their number of columns", flow)
    width = next((index for index, field in enumerate(first) if field.gap), len(first))
    columns = zip(*(flows.by_position(side.fields, width) for side in sides), strict=False)
    fields = [_merged(column) for column in columns]
    if width < len(first):
        fields.append(flows.by_position(first[width:], 1)[0]._replace(gap=True))
        if len(sides) > 1 and not fields[-1].flow:
            fields[-1] = flows.unknown_rows("a * stands for columns that are not known").fields[0]
    return Rows(fields, flow)


def _merged(column: Sequence[Field]) -> Field:
    kinds = {field.type for field in column}
    flow = flows.union(field.flow for field in column)
    members = None
    if (shaped := [field for field in column if field.flow]) and all(field.members for field in shaped):
        names = {tuple(item.name for item in field.members or ()) for field in shaped}
        members = combined([Rows(field.members or ()) for field in shaped]).fields if len(names) == 1 else None
    return Field(column[0].name, flow, kinds.pop() if len(kinds) == 1 else None, members)


def _by_name(left: Rows, right: Rows, operation: exp.Expr, scope: Scope) -> Rows:
    fields = [*left.fields, *right.fields]
    if (
        any(field.name is None for field in fields)
        or operation.args.get("on")
        or operation.text("kind") == "INNER"
        or operation.text("side") == "LEFT"
    ):
        return flows.unknown_rows("a union by name has columns that are not known", left.flow | right.flow)
    named: dict[str, list[Field]] = {}
    for field in fields:
        named.setdefault(scope.rules.key(field.name or ""), []).append(field)
    return Rows([_merged(column) for column in named.values()], left.flow | right.flow)
