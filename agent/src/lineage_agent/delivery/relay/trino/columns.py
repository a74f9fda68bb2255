"""Trino counts a window's keys, an aggregate's filter and the right side of EXCEPT among a column's sources.

They only choose or order rows. The tracer tells them apart, and is used only to take edges away: an event lists too
little of its tables for more.
"""

import threading

from lineage_agent.base.events import Json, mapping, objects, text
from lineage_agent.delivery.relay.trino.statement import Statement
from lineage_agent.tracing.sql.catalogs import Recorded
from lineage_agent.tracing.sql.model import Column, Name, Output, Session, Table

_SIGNS = {"over", "filter", "except", "order"}
_LONGEST_SQL = 200_000
_SECONDS = 2
# The tracer changes the interpreter's limits while it runs, and receipts are worked out beside delivery.
_ONE_AT_A_TIME = threading.Lock()


def keep_direct(output: Json, inputs: list[Json], statement: Statement) -> None:
    lineage = mapping(output, "facets", "columnLineage")
    if not (mapping(lineage, "fields") and _SIGNS.intersection(statement.words) and len(statement.sql) < _LONGEST_SQL):
        return
    if not (traced := _trace(output, inputs, statement)):
        return
    indirect = {(source.table, source.column): source.kinds for source in traced.indirect}
    for name, sources in traced.columns.items():
        direct = {(source.table, source.column) for source in sources}
        column = mapping(lineage, "fields", name)
        for source in objects(column, "inputFields"):
            key = (_name(source), text(source, "field") or "")
            if key in indirect and key not in direct:
                column["inputFields"].remove(source)
                ways = [{"type": "INDIRECT", "subtype": kind} for kind in indirect[key]]
                lineage["dataset"] = [*objects(lineage, "dataset"), source | {"transformations": ways}]


def _trace(output: Json, inputs: list[Json], statement: Statement) -> Output | None:
    """The event does not have the session's schema. The right one leads to the tables that Trino found."""
    # sqlglot is slow to import and large, and most relays never see Trino.
    from lineage_agent.tracing.sql.tracer import trace

    tables, target = _tables(inputs, output), _name(output)
    wanted = set(tables)
    if not statement.verb.startswith("create_"):
        tables[target] = list(dict.fromkeys([*_columns(output), *tables.get(target, [])]))
    known = [Table(name, [Column(column) for column in columns]) for name, columns in tables.items()]
    for database, schema in dict.fromkeys(name[:2] for name in (target, *tables)):
        with _ONE_AT_A_TIME:
            found = trace(statement.sql, "trino", Recorded(Session(database, [schema]), known), seconds=_SECONDS)
        if not found.statements:
            return None
        if {table.name for table in found.inputs} == wanted and [o.table.name for o in found.outputs] == [target]:
            return found.outputs[0]
    return None


def _tables(inputs: list[Json], output: Json) -> dict[Name, list[str]]:
    """An input's columns come in no order, which a star needs. Those that are copied show it by where they land."""
    tables: dict[Name, dict[str, None]] = {_name(dataset): {} for dataset in inputs}
    for name in _columns(output):
        sources = objects(output, "facets", "columnLineage", "fields", name, "inputFields")
        for table, columns in tables.items():
            if len(own := [source for source in sources if _name(source) == table]) == 1:
                columns[text(own[0], "field") or ""] = None
    for dataset in inputs:
        tables[_name(dataset)] |= dict.fromkeys(_columns(dataset))
    return {name: list(columns) for name, columns in tables.items()}


def _columns(dataset: Json) -> list[str]:
    return [text(field, "name") or "" for field in objects(dataset, "facets", "schema", "fields")]


def _name(dataset: Json) -> Name:
    return Name(*[*(text(dataset, "name") or "").split(".", 2), "", ""][:3])
