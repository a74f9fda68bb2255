"""Traces PIVOT and UNPIVOT."""

from sqlglot import exp

from lineage_agent.tracing.sql import flows
from lineage_agent.tracing.sql.flows import AGGREGATION, Field, Rows
from lineage_agent.tracing.sql.scopes import Scope
from lineage_agent.tracing.sql.values import flow_of, value


def pivoted(pivot: exp.Expr, source: Scope) -> Rows:
    rules, lists = source.rules, pivot.args.get("fields") or []
    if source.columns.gaps or len(lists) != 1 or not isinstance(lists[0], exp.In) or pivot.args.get("group"):
        return flows.unknown_rows("a PIVOT's columns are not known", frozenset(source.flow))
    used = {rules.key_of(column.this) for column in pivot.find_all(exp.Column)}
    kept = [field for field in source.columns.fields if rules.key(field.name or "") not in used]
    made = _unpivot(pivot, lists[0], source) if pivot.args.get("unpivot") else _pivot(pivot, lists[0], source)
    use = flows.NOTHING if pivot.args.get("unpivot") else flows.used_as("GROUP_BY", flows.whole(kept))
    return Rows([*kept, *made], use | source.flow)


def _pivot(pivot: exp.Expr, listed: exp.In, source: Scope) -> list[Field]:
    chooser = flow_of([listed.this], "FILTER", source)
    aggregates = [flow_of([item], AGGREGATION, source) | chooser for item in pivot.expressions]
    fixed = all(isinstance(item.unalias(), exp.Literal | exp.Column | exp.PivotAlias) for item in listed.expressions)
    names = pivot.args.get("columns") or []
    if not fixed or not names or len(names) != len(aggregates) * len(listed.expressions):
        return list(flows.unknown_rows("a PIVOT's columns depend on the data").fields)
    return [Field(source.rules.spell(name), aggregates[index % len(aggregates)]) for index, name in enumerate(names)]


def _unpivot(pivot: exp.Expr, listed: exp.In, source: Scope) -> list[Field]:
    def items(node: exp.Expr) -> list[exp.Expr]:
        node = node.this if isinstance(node, exp.Alias) else node
        return node.expressions if isinstance(node, exp.Tuple) else [node]

    def name(node: exp.Expr) -> str:
        return source.rules.spell(node.this if isinstance(node, exp.Column) else node)

    groups = [items(item) for item in listed.expressions]
    values = [
        Field(name(target), flows.union(value(group[index], source).flow for group in groups))
        for index, target in enumerate(items(pivot.expressions[0]))
    ]
    label = Field(name(listed.this), flows.NOTHING)
    return [*values, label] if source.rules.name in ("bigquery", "tsql") else [label, *values]
