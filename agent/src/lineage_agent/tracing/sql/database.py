"""Which table a name means, as a script goes along."""

from collections.abc import Iterator, Mapping, Sequence

from lineage_agent.tracing.sql.dialects import Rules
from lineage_agent.tracing.sql.lookup import Lookup
from lineage_agent.tracing.sql.model import Column, Name, Table
from lineage_agent.tracing.sql.plan import Changes
from lineage_agent.tracing.sql.relations import Origin, Relation

_TEMPORARY_SCHEMAS = {"postgres": ("pg_temp",), "duckdb": ("temp",), "sqlite": ("temp",), "bigquery": ("_SESSION",)}


class Database:
    """`fates` has each table's last name, or None if it is dropped, as an earlier pass has found them."""

    def __init__(self, lookup: Lookup, rules: Rules, changes: Changes, fates: Mapping[Origin, Name | None]) -> None:
        self.lookup, self.rules, self.changes, self.fates = lookup, rules, changes, fates
        self.statement = 0
        self.database = lookup.session.database
        self.path: Sequence[str] = lookup.session.search_path
        self.schemas = None if (known := lookup.session.schemas) is None else {rules.key(name) for name in known}
        self.emptied_schemas: set[str] = set()
        self.renamed_schemas: set[str] = set()
        self.temporary: dict[str, Relation] = {}
        # None where the script has dropped a table or renamed it.
        self.lasting: dict[Name, Relation | None] = {}
        self.all: list[Relation] = []
        # The columns of renamed tables, which a catalog that is read after the script has under their last names.
        self.shapes: Mapping[Origin, Sequence[Column]] = {}
        # The tables of the script's own views, by the identity of the nodes that name them.
        self.bound: dict[int, Relation | None] = {}

    def candidates(self, name: Name, path: Sequence[str] | None = None) -> Iterator[Name]:
        rules = self.rules
        database = name.database or self.database
        if name.schema or name.database:
            yield Name(database, name.schema or rules.default_schema, name.table)
            if rules.name == "duckdb" and not name.database:
                yield Name(name.schema, "main", name.table)
            return
        if rules.is_postgres and name.table.startswith("pg_"):
            yield Name(database, "pg_catalog", name.table)
        for schema in self.path if path is None else path:
            yield Name(database, self.lookup.session.user if schema == "$user" else schema, name.table)
        if rules.name == "duckdb":
            yield Name(database, "main", name.table)

    def may_be_temporary(self, name: Name) -> bool:
        own = _TEMPORARY_SCHEMAS.get(self.rules.name, ())
        return not name.schema or name.schema in own or name.database in own

    def temporary_key(self, name: Name) -> str:
        # Snowflake and MySQL keep a temporary table in an ordinary schema.
        if self.rules.name in ("mysql", "snowflake"):
            return "\0".join(self.rules.table_key(next(self.candidates(name), name)))
        return (
            self.rules.table_key(name).table if self.may_be_temporary(name) else "\0".join(self.rules.table_key(name))
        )

    def find(self, name: Name) -> Relation | None:
        if found := self.temporary.get(self.temporary_key(name)):
            earlier = self.path[: self.path.index("pg_temp")] if "pg_temp" in self.path and not name.schema else ()
            shadowing = (self.find(name._replace(schema=schema)) for schema in earlier)
            return next(filter(None, shadowing), found)
        possible: dict[Name, Table | Relation | None] = {}
        for candidate in self.candidates(name):
            table = self.lookup.table(candidate)
            candidate = table.name if table else candidate
            key = self.rules.table_key(candidate)
            if key in self.lasting:
                if (relation := self.lasting[key]) and not relation.doubt:
                    possible[candidate] = relation
                    break
            elif self.rules.key(candidate.schema) in self.emptied_schemas:
                continue
            elif self._is_replaced(candidate) and self._may_exist(candidate):
                possible[candidate] = None
            elif table:
                possible[candidate] = table
                break
        if len(possible) != 1:
            return None
        ((candidate, known),) = possible.items()
        return known if isinstance(known, Relation) else self._add(candidate, known)

    def _is_replaced(self, name: Name) -> bool:
        return self.changes.is_replaced(name, self.statement) or self.rules.key(name.schema) in self.renamed_schemas

    def _may_exist(self, name: Name) -> bool:
        if name.database != self.database:
            return self.rules.name != "duckdb" or self.lookup.table(name) is not None
        return self.may_have(name.schema)

    def may_have(self, schema: str) -> bool:
        key = self.rules.key(schema)
        return self.schemas is None or key in self.schemas or key in self.renamed_schemas

    def _add(self, name: Name, table: Table | None) -> Relation:
        relation = Relation(self.rules, name, name, list(self.shapes.get(name, ())) or None)
        if table:
            relation.kind, relation.definition, relation.path = table.kind, table.definition, table.search_path
            if not self.changes.is_changed(name, self.statement):
                relation.columns = list(table.columns) or None
        self.all.append(relation)
        self.lasting[self.rules.table_key(name)] = relation
        return relation

    def named(self, name: Name) -> Relation | None:
        """Also one that the catalog lacks, if its name is complete. A bare one may be a temporary table's."""
        if (found := self.find(name)) or self.may_be_temporary(name):
            return found
        place = self.place(name)
        assert place
        if not (found := self.lasting.get(self.rules.table_key(place))):
            found = self._add(place, None)
            found.doubt = self.why_not(name)
        return found

    def why_not(self, name: Name) -> str:
        written = ".".join(filter(None, name))
        if not name.schema and not self.path:
            return self.lookup.failure or f"the schema of {written} is not known"
        if any(self._is_replaced(candidate) for candidate in self.candidates(name)):
            return f"the script drops or renames {written}, so its schema is not known"
        return self.lookup.failure or f"the catalog has no table {written}"

    def place(self, name: Name) -> Name | None:
        """Where a new table goes."""
        candidates = [candidate for candidate in self.candidates(name) if candidate.schema != "pg_catalog"]
        if name.schema or name.database:
            is_database = self.rules.name == "duckdb" and not self._may_exist(candidates[0])
            found: Name | None = candidates[-1] if is_database else next(self.candidates(name))
        else:
            found = next(
                (
                    candidate
                    for candidate in candidates
                    if candidate.database != self.database or self._may_exist(candidate)
                ),
                None,
            )
        return table.name if found and (table := self.lookup.table(found)) else found

    def settle(self, relation: Relation) -> None:
        """Gives it the name that it has as a source: one that it had before the script, or has after it."""
        final = self.fates.get(relation.origin, relation.name)
        if isinstance(relation.origin, int):
            relation.hidden, relation.label = relation.hidden or final is None, final
        else:
            relation.label = final if final == relation.name else relation.origin
        self.lasting[self.rules.table_key(relation.name)] = relation

    def remove(self, relation: Relation) -> None:
        key = self.temporary_key(relation.name)
        if self.temporary.get(key) is relation:
            del self.temporary[key]
        else:
            self.lasting[self.rules.table_key(relation.name)] = None

    def is_there(self, relation: Relation) -> bool:
        return self.lasting.get(self.rules.table_key(relation.name)) is relation

    def catch_up(self, relation: Relation) -> None:
        """After the script's last change to a table, a catalog that was read after the script is true of it."""
        name = relation.name
        if relation.hidden or not self.changes.is_changed(name, 0) or self.changes.is_changed(name, self.statement + 1):
            return
        if (table := self.lookup.table(name)) and table.columns:
            names = [self.rules.key(column.name) for column in relation.columns or table.columns]
            if names == [self.rules.key(column.name) for column in table.columns]:
                relation.columns, relation.kind = list(table.columns), table.kind
                relation.definition = table.definition
