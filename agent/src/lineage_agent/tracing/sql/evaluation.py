"""Traces one query or change against the tables as they are at that moment."""

from collections.abc import Sequence

from sqlglot import exp

from lineage_agent.tracing.sql import ctes, flows, plan, queries, reading, steps
from lineage_agent.tracing.sql.database import Database
from lineage_agent.tracing.sql.flows import TRANSFORMATION, Field, Rows
from lineage_agent.tracing.sql.model import Name
from lineage_agent.tracing.sql.parsing import Deadline
from lineage_agent.tracing.sql.relations import Relation
from lineage_agent.tracing.sql.scopes import Scope
from lineage_agent.tracing.sql.splitting import statements
from lineage_agent.tracing.sql.targets import Write
from lineage_agent.tracing.sql.values import flow_of
from lineage_agent.tracing.sql.writes import trace_write

_WRITES = (exp.Insert, exp.Update, exp.Delete, exp.Merge, exp.MultitableInserts)


class Evaluation:
    """With `through_views`, lasting views are looked through too. Writes wait, so that all parts see the same rows."""

    def __init__(self, database: Database, deadline: Deadline, through_views: bool = False) -> None:
        self.database, self.rules, self.deadline = database, database.rules, deadline
        self.writes: list[Write] = []
        self.views: dict[Relation, Rows] = {}
        self.missing: set[str] = set()
        self._through_views = through_views
        self._as_cataloged: Evaluation | None = None

    def run(self, tree: exp.Expr) -> Rows:
        return self.query(tree, Scope(self))

    def query(self, node: exp.Expr, scope: Scope) -> Rows:
        self.deadline.check()
        scope = ctes.with_ctes(node, scope)
        return trace_write(node, scope, self) if isinstance(node, _WRITES) else queries.query(node, scope)

    def table(self, node: exp.Expr) -> tuple[Name | None, Rows]:
        if not (name := self.rules.table_name(node)):
            return None, flows.unknown_rows("a table is a file, a stage or a parameter")
        if not (relation := self.database.bound.get(id(node)) or self.database.named(name)):
            return name, flows.unknown_rows(self.database.why_not(name))
        if relation.kind == "view" and (relation.hidden or self._through_views):
            return relation.name, self.definition(relation)
        return relation.name, relation.rows()

    def target(self, node: exp.Expr) -> Relation:
        return self.target_named(self.rules.table_name(node))

    def target_named(self, name: Name | None) -> Relation:
        """One that cannot be told is hidden, so that it is no output."""
        if name and (found := self.database.named(name)):
            return found
        doubt = self.database.why_not(name) if name else "a target is a file, a function or a parameter"
        return Relation(self.rules, name or Name("", "", ""), -1, None, hidden=True, doubt=doubt)

    def bind(self, view: exp.Expr) -> None:
        """In PostgreSQL a view keeps its tables, whatever their names come to mean."""
        for node in view.find_all(exp.Table):
            name = self.rules.table_name(node)
            self.database.bound[id(node)] = self.database.find(name) if name and self.rules.like_postgres else None

    def definition(self, view: Relation) -> Rows:
        if view not in self.views:
            self.views[view] = flows.unknown_rows(f"the view {view.name.table} reads itself")
            rows = self._defined(view)
            if view.columns is not None:
                names = [column.name for column in view.columns]
                fits = flows.has_gap(rows.fields) or len(rows.fields) == len(names)
                fields = (
                    rows.fields
                    if fits
                    else flows.unknown_rows(f"the view {view.name.table} has other columns than its query").fields
                )
                rows = Rows(flows.renamed(fields, names)[: len(names)], rows.flow)
            self.views[view] = rows
        return self.views[view]

    def _defined(self, view: Relation) -> Rows:
        evaluation, tree = self, view.query
        path: Sequence[str] = view.path
        if tree is None:
            text = next(statements(view.definition or "", self.rules))
            found = plan.trees(reading.read(text, self.rules, self.deadline))
            if not found:
                return flows.unknown_rows(f"the definition of {view.name.table} is missing or cannot be parsed")
            evaluation, tree = self._catalog_only(), found[0]
            default = self.database.lookup.session.search_path
            path = path or (default if self.rules.like_postgres else [view.name.schema, *default])
        database = evaluation.database
        before = database.path, database.database
        database.path, database.database = path, view.name.database or database.database
        try:
            database.lookup.ask(
                place for name in plan.names_in(tree, self.rules) for place in database.candidates(name)
            )
            return evaluation.run(tree)
        finally:
            database.path, database.database = before

    def _catalog_only(self) -> "Evaluation":
        """A definition from the catalog names the catalog's tables, and none that the script has made."""
        if self._as_cataloged is None:
            database = Database(self.database.lookup, self.rules, plan.Changes((), (), self.rules), {})
            self._as_cataloged = Evaluation(database, self.deadline, self._through_views)
            self._as_cataloged._as_cataloged = self._as_cataloged
        return self._as_cataloged

    def generated(self, write: Write) -> list[Field]:
        """The generated columns that the write changes."""
        target, key = write.target, self.rules.key
        columns = [column for column in target.columns or () if column.generated]
        if not columns or not write.fields:
            return []
        given = {key(item.name): item for item in write.fields if item.name}
        others = [
            item._replace(flow=flows.NOTHING) if write.verb == "insert" else item for item in target.rows().fields
        ]
        scope = Scope(self)
        scope.add(None, Rows([given.get(key(item.name or ""), item) for item in others]))
        found = []
        for column in columns:
            step = reading.read(f"SELECT {column.generated}", self.rules, self.deadline)
            if not isinstance(step, steps.Run):
                found.append(Field(column.name, flows.unknown("its expression cannot be parsed")))
            elif write.verb == "insert" or any(
                self.rules.key_of(used.this) in given for used in step.tree.find_all(exp.Column)
            ):
                found.append(Field(column.name, flow_of(step.tree.expressions, TRANSFORMATION, scope)))
                given[key(column.name)] = found[-1]
                scope = Scope(self)
                scope.add(None, Rows([given.get(key(item.name or ""), item) for item in others]))
        return found
