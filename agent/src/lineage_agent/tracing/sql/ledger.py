"""What a script has read and written so far."""

from collections.abc import Sequence

from lineage_agent.tracing.sql import flows
from lineage_agent.tracing.sql.database import Database
from lineage_agent.tracing.sql.evaluation import Evaluation
from lineage_agent.tracing.sql.flows import READ, Flow
from lineage_agent.tracing.sql.model import DIRECT, Action, Effect, Name, Statement, Unresolved
from lineage_agent.tracing.sql.parsing import Deadline
from lineage_agent.tracing.sql.relations import Relation
from lineage_agent.tracing.sql.targets import Write


class Ledger:
    def __init__(self, database: Database, deadline: Deadline, after: bool) -> None:
        self.database, self.rules, self.deadline, self.after = database, database.rules, deadline, after
        self.evaluation = Evaluation(database, deadline)
        self.inputs: set[Name] = set()
        self.statements: list[Statement] = []
        self.effects: list[Effect] = []
        self.notes: list[Unresolved] = []
        # Tables that were there before the script, by the names that it has freed.
        self.dropped: dict[Name, Relation] = {}
        # Temporary tables with ON COMMIT.
        self.ending: list[Relation] = []
        # Tables of a schema that has been renamed.
        self.lost: list[Relation | None] = []
        # The search path before SET LOCAL.
        self.lasting_path: Sequence[str] | None = None

    def note(self, table: Name | None, reason: str, column: str = "") -> None:
        self.notes.append(Unresolved(table, column, reason))

    def note_unknown(self, flow: Flow) -> None:
        for reason in flows.reasons(flow):
            self.note(None, reason)

    def read(self, flow: Flow) -> None:
        names = sorted({table for table, _, kind in flow if table and (kind == READ or kind in DIRECT)})
        self.inputs.update(names)
        self.effects += [Effect("select", name) for name in names]

    def effect(self, action: Action, relation: Relation, previous: Name | None = None) -> None:
        relation.is_output = True
        if not relation.hidden:
            self.effects.append(Effect(action, relation.name, previous))

    def takes_name(self, name: Name) -> bool:
        """Says whether another table has had it. That one is then replaced, not dropped."""
        key = self.rules.table_key(name)
        self.dropped.pop(key, None)
        return key in self.database.lasting

    def write(self, write: Write) -> None:
        target = write.target
        everything = flows.whole(write.fields) | write.flow
        self.read(everything)
        if target.doubt:
            self.note(None if target.hidden else target.name, target.doubt)
            self.note_unknown(everything if target.hidden else flows.NOTHING)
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
        self._put(write)
        if write.verb == "insert" or not (write.whole or write.fields):
            target.flow |= write.flow
        self.effect("write" if write.verb != "delete" else "truncate" if write.whole else "delete", target)

    def _put(self, write: Write) -> None:
        target, key = write.target, self.rules.key
        spellings = {key(column.name): column.name for column in target.columns or ()}
        for item in [*write.fields, *self.evaluation.generated(write)]:
            if item.name is None or item.gap:
                for reason in flows.reasons(flows.whole([item])):
                    target.spoil(reason)
                target.flow |= {(table, "", READ) for table, _, _ in item.flow if table}
            elif target.columns is not None and key(item.name) not in spellings:
                self.note(None if target.hidden else target.name, f"{target.name.table} has no such column", item.name)
                self.evaluation.missing.add(item.name)
            elif write.verb == "insert":
                target.put(spellings.get(key(item.name), item.name), item.flow)
            else:
                # An UPDATE's condition tells only on the columns that it sets.
                name = spellings.get(key(item.name), item.name)
                builds_on_itself = any(edge[:2] == (target.label or target.name, name) for edge in item.flow)
                target.put(name, item.flow | write.flow, instead=write.whole and not builds_on_itself)
