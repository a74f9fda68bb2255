"""Traces expressions."""

import re
from collections.abc import Iterator, Sequence

from sqlglot import exp

from lineage_agent.tracing.sql import flows, structs
from lineage_agent.tracing.sql.default_names import default_name
from lineage_agent.tracing.sql.flows import AGGREGATION, TRANSFORMATION, Edge, Field, Flow
from lineage_agent.tracing.sql.model import DIRECT
from lineage_agent.tracing.sql.parsing import function_name
from lineage_agent.tracing.sql.scopes import Scope, member

QUERIES = (exp.Select, exp.SetOperation, exp.Subquery, exp.Values)
_CONSTANTS = (exp.Literal, exp.Null, exp.Boolean, exp.Placeholder, exp.Parameter, exp.DataType, exp.Var)
# sqlglot counts these as aggregates, but each gives one row's value or place.
_OF_ONE_ROW = (exp.Lag, exp.Lead, exp.FirstValue, exp.LastValue, exp.NthValue)
_AGGREGATES = {
    name.lower()
    for kind in exp.ALL_FUNCTIONS
    if issubclass(kind, exp.AggFunc) and kind not in _OF_ONE_ROW
    for name in kind.sql_names()
} | {
    *(
        "every",
        "bool_and",
        "bool_or",
        "bit_and",
        "bit_or",
        "bit_xor",
        "string_agg",
        "listagg",
        "xmlagg",
        "list",
        "mean",
    ),
    *("json_agg", "jsonb_agg", "json_object_agg", "jsonb_object_agg", "range_agg", "product", "histogram", "var_samp"),
}
_POSTGRES_RESERVED = ("default", "user", "current_role", "current_schema", "current_catalog", "system_user")
_JOINS_IN_ORDER = (exp.GroupConcat, exp.ArrayAgg)
_TAKE_LAMBDAS = re.compile(r"((list|array)_)?(transform|apply|filter|reduce)|columns")

_Pending = tuple[exp.Expr, str, Scope]


def value(node: exp.Expr, scope: Scope) -> Field:
    """The name is the one that the column gets without an alias, if that is known."""
    rules = scope.rules
    if isinstance(node, exp.Alias):
        return value(node.this, scope)._replace(name=rules.spell(node.args["alias"]))
    if isinstance(node, exp.Paren):
        return value(node.this, scope)
    if isinstance(node, exp.Column):
        return _column(node, scope)
    if isinstance(node, exp.Dot) and isinstance(node.expression, exp.Identifier):
        return member(value(node.this, scope), rules.spell(node.expression), rules)
    if (key := structs.key_taken(node)) is not None:
        whole = value(node.this, scope)
        if not any(item.name and rules.key(item.name) == rules.key(key) for item in whole.members or ()):
            # A reason for `unresolved` would quote the key.
            whole = whole._replace(members=None)
        part = member(whole, key, rules)
        return Field(default_name(node, rules), flows.used_as(TRANSFORMATION, part.flow), None, part.members)
    if isinstance(node, QUERIES):
        return _subquery(node, scope)
    if built := structs.built(node):
        members = [part for name, item in built for part in _member(name, item, scope)]
        return Field(default_name(node, rules), flows.used_as(TRANSFORMATION, flows.whole(members)), None, members)
    kind = None
    if isinstance(node, exp.Cast) and rules.is_postgres and not node.to.is_type("user-defined"):
        kind = rules.type_name(node.to.sql("postgres"))
    inner = structs.holder(node)
    held = value(inner, scope).members if inner else None
    return Field(default_name(node, rules), flow_of([node], TRANSFORMATION, scope), kind, held)


def _member(name: str | None, node: exp.Expr, scope: Scope) -> list[Field]:
    if isinstance(node, exp.Star | exp.Column) and node.is_star and not name:
        return star(node, scope)
    found = value(node, scope)
    # Only BigQuery names a member after its column. Elsewhere a cast may give it another's name.
    return [found._replace(name=name or (found.name if scope.rules.name == "bigquery" else None))]


