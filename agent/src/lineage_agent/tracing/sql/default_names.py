"""The name that a column gets without an alias."""

from sqlglot import exp

from lineage_agent.tracing.sql.dialects import Rules
from lineage_agent.tracing.sql.parsing import function_name

_NAMES: dict[type[exp.Expr], str] = {
    exp.Array: "array",
    exp.Tuple: "row",
    exp.AtTimeZone: "timezone",
    exp.Overlaps: "overlaps",
}


def default_name(node: exp.Expr, rules: Rules) -> str | None:
    """Only PostgreSQL's names are known."""
    if not rules.like_postgres:
        return None
    fallback = None
    while True:
        if isinstance(node, exp.Column | exp.Dot) and isinstance(
            last := node.args.get("expression", node.this), exp.Identifier
        ):
            return rules.spell(last)
        if isinstance(node, exp.Cast):
            fallback = fallback or (rules.type_name(node.to.sql("postgres")) or "").lstrip("_") or None
            node = node.this
        elif isinstance(node, exp.Case):
            fallback, node = fallback or "case", node.args.get("default") or exp.Null()
        elif isinstance(node, exp.Dot):
            node = node.expression
        elif isinstance(node, exp.Subquery | exp.Select):
            node = node.selects[0]
        elif isinstance(node, exp.Alias):
            return rules.spell(node.args["alias"])
        elif isinstance(node, exp.Trim):
            return {"LEADING": "ltrim", "TRAILING": "rtrim"}.get(node.args.get("position") or "", "btrim")
        elif name := function_name(node) or _NAMES.get(type(node)):
            return name
        elif isinstance(node, exp.Paren | exp.Bracket | exp.Collate | exp.Window | exp.Filter | exp.WithinGroup):
            node = node.this
        else:
            return fallback or ("interval" if isinstance(node, exp.Interval) else "?column?")
