"""The columns of functions in FROM."""

import re
from collections.abc import Sequence

from sqlglot import exp

from lineage_agent.tracing.sql import flows
from lineage_agent.tracing.sql.flows import TRANSFORMATION, Field, Rows
from lineage_agent.tracing.sql.parsing import function_name
from lineage_agent.tracing.sql.scopes import Scope
from lineage_agent.tracing.sql.values import flow_of, value

# Built-in functions that read only their arguments. A column without a name takes the alias, or the function's name.
# One whose name ends with # is a counter. With "*", the columns are those that the statement lists, or any.
_COLUMNS = {
    r"generate_series|generate_subscripts|range|jsonb?_object_keys|regexp_split_to_table|regexp_matches": "",
    r"string_to_table|jsonb_path_query|explode|explode_outer|skeys|svals": "",
    r"jsonb?_each(_text)?|each": "key value",
    r"jsonb?_array_elements(_text)?|string_split": "value",
    r"flatten": "SEQ# KEY PATH INDEX VALUE THIS",
    r"split_to_table|strtok_split_to_table": "SEQ# INDEX# VALUE",
    r"posexplode(_outer)?": "pos# col",
    r"jsonb?_(to|populate)_record(set)?|json_table|xmltable|openjson|json_tree|json_tuple|inline|generator": "*",
}


def rows_of(call: exp.Expr, alias: str | None, names: Sequence[str], scope: Scope) -> Rows:
    """`names` are the alias's columns, which the caller puts on."""
    if isinstance(call, exp.Dot):
        if call.this.name.lower() != "pg_catalog":
            return _hidden(function_name(call.expression), call.expression, scope)
        call = call.expression
    name = function_name(call)
    if isinstance(call, exp.Unnest) or name == "unnest":
        return _unnest(call, alias, names, scope)
    columns = next((listed for pattern, listed in _COLUMNS.items() if re.fullmatch(pattern, name)), None)
    if scope.rules.name in ("duckdb", "sqlite") and name == "json_each":
        columns = "*"
    if columns is None:
        return _hidden(name, call, scope)
    flow = flow_of([call], TRANSFORMATION, scope)
    if columns == "*":
        return Rows([Field(name, flow) for name in names] or [Field(None, flow, gap=True)], _reads(flow))
    if not columns:
        return Rows([Field(name if scope.rules.name == "duckdb" else alias or name, flow)], _reads(flow))
    fields = [Field(column.rstrip("#"), flows.NOTHING if "#" in column else flow) for column in columns.split()]
    return Rows(fields, _reads(flow))


def _reads(flow: flows.Flow) -> flows.Flow:
    """The arguments decide how many rows each row on the left is joined to."""
    return flows.used_as("JOIN", flow)


def _hidden(name: str, call: exp.Expr, scope: Scope) -> Rows:
    reason = f"the function {name} hides what it reads" if name else "a table is a file, a stage or a parameter"
    return flows.unknown_rows(
        reason, frozenset(edge for edge in flow_of([call], "JOIN", scope) if edge[2] == flows.READ)
    )


def _unnest(call: exp.Expr, alias: str | None, names: Sequence[str], scope: Scope) -> Rows:
    arrays = [value(argument, scope) for argument in call.expressions or [call.this]]
    name = "unnest" if len(arrays) > 1 or scope.rules.name == "duckdb" else alias or "unnest"
    fields = [Field(name, flows.used_as(TRANSFORMATION, array.flow), None, array.members) for array in arrays]
    flow = _reads(flows.whole(fields))
    if len(names) > len(fields):
        # An array of rows, or a map, gives several columns.
        element = fields[0].flow if len(fields) == 1 else flows.unknown("it is not known which array a column is from")
        members = fields[0].members or ()
        fields = list(members) if len(members) == len(names) else [Field(None, element)] * len(names)
    elif scope.rules.name == "bigquery" and not names:
        fields = list(fields[0].members or [Field(None, fields[0].flow, gap=True)])
    return Rows(fields, flow)
