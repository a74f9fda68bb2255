"""Applies CREATE TABLE and CREATE VIEW."""

from collections.abc import Sequence
from dataclasses import replace

from lineage_agent.tracing.sql import flows, steps
from lineage_agent.tracing.sql.flows import READ, Field, Rows
from lineage_agent.tracing.sql.ledger import Ledger
from lineage_agent.tracing.sql.model import Action, Column, Name
from lineage_agent.tracing.sql.relations import Relation
from lineage_agent.tracing.sql.sources import numbered


def create(ledger: Ledger, step: steps.Create) -> Action | None:
    database = ledger.database
    if not step.name.schema and list(database.path[:1]) == ["pg_temp"]:
        step = replace(step, temporary=True)
    place = step.name if step.temporary else database.place(step.name)
    if not place:
        ledger.note(None, f"the schema of the new table {step.name.table} is not known")
        database.temporary[database.temporary_key(step.name)] = ledger.evaluation.target_named(None)
        return None
    if step.temporary:
        old = database.temporary.get(database.temporary_key(place))
    else:
        old = database.find(place) if step.if_absent else database.lasting.get(ledger.rules.table_key(place))
    if old and step.if_absent:
        if ledger.after and step.query and not isinstance(old.origin, int):
            ledger.note(old.name, "it is not known whether CREATE IF NOT EXISTS made the table, or found it")
        return None
    rows = ledger.evaluation.run(step.query) if step.query else None
    columns, fields = _columns(ledger, step, rows, place)
    new = Relation(ledger.rules, place, database.statement, columns, step.kind, hidden=step.temporary)
    if step.kind != "table" and step.query:
        new.query, new.definition, new.path = step.query, step.definition, database.path
        ledger.evaluation.bind(step.query)
    database.all.append(new)
    if step.temporary:
        database.temporary[database.temporary_key(place)] = new
        new.on_commit = step.on_commit
        ledger.ending += [new] * bool(step.on_commit)
    else:
        replaces = (
            ledger.dropped.pop(ledger.rules.table_key(place), None) or ledger.rules.table_key(place) in database.lasting
        )
        new.change = "OVERWRITE" if step.replace or replaces else "CREATE"
        database.settle(new)
        database.catch_up(new)
    if old or not ledger.rules.like_postgres:
        ledger.evaluation.views.clear()
    if rows and (step.filled or step.kind != "table") and not (new.hidden and step.kind == "view"):
        ledger.read(flows.whole(rows.fields) | rows.flow)
        for item in fields:
            if item.name and not item.gap:
                new.put(item.name, item.flow)
            else:
                flow = flows.whole([item]) if item.gap else flows.NOTHING
                reasons = {reason for table, reason, _ in flow if table is None} or {"a column's name is not known"}
                new.flow |= flows.union(flows.unknown(reason, READ) for reason in reasons)
        new.flow |= rows.flow
    for write in ledger.evaluation.writes if step.filled else ():
        ledger.write(write)
    ledger.effect("replace" if step.replace else "create", new)
    return "replace" if step.replace else "create"


def _columns(
    ledger: Ledger, step: steps.Create, rows: Rows | None, place: Name
) -> tuple[list[Column] | None, Sequence[Field]]:
    listed: dict[str, Column] = {}
    for item in (*step.parents, *step.columns):
        like = ledger.database.find(item) if isinstance(item, Name) else None
        if isinstance(item, Name) and not (like and like.columns):
            return None, ()
        found = [column._replace(generated=None) for column in like.columns or ()] if like else [item]
        listed |= {ledger.rules.key(column.name): column for column in found if isinstance(column, Column)}
    columns = list(listed.values())
    if rows is None:
        return columns or None, ()
    fields = rows.fields
    if ledger.rules.name == "mysql" and step.kind == "table":
        # MySQL matches the listed columns with the query's by name.
        selected = {ledger.rules.key(item.name or "") for item in fields}
        fields = [
            *(Field(column.name, flows.NOTHING) for key, column in listed.items() if key not in selected),
            *fields,
        ]
    else:
        fields = flows.renamed(fields, [column.name for column in columns])
    if ledger.rules.name == "duckdb":
        fields = numbered(fields)
    if flows.has_gap(fields):
        return None, fields
    if any(item.name is None for item in fields):
        final = (
            ledger.after
            and not step.temporary
            and not ledger.database.changes.is_changed(place, ledger.database.statement + 1)
        )
        table = ledger.database.lookup.table(place) if final else None
        if table and len(table.columns) == len(fields):
            fields = [
                item._replace(name=item.name or column.name) for item, column in zip(fields, table.columns, strict=True)
            ]
        elif step.temporary:
            fields = [item._replace(name=item.name or f"({number})") for number, item in enumerate(fields)]
        else:
            return None, fields
    return [Column(item.name or "", item.type) for item in fields], fields
