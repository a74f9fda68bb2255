"""What writing, CREATE, ALTER and DROP do to the tables."""

from collections.abc import Sequence

from lineage_agent.tracing.sql import flows, steps
from lineage_agent.tracing.sql.database import Database
from lineage_agent.tracing.sql.evaluation import Evaluation
from lineage_agent.tracing.sql.flows import READ, TRANSFORMATION, Field, Flow, Rows
from lineage_agent.tracing.sql.model import DIRECT, Action, Column, Effect, Name, Statement, Unresolved
from lineage_agent.tracing.sql.parsing import Deadline
from lineage_agent.tracing.sql.relations import Relation
from lineage_agent.tracing.sql.scopes import Scope
from lineage_agent.tracing.sql.sources import numbered
from lineage_agent.tracing.sql.values import flow_of
from lineage_agent.tracing.sql.writes import Write


class Changer:
    def __init__(self, database: Database, deadline: Deadline, after: bool) -> None:
        self.database, self.rules, self.deadline, self.after = database, database.rules, deadline, after
        self.evaluation = Evaluation(database, deadline)
        self.inputs: set[Name] = set()
        self.statements: list[Statement] = []
        self.effects: list[Effect] = []
        self.notes: list[Unresolved] = []
        # Tables that were there before the script, by the names that it has freed.
        self.dropped: dict[Name, Relation] = {}
        self.ending: list[Relation] = []
        self.lost: list[Relation | None] = []
        self.lasting_path: Sequence[str] | None = None

    def note(self, table: Name | None, reason: str, column: str = "") -> None:
        self.notes.append(Unresolved(table, column, reason))

    def read(self, flow: Flow) -> None:
        names = sorted({table for table, _, kind in flow if table and (kind == READ or kind in DIRECT)})
        self.inputs.update(names)
        self.effects += [Effect("select", name) for name in names]

    def effect(self, action: Action, relation: Relation, previous: Name | None = None) -> None:
        relation.is_output = True
        if not relation.hidden:
            self.effects.append(Effect(action, relation.name, previous))

    def write(self, write: Write) -> None:
        target, key = write.target, self.rules.key
        everything = flows.whole(write.fields) | write.flow
        self.read(everything)
        if target.doubt:
            self.note(None if target.hidden else target.name, target.doubt)
        if target.hidden:
            self.evaluation.views.clear()
            if target.kind == "view":
                self.note(None, f"what is written to the temporary view {target.name.table} is not followed")
        if write.whole and write.verb != "update":
            target.empty()
            if not target.hidden and target.change in (None, "ALTER", "OVERWRITE"):
                target.change = "TRUNCATE"
        if write.verb == "insert" and target.change == "TRUNCATE":
            target.change = "OVERWRITE"
        spellings = {key(column.name): column.name for column in target.columns or ()}
        for item in [*write.fields, *self.evaluation.generated(write)]:
            if item.name is None or item.gap:
                for reason in {reason for table, reason, _ in flows.whole([item]) if table is None}:
                    target.spoil(reason)
                target.flow |= {(table, "", READ) for table, _, _ in item.flow if table}
            elif target.columns is not None and key(item.name) not in spellings:
                self.note(None if target.hidden else target.name, f"{target.name.table} has no such column", item.name)
            else:
                name = spellings.get(key(item.name), item.name)
                kept = any(
                    table == (target.label or target.name) and key(column) == key(name)
                    for table, column, _ in item.flow
                )
                # Whether a value is set tells on that column, and on no other that is later read.
                flow = item.flow | write.flow if write.verb == "update" else item.flow
                target.put(name, flow, instead=write.whole and write.verb == "update" and not kept)
        if write.verb != "update" or not write.fields:
            target.flow |= flows.NOTHING if write.whole and write.verb == "delete" else write.flow
        self.effect("write" if write.verb != "delete" else "truncate" if write.whole else "delete", target)

    def create(self, step: steps.Create) -> Action | None:
        database = self.database
        place = step.name if step.temporary else database.place(step.name)
        if not place:
            self.note(None, f"the schema of the new table {step.name.table} is not known")
            database.temporary[database.temporary_key(step.name)] = self.evaluation.target_named(None)
            return None
        if step.temporary:
            old = database.temporary.get(database.temporary_key(place))
        else:
            old = database.find(place) if step.if_absent else database.lasting.get(self.rules.table_key(place))
        if old and step.if_absent:
            if self.after and step.query and not isinstance(old.origin, int):
                self.note(old.name, "it is not known whether CREATE IF NOT EXISTS made the table, or found it")
            return None
        rows = self.evaluation.run(step.query) if step.query else None
        columns, fields = self._columns(step, rows, place)
        new = Relation(self.rules, place, database.statement, columns, step.kind, hidden=step.temporary)
        if step.kind != "table" and step.query:
            new.query, new.definition, new.path = step.query, step.definition, database.path
            self.evaluation.bind(step.query)
        database.all.append(new)
        if step.temporary:
            database.temporary[database.temporary_key(place)] = new
            new.on_commit = step.on_commit
            self.ending += [new] * bool(step.on_commit)
        else:
            replaces = (
                self.dropped.pop(self.rules.table_key(place), None) or self.rules.table_key(place) in database.lasting
            )
            new.change = "OVERWRITE" if step.replace or replaces else "CREATE"
            database.settle(new)
            database.catch_up(new)
        if old or not self.rules.like_postgres:
            self.evaluation.views.clear()
        if rows and step.filled and not (new.hidden and step.kind == "view"):
            self.read(flows.whole(rows.fields) | rows.flow)
            for item in fields:
                if item.name and not item.gap:
                    new.put(item.name, item.flow)
                else:
                    flow = flows.whole([item]) if item.gap else flows.NOTHING
                    reasons = {reason for table, reason, _ in flow if table is None} or {"a column's name is not known"}
                    new.flow |= flows.union(flows.unknown(reason, READ) for reason in reasons)
            new.flow |= rows.flow
        for write in self.evaluation.writes if step.filled else ():
            self.write(write)
        self.effect("replace" if step.replace else "create", new)
        return "replace" if step.replace else "create"

    def _columns(
        self, step: steps.Create, rows: Rows | None, place: Name
    ) -> tuple[list[Column] | None, Sequence[Field]]:
        listed: dict[str, Column] = {}
        for item in (*step.parents, *step.columns):
            like = self.database.find(item) if isinstance(item, Name) else None
            if isinstance(item, Name) and not (like and like.columns):
                return None, ()
            found = [column._replace(generated=None) for column in like.columns or ()] if like else [item]
            listed |= {self.rules.key(column.name): column for column in found if isinstance(column, Column)}
        columns = list(listed.values())
        if rows is None:
            return columns or None, ()
        fields = rows.fields
        if self.rules.name == "mysql" and step.kind == "table":
            # MySQL matches the listed columns with the query's by name.
            selected = {self.rules.key(item.name or "") for item in fields}
            fields = [
                *(Field(column.name, flows.NOTHING) for key, column in listed.items() if key not in selected),
                *fields,
            ]
        else:
            fields = flows.renamed(fields, [column.name for column in columns])
        if self.rules.name == "duckdb":
            fields = numbered(fields)
        if flows.has_gap(fields):
            return None, fields
        if any(item.name is None for item in fields):
            final = (
                self.after
                and not step.temporary
                and not self.database.changes.is_changed(place, self.database.statement + 1)
            )
            table = self.database.lookup.table(place) if final else None
            if table and len(table.columns) == len(fields):
                fields = [
                    item._replace(name=item.name or column.name)
                    for item, column in zip(fields, table.columns, strict=True)
                ]
            elif step.temporary:
                fields = [item._replace(name=item.name or f"({number})") for number, item in enumerate(fields)]
            else:
                return None, fields
        return [Column(item.name or "", item.type) for item in fields], fields

    def drop(self, step: steps.Drop) -> Action:
        for name in step.names:
            if relation := self.database.find(name) if step.if_exists else self.database.named(name):
                self.discard(relation)
            elif not step.if_exists:
                self.note(None, self.database.why_not(name))
            elif (place := self.database.place(name)) and not self.database.lookup.failure:
                self.database.lasting[self.rules.table_key(place)] = None
        return "drop"

    def discard(self, relation: Relation) -> None:
        self.effect("drop", relation)
        self.database.remove(relation)
        self.evaluation.views.clear()
        if isinstance(relation.origin, Name):
            self.dropped[self.rules.table_key(relation.origin)] = relation

    def rename(self, step: steps.Rename) -> Action:
        database = self.database
        for old, new in step.pairs:
            if not (relation := database.find(old) if step.if_exists else database.named(old)):
                self.note(None, database.why_not(old))
                if (place := database.place(new._replace(schema=new.schema or old.schema))) and self.after:
                    database.lasting.pop(self.rules.table_key(place), None)
                continue
            # MySQL and Snowflake take a bare new name to be in the current schema.
            own = relation.name._replace(table=new.table)
            bare = not new.schema and self.rules.name not in ("mysql", "snowflake")
            place = own if bare or relation in database.temporary.values() else database.place(new) or own
            other = database.named(new) if step.swap else None
            before = relation.name
            database.remove(relation)
            self._move(relation, other.name if other else place)
            if other:
                self._move(other, before)
        self.evaluation.views.clear()
        return "rename"

    def _move(self, relation: Relation, place: Name) -> None:
        database, before, key = self.database, relation.name, self.rules.table_key(place)
        relation.name, relation.was_renamed = place, True
        if relation.hidden and relation.change is None:
            database.temporary[database.temporary_key(place)] = relation
            return
        replaces = self.dropped.pop(key, None) or key in database.lasting
        database.catch_up(relation)
        if isinstance(origin := relation.origin, Name):
            if relation.previous is None and not relation.was_emptied:
                relation.flow.add((origin, "", READ))
                for column in relation.columns or ():
                    if first := relation.first_names.get(self.rules.key(column.name), column.name):
                        relation.put(column.name, frozenset({(origin, first, flows.IDENTITY)}))
            relation.change, relation.previous = "RENAME", origin
        elif replaces:
            relation.change = "OVERWRITE"
        database.settle(relation)
        self.effect("rename", relation, before)

    def alter(self, step: steps.Alter) -> Action | None:
        if not (relation := self.database.find(step.name)):
            if step.changes and not step.if_exists:
                self.note(None, self.database.why_not(step.name))
            return None
        for change in step.changes:
            self._change_column(relation, change)
        self.database.catch_up(relation)
        self.evaluation.views.clear()
        relation.change = relation.change or (None if relation.hidden else "ALTER")
        self.effect("alter", relation)
        return "alter"

    def _change_column(self, relation: Relation, change: steps.ColumnChange) -> None:
        key, columns, new = self.rules.key, relation.columns or [], change.new
        old = key(change.old or "")
        if change.using and new:
            scope = Scope(self.evaluation)
            scope.add(relation.name.table, Rows(relation.rows().fields))
            flow = flow_of([change.using], TRANSFORMATION, scope)
            self.write(Write(relation, "update", [Field(new.name, flow)], whole=True))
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
                    [key(column.name) for column in columns].index(key(change.after)) + 1
                    if change.after and columns
                    else 0
                )
            columns.insert(position, new)
