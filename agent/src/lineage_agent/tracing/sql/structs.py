"""Recognises where a value of several members is built or taken apart, so that each member keeps its own sources."""

from sqlglot import exp

from lineage_agent.tracing.sql.parsing import function_name

_OF_PAIRS = ("json_build_object", "jsonb_build_object")
_KEEP_MEMBERS = ("array_agg", "any_value", "list", "first", "last", "unnest", "to_json", "to_jsonb", "row_to_json")
_WRAPPERS = (exp.Bracket, exp.Order, exp.Limit, exp.IgnoreNulls, exp.Paren)


def built(node: exp.Expr) -> list[tuple[str | None, exp.Expr]] | None:
    """The members of a row, a struct or a JSON object, with the names that it gives them."""
    name = function_name(node)
    if isinstance(node, exp.Cast) and (inner := built(node.this)) and function_name(node.this) not in _OF_PAIRS:
        names = [member.name for member in node.to.expressions if isinstance(member, exp.ColumnDef)]
        by_position = len(names) == len(inner) and not any(own for own, _ in inner)
        return [(names[index] if by_position else own, item) for index, (own, item) in enumerate(inner)]
    if name in _OF_PAIRS:
        keys, items = node.expressions[::2], node.expressions[1::2]
        fixed = len(keys) == len(items) and all(key.is_string for key in keys)
        return [(key.name, item) for key, item in zip(keys, items, strict=True)] if fixed else None
    if isinstance(node, exp.Struct | exp.Tuple) or name in ("struct_pack", "row"):
        named = (exp.PropertyEQ, exp.Kwarg)
        return [(item.name, item.expression) if isinstance(item, named) else (None, item) for item in node.expressions]
    return None


def key_taken(node: exp.Expr) -> str | None:
    """The first key in `value['key']` or `value -> 'key'`."""
    if isinstance(node, exp.Bracket) and node.expressions[0].is_string:
        return str(node.expressions[0].name)
    if isinstance(node, exp.JSONExtract | exp.JSONExtractScalar) and isinstance(node.expression, exp.JSONPath):
        path = node.expression.expressions
        if len(path) == 2 and isinstance(path[1], exp.JSONPathKey) and isinstance(path[1].this, str):
            return path[1].this
    return None


def holder(node: exp.Expr) -> exp.Expr | None:
    """The operand whose members, if it has any, are also those of the value or of its elements."""
    while not isinstance(node, exp.Column | exp.Struct):
        if not (isinstance(node, _WRAPPERS) or function_name(node) in _KEEP_MEMBERS):
            return None
        inner = next(iter(node.expressions), None) if isinstance(node, exp.Anonymous) else node.this
        if inner is None:
            return None
        node = inner
    return node
