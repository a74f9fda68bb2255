"""Takes away the edges that Trino reports and no value follows.

Trino counts a window's keys, an aggregate's filter, the right side of EXCEPT and a row's other fields among a column's
sources, and the tables of an unused WITH among the inputs. The tracer knows better, but adds no edge here: an event
lists too little of its tables for that.
"""

import threading

from lineage_agent.base.events import Json, mapping, objects, text
from lineage_agent.delivery.relay.trino.statement import Statement
from lineage_agent.tracing.sql.catalogs import Recorded
from lineage_agent.tracing.sql.model import Column, Lineage, Name, Session, Table

_LONGEST_SQL = 200_000
_SECONDS = 2
_MOST_SCHEMAS = 5
# The tracer changes the interpreter's limits while it runs, and receipts are worked out beside delivery.
_ONE_AT_A_TIME = threading.Lock()


def keep_true_edges(data: Json, output: Json, statement: Statement) -> None:
    lineage, inputs = mapping(output, "facets", "columnLineage"), objects(data, "inputs")
    if not (inputs and mapping(lineage, "fields") and len(statement.sql) < _LONGEST_SQL):
        return
    if not (traced := _trace(output, inputs, statement)):
        return
    indirect = {(source.table, source.column): source.kinds for source in traced.outputs[0].indirect}
    for name, sources in traced.outputs[0].columns.items():
        column = mapping(lineage, "fields", name)
        given = {(_name(source), text(source, "field") or ""): source for source in objects(column, "inputFields")}
        direct = {(source.table, source.column) for source in sources}
        # A source that Trino lacks means that the tracer had the columns in another order.
        if direct < given.keys():
            column["inputFields"] = [source for key, source in given.items() if key in direct]
            lineage["dataset"] = objects(lineage, "dataset") + [
                source | {"transformations": [{"type": "INDIRECT", "subtype": kind} for kind in indirect[key]]}
                for key, source in given.items()
                if key not in direct and key in indirect
            ]
    read = {table.name for table in traced.inputs}
    read |= {_name(source) for name in lineage["fields"] for source in objects(lineage, "fields", name, "inputFields")}
    data["inputs"] = [dataset for dataset in inputs if _name(dataset) in read]


def _trace(output: Json, inputs: list[Json], statement: Statement) -> Lineage | None:
    """The event does not have the session's schema. The right one leads to the tables that Trino found."""
    # sqlglot is slow to import and large, and most relays never see Trino.
    from lineage_agent.tracing.sql.tracer import trace

    tables, target = _tables(inputs, output), _name(output)
    if not statement.verb.startswith("create_"):
        tables[target] = list(dict.fromkeys([*_columns(output), *tables.get(target, [])]))
    known = [Table(name, [Column(column) for column in columns]) for name, columns in tables.items()]
    wanted, fewer = {target, *tables}, []
    for database, schema in list(dict.fromkeys(name[:2] for name in (target, *tables)))[:_MOST_SCHEMAS]:
        with _ONE_AT_A_TIME:
            found = trace(statement.sql, "trino", Recorded(Session(database, [schema]), known), seconds=_SECONDS)
        if not found.statements:
            return None
        if [written.table.name for written in found.outputs] == [target]:
            named = {target, *(table.name for table in found.inputs)}
            if named == wanted:
                return found
            if named < wanted and not found.unresolved:
                fewer.append(found)
    return max(fewer, key=lambda found: len(found.inputs), default=None)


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