def _column(node: exp.Column, scope: Scope) -> Field:
    if isinstance(node.this, exp.Star):
        fields = star(node, scope)
        return Field(None, flows.used_as(TRANSFORMATION, flows.whole(fields)), members=fields)
    if not isinstance(node.this, exp.Identifier):
        return Field(None, flows.unknown("a column is named by its number or by a parameter"))
    reserved = _POSTGRES_RESERVED if scope.rules.like_postgres else ("default",)
    if not (node.table or node.this.quoted) and node.name.lower() in reserved:
        return Field(node.name.lower(), flows.NOTHING)
    return scope.resolve([scope.rules.spell(part) for part in node.parts])


def _may_be_attribute(node: exp.Expr, scope: Scope) -> bool:
    """In PostgreSQL, a(t) is t.a unless there is such a function."""
    if not (scope.rules.is_postgres and isinstance(node, exp.Anonymous) and len(node.expressions) == 1):
        return False
    row = node.expressions[0]
    members = _column(row, scope).members if isinstance(row, exp.Column) else None
    return any(item.name == function_name(node) for item in members or ())


def _subquery(node: exp.Expr, scope: Scope) -> Field:
    rows = scope.context.query(node, scope)
    if len(rows.fields) == 1 and not rows.fields[0].gap and node.unnest().args.get("kind") != "STRUCT":
        return rows.fields[0]._replace(flow=rows.fields[0].flow | rows.flow)
    return Field(None, flows.whole(rows.fields) | rows.flow, members=rows.fields)


def flow_of(nodes: Sequence[exp.Expr | None], kind: str, scope: Scope) -> Flow:
    """It does not recurse, as a chain of ANDs is a tree as deep as the chain is long."""
    found: set[Edge] = set()
    pending: list[_Pending] = [(node, kind, scope) for node in nodes if node]
    while pending:
        node, kind, scope = pending.pop()
        if isinstance(node, _CONSTANTS):
            if isinstance(node, exp.Parameter) and node.name.isdigit() and scope.rules.name == "snowflake":
                found |= flows.unknown("a column is named by its number", kind)
            continue
        scope.context.deadline.check()
        if isinstance(node, (exp.Column, *QUERIES)) or _is_member(node):
            found |= flows.used_as(kind, value(node, scope).flow)
        elif isinstance(node, exp.Exists) and isinstance(node.this, QUERIES):
            found |= scope.context.query(node.this, scope).flow
        elif isinstance(node, exp.Columns | exp.PositionalColumn):
            found |= flows.unknown("columns are named by a pattern or a number", kind)
        elif isinstance(node, exp.Star):
            found |= flows.used_as(kind, flows.whole(star(node, scope)))
        elif _may_be_attribute(node, scope):
            found |= flows.unknown(f"{function_name(node)} may be a function or a column", kind)
        elif function_name(node) == "values" and node.expressions:
            found |= flows.used_as(kind, scope.resolve(["excluded", node.expressions[0].name]).flow)
        else:
            pending += _operands(node, kind, scope)
    return frozenset(found)


def _is_member(node: exp.Expr) -> bool:
    if structs.key_taken(node) is not None:
        return True
    return isinstance(node, exp.Dot) and isinstance(node.expression, exp.Identifier) and not _is_variable(node)


def _is_variable(node: exp.Expr) -> bool:
    """A lambda's. sqlglot makes those bare identifiers, and what they range over is an argument beside the lambda."""
    while isinstance(node, exp.Dot):
        node = node.this
    return isinstance(node, exp.Identifier)


