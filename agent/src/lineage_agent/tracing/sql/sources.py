"""Traces FROM."""

from collections.abc import Sequence

from sqlglot import exp

from lineage_agent.tracing.sql import flows, table_functions
from lineage_agent.tracing.sql.flows import Field, Rows
from lineage_agent.tracing.sql.model import Name
from lineage_agent.tracing.sql.parsing import function_name
from lineage_agent.tracing.sql.pivots import pivoted
from lineage_agent.tracing.sql.scopes import Columns, Scope
from lineage_agent.tracing.sql.values import flow_of


def add_sources(scope: Scope, first: exp.Expr, joins: Sequence[exp.Expr], outer: Scope) -> None:
    """Only lateral items see `scope`. The others see `outer`."""
    left = scope.child()
    left.absorb(_item(first, left, outer))
    for join in [*(first.args.get("joins") or ()), *joins]:
        scope.context.deadline.check()
        if not any(join.args.get(part) for part in ("on", "using", "side", "kind", "method")):
            # A comma binds less tightly than JOIN.
            scope.absorb(left)
            left = scope.child()
        right = left.child()
        if join.this.args.get("joins"):
            add_sources(right, join.this, (), outer)
        else:
            right = _item(join.this, left, outer)
        _join(left, right, join)
        if pivots := join.args.get("pivots"):
            left = _pivot(left, pivots, scope)
    scope.absorb(left)


def _join(left: Scope, right: Scope, join: exp.Expr) -> None:
    rules, side = left.rules, join.text("side").upper()
    names = [rules.spell(item.this if isinstance(item, exp.Column) else item) for item in join.args.get("using") or ()]
    before, after = left.columns, right.columns
    if join.text("method").upper() == "NATURAL":
        if before.gaps or after.gaps:
            left.absorb(right, columns=False)
            rows = flows.unknown_rows("a NATURAL join has columns that are not known")
            left.columns, left.flow = Columns(rules, rows.fields), left.flow | rows.flow
            return
        names = [field.name for field in before.fields if field.name and after.known(field.name)]
    only_filters = join.text("kind").upper() in ("SEMI", "ANTI")
    merged = {}
    for name in names:
        ours, theirs = before.get(name), after.get(name)
        left.flow |= flows.used_as("JOIN", ours.flow | theirs.flow)
        both = ours._replace(flow=ours.flow | theirs.flow)
        merged[rules.key(name)] = {"RIGHT": theirs, "FULL": both}.get(side, ours)
    if merged and (alias := next(iter(join.args.get("using") or [join])).meta_get("alias")):
        left.qualify(rules.spell(alias), merged.values())
    if merged and not only_filters:
        rest = [field for field in after.fields if rules.key(field.name or "") not in merged]
        if rules.name in ("duckdb", "sqlite") and not before.gaps:
            fields = [merged.get(rules.key(field.name or ""), field) for field in before.fields] + rest
        else:
            own = [field for field in before.fields if rules.key(field.name or "") not in merged]
            fields = [*merged.values(), *own, *rest]
            if rules.name == "mysql":
                first = after if side == "RIGHT" else before
                common = [merged[key] for field in first.fields if (key := rules.key(field.name or "")) in merged]
                fields = [*common, *rest, *own] if first is after else [*common, *own, *rest]
        left.columns = Columns(rules, fields)
    visible = list(before.fields) if only_filters else None
    left.absorb(right, columns=not merged)
    left.flow |= flow_of([join.args.get("on"), join.args.get("match_condition")], "JOIN", left)
    if visible is not None:
        left.columns = Columns(rules, visible)


def alias_of(node: exp.Expr, scope: Scope) -> tuple[str | None, list[str]]:
    """Its name, and its columns' names."""
    if not (alias := node.args.get("alias")):
        return None, []
    if not isinstance(alias, exp.TableAlias):
        return scope.rules.spell(alias), []
    columns = [column.this if isinstance(column, exp.ColumnDef) else column for column in alias.columns]
    return scope.rules.spell(alias.this) if alias.this else None, [scope.rules.spell(column) for column in columns]


