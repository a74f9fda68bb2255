"""Applies a script's steps, one after another."""

from collections.abc import Sequence

from sqlglot import exp

from lineage_agent.tracing.sql import altering, creating, flows, steps
from lineage_agent.tracing.sql.flows import NOTHING, Field
from lineage_agent.tracing.sql.ledger import Ledger
from lineage_agent.tracing.sql.model import Action, Statement
from lineage_agent.tracing.sql.parsing import TimeIsUp
from lineage_agent.tracing.sql.plan import Line
from lineage_agent.tracing.sql.targets import Write


class Script(Ledger):
    def run(self, lines: Sequence[Line]) -> None:
        for number, (step, part) in enumerate(lines):
            self.deadline.check()
            self.database.statement, self.effects, self.evaluation.writes = number, [], []
            try:
                action = self._apply(step) if step else None
            except TimeIsUp:
                raise
            except Exception as error:
                # A tree that is too deep, or of a shape that is not expected, must cost only its statement.
                self._opaque(self._instead(step, f"could not be traced ({type(error).__name__})"))
                action = None
            self.statements.append(Statement(action, list(dict.fromkeys(self.effects)), part))

    def _instead(self, step: steps.Step | None, reason: str) -> steps.Opaque:
        if isinstance(step, steps.Create):
            bare = steps.Create(step.name, step.kind, step.temporary, if_absent=step.if_absent)
            return steps.Opaque(reason, reshaped=[step.name], made=[bare])
        if isinstance(step, steps.Alter | steps.Refresh):
            return steps.Opaque(reason, [step.name], [step.name])
        changes = (
            step.tree.find_all(exp.Insert, exp.Update, exp.Delete, exp.Merge) if isinstance(step, steps.Run) else ()
        )
        tables = (change.this.find(exp.Table) for change in changes if isinstance(change.this, exp.Expr))
        return steps.Opaque(reason, [name for table in tables if table and (name := self.rules.table_name(table))])

    def _apply(self, step: steps.Step) -> Action | None:
        match step:
            case steps.Run():
                return self._run(step.tree)
            case steps.Create():
                return creating.create(self, step)
            case steps.Drop():
                return altering.drop(self, step)
            case steps.Rename():
                return altering.rename(self, step)
            case steps.Alter():
                return altering.alter(self, step)
            case steps.Truncate():
                for name in step.names:
                    self.write(Write(self.evaluation.target_named(name), "delete", whole=True))
                return "truncate"
            case steps.Load():
                return self._load(step)
            case steps.Refresh():
                view = self.evaluation.target_named(step.name)
                rows = self.evaluation.definition(view) if step.filled else flows.Rows([])
                self.write(Write(view, "insert", rows.fields, rows.flow, whole=True))
                return "write"
            case steps.SetPath():
                self._set_path(step)
            case steps.Discard():
                self.database.temporary.clear()
                if step.settings:
                    self._set_path(steps.SetPath(None, step.database))
            case steps.Schema():
                self._schema(step)
            case steps.Transaction() if step.action == "COMMIT":
                self._commit()
            case steps.Opaque():
                self._opaque(step)
        return None

    def _run(self, tree: exp.Expr) -> Action:
        evaluation = self.evaluation
        rows = evaluation.run(tree)
        # Parts of one statement see the same rows, so a DELETE among them never removes what an INSERT adds.
        for write in sorted(evaluation.writes, key=lambda write: ("delete", "update", "insert").index(write.verb)):
            self.write(write)
        read = flows.whole(rows.fields) | rows.flow
        self.read(read)
        self.note_unknown(read)
        if isinstance(tree, exp.Delete):
            return "delete"
        return "select" if isinstance(tree, exp.Query | exp.Values | exp.Pivot) else "write"

    def _load(self, step: steps.Load) -> Action:
        target = self.evaluation.target_named(step.name)
        flow = NOTHING if step.from_client else flows.unknown("it is loaded from a file")
        names = step.columns or [column.name for column in target.columns or () if column.generated is None]
        fields = [Field(name, flow) for name in names] or [Field(None, flows.unknown("its columns are not known"))]
        self.write(Write(target, "insert", fields))
        return "write"

    def _set_path(self, step: steps.SetPath) -> None:
        database = self.database
        self.lasting_path = (self.lasting_path or database.path) if step.local else None
        database.path = database.lookup.session.search_path if step.path is None else step.path
        if step.database and step.database != database.database:
            database.database, database.schemas = step.database, None
        elif self.rules.name == "duckdb" and step.path and not database.may_have(step.path[0]):
            # USE takes a schema or a database.
            database.database, database.path, database.schemas = step.path[0], ["main"], None

    def _schema(self, step: steps.Schema) -> None:
        database, keys = self.database, {self.rules.key(name) for name in step.names}
        if step.action == "ALTER":
            self.note(None, f"statement {database.statement + 1} renames a schema, which is not followed")
        if database.schemas is not None:
            database.schemas = database.schemas - keys if step.action == "DROP" else database.schemas | keys
        if step.action == "CREATE":
            return
        for key, relation in list(database.lasting.items()):
            if self.rules.key(key.schema) not in keys:
                continue
            if step.action == "ALTER":
                del database.lasting[key]
                self.lost.append(relation)
            elif relation:
                altering.discard(self, relation)
        if step.action == "DROP":
            database.emptied_schemas |= keys

    def _commit(self) -> None:
        self.database.path, self.lasting_path = self.lasting_path or self.database.path, None
        for relation in self.ending:
            if relation.on_commit == "DELETE":
                relation.empty()
            elif relation in self.database.temporary.values():
                self.database.remove(relation)
        self.ending = [relation for relation in self.ending if relation.on_commit == "DELETE"]
        self.evaluation.views.clear()

    def _opaque(self, step: steps.Opaque) -> None:
        database = self.database
        reason = f"statement {database.statement + 1} {step.reason}"
        self.note(None, reason)
        for made in step.made:
            if made.temporary or not step.runs_code:
                creating.create(self, made)
        for name in (*step.written, *step.reshaped):
            is_written = name in step.written and not step.runs_code
            if relation := database.named(name) if is_written else database.find(name):
                relation.spoil(reason, columns_too=name in step.reshaped)
                database.catch_up(relation)
                if is_written:
                    self.effect("write", relation)
        if step.runs_code:
            for relation in database.all:
                if relation.hidden and relation.kind != "view":
                    relation.spoil(reason)
        if step.sets_path:
            database.path = []
        self.evaluation.views.clear()
