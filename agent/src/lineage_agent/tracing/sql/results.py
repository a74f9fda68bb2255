"""Puts what a script has done into the tracer's result."""

from collections.abc import Iterable, Sequence

from lineage_agent.tracing.sql import flows
from lineage_agent.tracing.sql.evaluation import Evaluation
from lineage_agent.tracing.sql.flows import READ, Edge
from lineage_agent.tracing.sql.model import DIRECT, INDIRECT, Lineage, Name, Output, Source, Table, Unresolved
from lineage_agent.tracing.sql.relations import Relation
from lineage_agent.tracing.sql.scopes import missing_in
from lineage_agent.tracing.sql.script import Script


def lineage_of(script: Script) -> Lineage:
    database, notes = script.database, list(script.notes)
    written = [relation for relation in database.all if relation.is_output and not relation.hidden]
    outputs = [
        _output(relation, notes) for relation in written if database.is_there(relation) or relation in script.lost
    ]
    outputs += [
        Output(Table(relation.origin, (), relation.kind), {}, (), (), "DROP")
        for key, relation in script.dropped.items()
        if isinstance(relation.origin, Name) and not database.lasting.get(key)
    ]
    known = {relation.origin: relation for relation in database.all if isinstance(relation.origin, Name)}
    known |= {relation.name: relation for relation in database.all if database.is_there(relation)}
    names = script.inputs.union(*(output.inputs for output in outputs))
    inputs = [_input(name, known.get(name), script) for name in sorted(names)]
    notes += [Unresolved(name, "", known[name].doubt) for name in sorted(names) if name in known and known[name].doubt]
    through = Evaluation(database, script.deadline, through_views=True)
    views = [
        _view(known[table.name], through, notes) for table in inputs if table.kind == "view" and table.name in known
    ]
    missing = sorted(script.evaluation.missing.union(missing_in(note.reason for note in notes)))
    outputs.sort(key=lambda output: output.table.name)
    return Lineage(inputs, outputs, views, script.statements, notes, missing)


def _input(name: Name, relation: Relation | None, script: Script) -> Table:
    if relation:
        return Table(name, relation.columns or (), relation.kind)
    return (script.database.lookup.table(name) or Table(name))._replace(definition=None)


def _view(view: Relation, through: Evaluation, notes: list[Unresolved]) -> Output:
    traced = Relation(view.rules, view.label or view.name, view.origin, view.columns, view.kind)
    try:
        rows = through.definition(view)
    except Exception as error:
        # Also when the time is up: the script's own lineage is complete by now.
        rows = flows.unknown_rows(f"its definition could not be traced ({type(error).__name__})")
    for field in rows.fields:
        if field.name:
            traced.put(field.name, field.flow)
    traced.flow = set(rows.flow)
    return _output(traced, notes)


def _output(relation: Relation, notes: list[Unresolved]) -> Output:
    name = relation.name
    columns: dict[str, Sequence[Source]] = {}
    everything = set(relation.flow)
    order = {relation.rules.key(column.name): number for number, column in enumerate(relation.columns or ())}
    said = set()
    for _, (column, flow) in sorted(relation.content.items(), key=lambda item: order.get(item[0], 0)):
        everything |= flow
        reasons = flows.reasons(edge for edge in flow if edge[2] in DIRECT)
        notes += [Unresolved(name, column, reason) for reason in reasons[:1]]
        said.update(reasons[:1])
        if not reasons:
            columns[column] = _sources(flow, DIRECT)
    reasons = [reason for reason in flows.reasons(everything) if reason not in said]
    notes += [Unresolved(name, "", reason) for reason in reasons]
    inputs = sorted({table for table, _, kind in everything if table and (kind == READ or kind in DIRECT)})
    table = Table(name, relation.columns or (), relation.kind)
    return Output(table, columns, _sources(everything, INDIRECT), inputs, relation.change, relation.previous)


def _sources(flow: Iterable[Edge], kinds: tuple[str, ...]) -> list[Source]:
    found: dict[tuple[Name, str], set[str]] = {}
    for table, column, kind in flow:
        if table and kind in kinds:
            found.setdefault((table, column), set()).add(kind)
    return [Source(*source, [kind for kind in kinds if kind in used]) for source, used in sorted(found.items())]