def _item(node: exp.Expr, left: Scope, outer: Scope) -> Scope:
    found = left.child()
    alias, names = alias_of(node, left)
    inner, table, seen = node, None, left if left.rules.name == "duckdb" else outer
    if isinstance(node, exp.Lateral | exp.TableFromRows):
        inner, seen = node.this, left
        if not (alias or names):
            alias, names = alias_of(inner, left)
    if isinstance(inner, exp.Subquery) and _is_join(inner.this):
        add_sources(found, inner.this, (), outer)
        if not alias:
            return _pivot(found, node.args.get("pivots") or (), left)
        rows, found = Rows(found.columns.fields, frozenset(found.flow)), left.child()
    elif isinstance(inner, exp.Subquery):
        rows = left.context.query(inner.this, seen)
    elif isinstance(inner, exp.Values | exp.Select):
        rows = left.context.query(inner, seen)
    elif isinstance(inner, exp.Table) and isinstance(inner.this, exp.Identifier):
        table, rows = _table(inner, left)
        alias, table = (alias, None) if alias else (left.rules.spell(inner.this), table)
    else:
        alias, rows = _function(node, inner, alias, names, left)
    found.add(alias, Rows(_distinct(flows.renamed(rows.fields, names), left), rows.flow), table)
    return _pivot(found, node.args.get("pivots") or (), left)


def _is_join(node: exp.Expr) -> bool:
    while isinstance(node, exp.Subquery) and not (node.args.get("joins") or node.args.get("alias")):
        node = node.this
    return isinstance(node, exp.Table | exp.Subquery | exp.Lateral | exp.Unnest) or (
        isinstance(node, exp.Values) and bool(node.args.get("joins"))
    )


def _table(node: exp.Table, scope: Scope) -> tuple[Name | None, Rows]:
    parts = [scope.rules.spell(part) for part in node.parts]
    if len(parts) == 1 and (rows := scope.cte(parts[0])):
        return None, rows
    if scope.rules.name in ("mysql", "oracle", "snowflake") and [part.lower() for part in parts] == ["dual"]:
        return None, Rows([])
    if (
        len(parts) > 1
        and scope.rules.name in ("bigquery", "redshift")
        and (row := scope.range(parts[:1]))
        and row.known(parts[1])
    ):
        array = scope.resolve(parts)
        return None, Rows(array.members or [Field(None, flows.used_as(flows.TRANSFORMATION, array.flow), gap=True)])
    return scope.context.table(node)


def _function(
    node: exp.Expr, inner: exp.Expr, alias: str | None, names: Sequence[str], scope: Scope
) -> tuple[str | None, Rows]:
    calls = [item.this if isinstance(item, exp.Table) else item for item in inner.args.get("rows_from") or [inner]]
    if isinstance(inner, exp.Table) and inner.args.get("db"):
        calls = [exp.Dot(this=inner.args["db"].copy(), expression=inner.this.copy())]
    counted = node.args.get("ordinality") or inner.args.get("ordinality")
    own = names[:-1] if counted and len(names) > 1 else names
    parts = [table_functions.rows_of(call, alias, own if len(calls) == 1 else (), scope) for call in calls]
    fields = [field for part in parts for field in part.fields]
    if offset := inner.args.get("offset"):
        counter = Field(
            scope.rules.spell(offset) if isinstance(offset, exp.Identifier) else "ordinality", flows.NOTHING
        )
        fields.append(counter)
    elif counted:
        fields.append(Field("ordinality", flows.NOTHING))
    return alias or function_name(calls[0]), Rows(fields, flows.union(part.flow for part in parts))


def _distinct(fields: list[Field], scope: Scope) -> list[Field]:
    return numbered(fields) if scope.rules.name == "duckdb" else fields


def numbered(fields: Sequence[Field]) -> list[Field]:
    """DuckDB gives a repeated name a number."""
    counts: dict[str, int] = {}
    found = []
    for field in fields:
        name = field.name
        while name and name.lower() in counts:
            counts[name.lower()] += 1
            name = f"{name}_{counts[name.lower()]}"
        if name:
            counts[name.lower()] = 0
        found.append(field if name == field.name else field._replace(name=name))
    return found


def _pivot(source: Scope, pivots: Sequence[exp.Expr], parent: Scope) -> Scope:
    for pivot in pivots:
        rows = pivoted(pivot, source)
        alias, names = alias_of(pivot, source)
        source = parent.child()
        source.add(alias, Rows(flows.renamed(rows.fields, names), rows.flow))
    return source
