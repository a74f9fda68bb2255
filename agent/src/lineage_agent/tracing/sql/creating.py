"""Applies CREATE TABLE and CREATE VIEW."""

from collections.abc import Sequence
from dataclasses import replace

from lineage_agent.tracing.sql import flows, steps
from lineage_agent.tracing.sql.flows import READ, Field, Rows
from lineage_agent.tracing.sql.ledger import Ledger
from lineage_agent.tracing.sql.model import Action, Column, Name, Table
from lineage_agent.tracing.sql.relations import Relation
from lineage_agent.tracing.sql.sources import numbered


def create(ledger: Ledger, step: steps.Create) -> Action | None:
    database, evaluation = ledger.database, ledger.evaluation
    if not step.name.schema and list(database.path[:1]) == ["pg_temp"]:
        step = replace(step, temporary=True)
    if not (place := step.name if step.temporary else database.place(step.name)):
        ledger.note(None, f"the schema of the new table {step.name.table} is not known")
        database.temporary[database.temporary_key(step.name)] = evaluation.target_named(None)
        return None
    if step.if_absent and _exists(ledger, step, place):
        return None
    rows = evaluation.run(step.query) if step.query else None
    columns = _listed(ledger, step)
    if rows:
        rows = Rows(_named(ledger, step, place, columns or [], rows.fields), rows.flow)
        known = all(item.name and not item.gap for item in rows.fields)
        columns = [Column(item.name or "", item.type) for item in rows.fields] if known else None
    new = Relation(ledger.rules, place, database.statement, columns or None, step.kind, hidden=step.temporary)
    if step.kind != "table" and step.query:
        new.query, new.definition, new.path = step.query, step.definition, database.path
        evaluation.bind(step.query)
    _enter(ledger, step, new)
    # A view's rows are its definition's, with or without data. A hidden view is traced when it is read.
    if rows and (step.filled or step.kind != "table") and not (new.hidden and step.kind == "view"):
        _fill(ledger, new, rows)
        for write in evaluation.writes:
            ledger.write(write)
    action: Action = "replace" if step.replace else "create"
    ledger.effect(action, new)
    return action


def _exists(ledger: Ledger, step: steps.Create, place: Name) -> bool:
    database = ledger.database
    old = database.temporary.get(database.temporary_key(place)) if step.temporary else database.find(place)
    if old and ledger.after and step.query and isinstance(old.origin, Name):
        ledger.note(old.name, "it is not known whether CREATE IF NOT EXISTS made the table, or found it")
    return old is not None


def _listed(ledger: Ledger, step: steps.Create) -> list[Column] | None:
    """Columns of one name, from several parents, are one."""
    found: dict[str, Column] = {}
    for item in (*step.parents, *step.columns):
        if isinstance(item, Column):
            columns = [item]
        else:
            like, last = ledger.database.find(item), ledger.database.shapes.get(ledger.database.statement)
            if like and like.columns is None and last and [*step.parents, *step.columns] == [item]:
                # A copy that has outlasted its original shows what columns that had.
                like.columns = list(last)
            if not (like and like.columns):
                return list(last) if last else None
            columns = [column._replace(generated=None) for column in like.columns]
        found |= {ledger.rules.key(column.name): column for column in columns}
    return list(found.values())


def _named(
    ledger: Ledger, step: steps.Create, place: Name, listed: Sequence[Column], fields: Sequence[Field]
) -> Sequence[Field]:
    """The query's columns as the new table has them."""
    database, rules = ledger.database, ledger.rules
    if rules.name == "mysql" and step.kind == "table":
        # MySQL matches the listed columns with the query's by name.
        selected = {rules.key(item.name or "") for item in fields}
        others = [Field(column.name, flows.NOTHING) for column in listed if rules.key(column.name) not in selected]
        fields = [*others, *fields]
    else:
        fields = flows.renamed(fields, [column.name for column in listed])
    if rules.name == "duckdb":
        fields = numbered(fields)
    if flows.has_gap(fields) or all(item.name for item in fields):
        return fields
    names = [f"({number})" for number in range(len(fields))] if step.temporary else []
    if ledger.after and not step.temporary and not database.changes.is_changed(place, database.statement + 1):
        names = [column.name for column in (database.lookup.table(place) or Table(place)).columns]
    if len(names) != len(fields):
        return fields
    return [item._replace(name=item.name or name) for item, name in zip(fields, names, strict=True)]


def _enter(ledger: Ledger, step: steps.Create, new: Relation) -> None:
    database = ledger.database
    database.all.append(new)
    if step.replace or not ledger.rules.like_postgres:
        ledger.evaluation.views.clear()
    if step.temporary:
        database.temporary[database.temporary_key(new.name)] = new
        new.on_commit = step.on_commit
        ledger.ending += [new] if step.on_commit else []
    else:
        new.change = "OVERWRITE" if ledger.takes_name(new.name) or step.replace else "CREATE"
        database.settle(new)
        database.catch_up(new)


def _fill(ledger: Ledger, new: Relation, rows: Rows) -> None:
    ledger.read(flows.whole(rows.fields) | rows.flow)
    new.flow |= rows.flow
    for item in rows.fields:
        if item.name and not item.gap:
            new.put(item.name, item.flow)
        else:
            for reason in flows.reasons(flows.whole([item])) or ["a column's name is not known"]:
                new.flow |= flows.unknown(reason, READ)
