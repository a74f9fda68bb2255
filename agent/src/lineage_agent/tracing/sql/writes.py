"""Traces INSERT, UPDATE, DELETE and MERGE."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, Protocol

from sqlglot import exp

from lineage_agent.tracing.sql import flows
from lineage_agent.tracing.sql.flows import NOTHING, READ, TRANSFORMATION, Field, Flow, Rows
from lineage_agent.tracing.sql.queries import from_clause, projected
from lineage_agent.tracing.sql.relations import Relation
from lineage_agent.tracing.sql.scopes import Columns, Scope
from lineage_agent.tracing.sql.sources import add_sources, alias_of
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


def trace_write(node: exp.Expr, outer: Scope, writer: Writer) -> Rows:
    """Gives the rows of RETURNING."""
    if isinstance(node, exp.Insert):
        source = node.expression or node.args.get("source")
        return _insert(node, outer.context.query(source, outer) if source else Rows([]), outer, writer)
    if isinstance(node, exp.MultitableInserts):
        return _insert_all(node, outer, writer)
    return (_merge if isinstance(node, exp.Merge) else _change)(node, outer, writer)


def _own_rows(target: Relation) -> Rows:
    """A target is no input just because rows of it are chosen."""
    rows = target.rows()
    return rows if target.hidden else Rows(rows.fields)


def _alias(table: exp.Expr, target: Relation, scope: Scope) -> str:
    return alias_of(table, scope)[0] or target.name.table


def _inserted(target: Relation, names: Sequence[str], rows: Rows, by_name: bool = False) -> list[Field]:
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


def _column_name(node: exp.Expr, scope: Scope) -> str:
    return scope.rules.spell(node.this if isinstance(node, exp.Column | exp.ColumnDef) else node)


def _insert(node: exp.Expr, rows: Rows, outer: Scope, writer: Writer) -> Rows:
    table = node.this.this if isinstance(node.this, exp.Schema) else node.this
    listed = node.this.expressions if isinstance(node.this, exp.Schema) else []
    target = writer.target(table)
    names = [_column_name(column, outer) for column in listed] or alias_of(table, outer)[1]
    partition = table.args.get("partition") or node.args.get("partition")
    if partition and not names and outer.rules.name not in ("mysql", "oracle"):
        fields = [Field(None, flows.unknown("PARTITION may change the order of the columns"))]
    else:
        fields = _inserted(target, names, rows, bool(node.args.get("by_name")))
    overwrite = bool(node.args.get("overwrite")) and not partition
    writer.writes.append(Write(target, "insert", fields, rows.flow, overwrite))
    given, own = Columns(outer.rules, fields), _own_rows(target).fields
    new = [given.known(item.name) or Field(item.name, NOTHING) if item.name else item for item in own]
    if target.columns is None:
        new = [*flows.unknown_rows("the target's columns are not known").fields, *fields]
    alias = _alias(table, target, outer)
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
        updated = _assigned(conflict.expressions, scope)
        writer.writes.append(Write(target, "update", updated, flow))
        if updated:
            after = _after(own, updated, outer)
            new = [item._replace(flow=item.flow | after.get(item.name).flow) if item.name else item for item in new]
    scope = outer.child()
    scope.add(alias, Rows(new, rows.flow))
    return _returning(node, scope)


def _insert_all(node: exp.MultitableInserts, outer: Scope, writer: Writer) -> Rows:
    rows = outer.context.query(node.args["source"], outer)
    scope = outer.child()
    scope.add(None, rows)
    flow = rows.flow | flow_of([branch.expression for branch in node.expressions], "FILTER", scope)
    for branch in node.expressions:
        values = branch.this.expression
        _insert(branch.this, Rows((outer.context.query(values, scope) if values else rows).fields, flow), outer, writer)
    return Rows([])


def _assigned(assignments: Sequence[exp.Expr], scope: Scope) -> list[Field]:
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
                item._replace(name=_column_name(column, scope)) for item, column in zip(values, columns, strict=True)
            ]
        else:
            found.append(_assignment(left, right, scope))
            if scope.rules.name == "mysql" and len(scope.ranges.keys() - {"excluded"}) == 1:
                # In MySQL an assignment sees the earlier ones.
                scope, before = scope.child(), scope
                after = _after(before.columns.fields, found[-1:], scope)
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


def _after(own: Sequence[Field], updated: Sequence[Field], scope: Scope) -> Columns:
    new = Columns(scope.rules, updated)
    fields = [(item.name and new.known(item.name)) or item for item in own]
    return Columns(scope.rules, [*fields, *updated] if flows.has_gap(own) else fields)


def _joined_tables(node: exp.Expr) -> list[exp.Expr]:
    return [node, *(table for join in node.args.get("joins") or () for table in _joined_tables(join.this))]


def _change(node: exp.Expr, outer: Scope, writer: Writer) -> Rows:
    """UPDATE or DELETE."""
    part, rules = node.args.get, outer.rules
    others = [part("from_").this] if part("from_") else list(part("using") or ())
    table = node.this or part("tables")[0]
    joined = [item for source in (*others, table) for item in _joined_tables(source)]
    # T-SQL and MySQL name the target, by its alias if it has one, and list it among the joined tables.
    named = [exp.to_identifier(item.name) for item in part("tables") or ()]
    if rules.name == "mysql" and isinstance(node, exp.Update) and len(joined) > 1:
        named = [item.this.args.get("table") for item in node.expressions]
    elif rules.name in ("tsql", "mysql") and others and not named:
        named = [table.this]
    if len({name and rules.key_of(name) for name in named}) > 1 or None in named:
        for item in joined:
            if isinstance(item, exp.Table):
                writer.target(item).spoil("a statement changes several tables, or does not say which")
        return flows.unknown_rows("a statement changes several tables, or does not say which")
    scope = outer.child()
    listed = next((item for item in joined if named and rules.key(item.alias_or_name) == rules.key_of(named[0])), None)
    if listed is None and named and others:
        listed = next((item for item in joined[:-1] if item.name.lower() == table.name.lower()), None)
    if listed is not None and (listed is not table or not others):
        target, alias = writer.target(listed), listed.alias_or_name
        sources = others or [table]
    else:
        target = writer.target(table)
        alias, sources = _alias(table, target, outer), others
        scope.add(alias, _own_rows(target), target.name)
    for source in sources:
        add_sources(scope, source, (), outer)
    flow = (
        frozenset(scope.flow)
        | flow_of([part("where"), part("limit")], "FILTER", scope)
        | flow_of([part("order")], "SORT", scope)
    )
    whole = len(joined) == 1 and not (part("where") or part("limit"))
    updated = _assigned(node.expressions, scope)
    writer.writes.append(Write(target, "update" if isinstance(node, exp.Update) else "delete", updated, flow, whole))
    if not part("returning"):
        return Rows([])
    own = target.rows()
    returned = outer.child()
    returned.add(alias, Rows(_after(own.fields, updated, outer).fields, flow | own.flow), target.name)
    for source in sources if sources is others and not named else ():
        add_sources(returned, source, (), outer)
    return _returning(node, returned, own.fields)


def _merge(node: exp.Expr, outer: Scope, writer: Writer) -> Rows:
    target = writer.target(node.this)
    ours, theirs, both = outer.child(), outer.child(), outer.child()
    ours.add(_alias(node.this, target, outer), _own_rows(target), target.name)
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
                fields = _inserted(target, (), source, by_name=bool(assignments) and outer.rules.name != "duckdb")
            else:
                fields = _assigned(assignments, scope)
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
        return _inserted(target, [_column_name(column, scope) for column in listed], Rows(cells))
    first = listed[0].output_name.upper() if listed else ""
    if first == "DEFAULT":
        return []
    starred = isinstance(action.this, exp.Star) and scope.rules.name != "duckdb"
    return _inserted(target, (), source, by_name=first == "NAME" or starred)


def _returning(node: exp.Expr, scope: Scope, old: Sequence[Field] = ()) -> Rows:
    if not (clause := node.args.get("returning")):
        return Rows([])
    if scope.rules.name == "tsql":
        return flows.unknown_rows("OUTPUT INTO is not traced") if clause.args.get("into") else Rows([])
    if "old" not in scope.ranges and "new" not in scope.ranges:
        scope.qualify("new", next(iter(scope.ranges.values()))[0].columns.fields)
        scope.qualify("old", old)
    return Rows([item for cell in clause.expressions for item in projected(cell, scope)], frozenset(scope.flow))
