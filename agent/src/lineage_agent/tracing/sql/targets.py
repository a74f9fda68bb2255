"""Which value goes to which of a target's columns."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, Protocol

from sqlglot import exp

from lineage_agent.tracing.sql import flows
from lineage_agent.tracing.sql.flows import NOTHING, TRANSFORMATION, Field, Flow, Rows
from lineage_agent.tracing.sql.queries import projected
from lineage_agent.tracing.sql.relations import Relation
from lineage_agent.tracing.sql.scopes import Columns, Scope
from lineage_agent.tracing.sql.sources import alias_of
from lineage_agent.tracing.sql.values import QUERIES, flow_of, value


@dataclass
class Write:
    """`whole` is an UPDATE or DELETE of every row, or an INSERT that overwrites. A field without a name is a fault."""

    target: Relation
    verb: Literal["insert", "update", "delete"]
    fields: Sequence[Field] = field(default_factory=list)
    flow: Flow = NOTHING
    whole: bool = False


class Writer(Protocol):
    writes: list[Write]

    def target(self, node: exp.Expr) -> Relation: ...


def own_rows(target: Relation) -> Rows:
    """A target is no input just because rows of it are chosen."""
    rows = target.rows()
    return rows if target.hidden else Rows(rows.fields)


def target_alias(table: exp.Expr, target: Relation, scope: Scope) -> str:
    return alias_of(table, scope)[0] or target.name.table


def inserted(target: Relation, names: Sequence[str], rows: Rows, by_name: bool = False) -> list[Field]:
    """The fields under the names of the columns that they go to."""
    rules, fields = target.rules, rows.fields
    if by_name:
        return [item if item.name else Field(None, flows.unknown("a column has no name")) for item in fields]
    gap = flows.has_gap(fields)
    if not names and fields:
        if target.columns is None:
            reason = target.doubt or f"the columns that {target.name.table} had at the time are not known"
            return [Field(None, flows.unknown(reason) | flows.whole(fields))]
        skips = rules.name in ("duckdb", "tsql", "sqlite")
        names = [column.name for column in target.columns if not (skips and column.generated is not None)]
        if rules.like_postgres and not gap:
            names = names[: len(fields)]
    if len(names) < len(fields) - sum(item.gap for item in fields) or (len(names) > len(fields) and not gap):
        return [Field(name, flows.unknown(f"{len(fields)} values go to {len(names)} columns")) for name in names]
    return [item._replace(name=name) for item, name in zip(flows.by_position(fields, len(names)), names, strict=True)]


def column_name(node: exp.Expr, scope: Scope) -> str:
    return scope.rules.spell(node.this if isinstance(node, exp.Column | exp.ColumnDef) else node)


def assigned(assignments: Sequence[exp.Expr], scope: Scope) -> list[Field]:
    found: list[Field] = []
    for assignment in assignments:
        left, right = assignment.this, assignment.expression
        if not isinstance(assignment, exp.EQ):
            found.append(Field(None, flows.unknown("this form of SET is not traced")))
        elif isinstance(left, exp.Tuple | exp.Paren):
            columns = left.expressions or [left.this]
            if isinstance(right, QUERIES):
                rows = scope.context.query(right, scope)
                values = [
                    item._replace(flow=item.flow | rows.flow) for item in flows.by_position(rows.fields, len(columns))
                ]
            else:
                cells = [item for cell in right.expressions or [right] for item in projected(cell, scope)]
                values = flows.by_position(cells, len(columns))
            if len(values) != len(columns):
                values = [Field(None, flows.unknown("SET has too few values"))] * len(columns)
            found += [
                item._replace(name=column_name(column, scope)) for item, column in zip(values, columns, strict=True)
            ]
        else:
            found.append(_assignment(left, right, scope))
            if scope.rules.name == "mysql" and len(scope.ranges.keys() - {"excluded"}) == 1:
                # In MySQL an assignment sees the earlier ones.
                scope, before = scope.child(), scope
                after = after_update(before.columns.fields, found[-1:], scope)
                scope.add(next(iter(before.ranges)), Rows(after.fields))
    return found


def _assignment(left: exp.Expr, right: exp.Expr, scope: Scope) -> Field:
    column = left
    while not isinstance(column, exp.Column):
        column = column.this
    parts = [scope.rules.spell(part) for part in column.parts]
    is_member = len(parts) > 1 and (scope.rules.is_postgres or not scope.range(parts[:-1]))
    if column is left and not is_member:
        return value(right, scope)._replace(name=parts[-1])
    # A member or an element is set, and the rest of the value stays.
    indexes = [index for bracket in left.find_all(exp.Bracket) for index in bracket.expressions]
    flow = flow_of([right, *indexes], TRANSFORMATION, scope)
    name = parts[0] if is_member else parts[-1]
    own = next(iter(scope.ranges.values()))[0].columns.get(name)
    return Field(name, flow | flows.used_as(TRANSFORMATION, own.flow))


def after_update(own: Sequence[Field], updated: Sequence[Field], scope: Scope) -> Columns:
    new = Columns(scope.rules, updated)
    fields = [(item.name and new.known(item.name)) or item for item in own]
    return Columns(scope.rules, [*fields, *updated] if flows.has_gap(own) else fields)


def returning(node: exp.Expr, scope: Scope, old: Sequence[Field] = ()) -> Rows:
    if not (clause := node.args.get("returning")):
        return Rows([])
    if scope.rules.name == "tsql":
        return flows.unknown_rows("OUTPUT INTO is not traced") if clause.args.get("into") else Rows([])
    if "old" not in scope.ranges and "new" not in scope.ranges:
        scope.qualify("new", next(iter(scope.ranges.values()))[0].columns.fields)
        scope.qualify("old", old)
    return Rows([item for cell in clause.expressions for item in projected(cell, scope)], frozenset(scope.flow))