def _operands(node: exp.Expr, kind: str, scope: Scope) -> Iterator[_Pending]:
    def only(use: str) -> str:
        return use if kind in DIRECT else kind

    name = function_name(node) if isinstance(node, exp.Func) else ""
    children = list(node.iter_expressions())
    if isinstance(node, exp.Window):
        yield node.this, kind, scope
        yield from ((part, only("WINDOW"), scope) for part in _window(node, scope))
        return
    if isinstance(node, exp.WithinGroup) and not isinstance(node.this, _JOINS_IN_ORDER):
        # A percentile or a mode is one of the values that it orders.
        children, kind = [node.this, *node.expression.expressions], only(AGGREGATION)
    elif isinstance(node, exp.Order | exp.Filter | exp.HavingMax):
        use = only("SORT" if isinstance(node, exp.Order) else "FILTER")
        yield from ((child, kind if child is node.this else use, scope) for child in children)
        return
    elif isinstance(node, exp.Comprehension):
        yield node.args["iterator"], kind, scope
        children, scope = [node.this, node.args.get("condition") or exp.Null()], scope.child()
        variables = [node.expression, node.args.get("position")]
        scope.columns.extend(Field(variable.name, flows.NOTHING) for variable in variables if variable)
    elif (
        isinstance(node, exp.Dot)
        and scope.rules.name == "duckdb"
        and _is_variable(node)
        and not node.find_ancestor(exp.Lambda)
    ):
        # In a.lower(), `a` is a column, unless it is the function's schema.
        parts = [scope.rules.spell(part) for part in node.this.find_all(exp.Identifier, bfs=False)]
        if parts != ["main"]:
            children = [node.expression, exp.column(*reversed(parts), quoted=True)]
    elif isinstance(node, exp.Lambda) and scope.rules.name == "duckdb" and not node.args.get("colon"):
        if not (node.parent and _TAKE_LAMBDAS.fullmatch(function_name(node.parent))):
            # Here the arrow reads JSON.
            children = [node.this, *(exp.Column(this=variable.copy()) for variable in node.expressions)]
    elif isinstance(node, exp.Bracket):
        # sqlglot takes the slice a[:b] to have a parameter.
        bounds = [child.name for child in children if isinstance(child, exp.Placeholder) and child.this]
        children += [exp.column(bound) for bound in bounds if scope.columns.known(bound)]
    elif isinstance(node, exp.Kwarg | exp.PropertyEQ):
        children = [node.expression]
    elif name in _AGGREGATES or (isinstance(node, exp.AggFunc) and not isinstance(node, _OF_ONE_ROW)):
        kind = only(AGGREGATION)
        if name in ("count", "count_big") or isinstance(node, exp.Count):
            children = [
                child for child in children if not isinstance(child, exp.Star | exp.Column) or not child.is_star
            ]
    yield from ((child, kind, scope) for child in children)


def _window(node: exp.Expr, scope: Scope) -> Iterator[exp.Expr]:
    """What partitions and orders it, through the named windows that it builds on."""
    seen: set[str] = set()
    window: exp.Expr | None = node
    while window:
        yield from window.args.get("partition_by") or ()
        yield from filter(None, (window.args.get("order"), window.args.get("spec")))
        base = scope.rules.key_of(window.args["alias"]) if window.args.get("alias") else ""
        window = None if base in seen else scope.windows.get(base)
        seen.add(base)


def star(node: exp.Expr, scope: Scope) -> list[Field]:
    """The columns of `*`, `t.*` or `(value).*`."""
    rules = scope.rules
    asterisk = node if isinstance(node, exp.Star) else node.this if isinstance(node, exp.Column) else node.expression
    if isinstance(node, exp.Star):
        fields: Sequence[Field] = scope.columns.fields
    else:
        parts = [rules.spell(part) for part in node.parts[:-1]] if isinstance(node, exp.Column) else []
        if parts and (columns := scope.range(parts)):
            fields = columns.fields
        else:
            row = scope.resolve(parts) if parts else value(node.this, scope)
            fields = row.members or [Field(None, flows.used_as(TRANSFORMATION, row.flow), gap=True)]
    if asterisk.args.get("ilike"):
        return list(flows.unknown_rows("columns are named by a pattern").fields)

    def is_meant(column: exp.Expr, field: Field) -> bool:
        qualified = isinstance(column, exp.Column) and column.table
        return not qualified or _column(column, scope) is field  # type: ignore[arg-type]

    def key(column: exp.Expr) -> str:
        return rules.key_of(column.this if isinstance(column, exp.Column) else column)

    dropped: dict[str, list[exp.Expr]] = {}
    for column in asterisk.args.get("except_") or ():
        dropped.setdefault(key(column), []).append(column)
    replaced = {key(item.args["alias"]): value(item, scope) for item in asterisk.args.get("replace") or ()}
    renamed = {key(item.this): item for item in asterisk.args.get("rename") or ()}
    found = []
    for field in fields:
        name = rules.key(field.name or "")
        if field.gap:
            found.append(flows.sealed(field) if dropped or replaced or renamed else field)
        elif not any(is_meant(column, field) for column in dropped.get(name, ())):
            new = replaced.get(name, field)
            rename = renamed.get(name)
            found.append(
                new._replace(name=rules.spell(rename.args["alias"])) if rename and is_meant(rename.this, field) else new
            )
    return found
