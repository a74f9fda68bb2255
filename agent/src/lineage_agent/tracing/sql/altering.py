"""Applies DROP, RENAME and ALTER."""

from lineage_agent.tracing.sql import flows, steps
from lineage_agent.tracing.sql.flows import READ, TRANSFORMATION, Field, Rows
from lineage_agent.tracing.sql.ledger import Ledger
from lineage_agent.tracing.sql.model import Action, Name
from lineage_agent.tracing.sql.relations import Relation
from lineage_agent.tracing.sql.scopes import Scope
from lineage_agent.tracing.sql.targets import Write
from lineage_agent.tracing.sql.values import flow_of


def drop(ledger: Ledger, step: steps.Drop) -> Action:
    for name in step.names:
        if relation := ledger.database.find(name) if step.if_exists else ledger.database.named(name):
            discard(ledger, relation)
        elif not step.if_exists:
            ledger.note(None, ledger.database.why_not(name))
        elif (place := ledger.database.place(name)) and not ledger.database.lookup.failure:
            ledger.database.lasting[ledger.rules.table_key(place)] = None
    return "drop"


def discard(ledger: Ledger, relation: Relation) -> None:
    ledger.effect("drop", relation)
    ledger.database.remove(relation)
    ledger.evaluation.views.clear()
    if isinstance(relation.origin, Name):
        ledger.dropped[ledger.rules.table_key(relation.origin)] = relation


def rename(ledger: Ledger, step: steps.Rename) -> Action:
    database = ledger.database
    for old, new in step.pairs:
        if not (relation := database.find(old) if step.if_exists else database.named(old)):
            ledger.note(None, database.why_not(old))
            if (place := database.place(new._replace(schema=new.schema or old.schema))) and ledger.after:
                database.lasting.pop(ledger.rules.table_key(place), None)
            continue
        # MySQL and Snowflake take a bare new name to be in the current schema.
        own = relation.name._replace(table=new.table)
        bare = not new.schema and ledger.rules.name not in ("mysql", "snowflake")
        place = own if bare or relation in database.temporary.values() else database.place(new) or own
        other = database.named(new) if step.swap else None
        before = relation.name
        database.remove(relation)
        _move(ledger, relation, other.name if other else place)
        if other:
            _move(ledger, other, before)
    ledger.evaluation.views.clear()
    return "rename"


def _move(ledger: Ledger, relation: Relation, place: Name) -> None:
    database, before = ledger.database, relation.name
    relation.name, relation.was_renamed = place, True
    if relation.hidden and relation.change is None:
        database.temporary[database.temporary_key(place)] = relation
        return
    replaces = ledger.takes_name(place)
    database.catch_up(relation)
    if isinstance(origin := relation.origin, Name):
        if relation.previous is None and not relation.was_emptied:
            relation.flow.add((origin, "", READ))
            for column in relation.columns or ():
                if first := relation.first_names.get(ledger.rules.key(column.name), column.name):
                    relation.put(column.name, frozenset({(origin, first, flows.IDENTITY)}))
        relation.change, relation.previous = "RENAME", origin
    elif replaces:
        relation.change = "OVERWRITE"
    database.settle(relation)
    ledger.effect("rename", relation, before)


def alter(ledger: Ledger, step: steps.Alter) -> Action | None:
    if not (relation := ledger.database.find(step.name)):
        if step.changes and not step.if_exists:
            ledger.note(None, ledger.database.why_not(step.name))
        return None
    for change in step.changes:
        _change_column(ledger, relation, change)
    ledger.database.catch_up(relation)
    ledger.evaluation.views.clear()
    relation.change = relation.change or (None if relation.hidden else "ALTER")
    ledger.effect("alter", relation)
    return "alter"


def _change_column(ledger: Ledger, relation: Relation, change: steps.ColumnChange) -> None:
    key, columns, new = ledger.rules.key, relation.columns or [], change.new
    old, relation.was_reshaped = key(change.old or ""), True
    if change.using and new:
        scope = Scope(ledger.evaluation)
        scope.add(relation.name.table, Rows(relation.rows().fields))
        flow = flow_of([change.using], TRANSFORMATION, scope)
        ledger.write(Write(relation, "update", [Field(new.name, flow)], whole=True))
    if (held := relation.content.pop(old, None)) and new:
        relation.content[key(new.name)] = new.name, held[1]
    keys = [key(column.name) for column in columns]
    position = keys.index(old) if old in keys else len(columns)
    if new and not change.old and key(new.name) in keys:
        return
    if new:
        relation.first_names[key(new.name)] = relation.first_names.get(old, change.old or "")
    if old in keys:
        was = columns.pop(position)
        new = new and was._replace(name=new.name, type=new.type if key(new.name) == old else was.type)
    if new and (old in keys or not change.old):
        if change.after is not None:
            position = (
                [key(column.name) for column in columns].index(key(change.after)) + 1 if change.after and columns else 0
            )
        columns.insert(position, new)
