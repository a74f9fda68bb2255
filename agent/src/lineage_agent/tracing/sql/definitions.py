"""Reads CREATE, ALTER and DROP from their tokens. Their many options mean nothing here, and sqlglot knows only some."""

from collections.abc import Iterator

from sqlglot import exp
from sqlglot.errors import ParseError

from lineage_agent.tracing.sql.model import Column, Kind, Name
from lineage_agent.tracing.sql.parsing import Reader
from lineage_agent.tracing.sql.steps import Alter, ColumnChange, Create, Drop, Function, Rename, Schema, Step

_KINDS: dict[str, Kind] = {"TABLE": "table", "VIEW": "view", "MATERIALIZED VIEW": "materialized view"}
_TEMPORARY = ("TEMP", "TEMPORARY", "VOLATILE")
_ADJECTIVES = (
    *_TEMPORARY,
    *("OR REPLACE", "OR ALTER", "GLOBAL", "LOCAL", "UNLOGGED", "FOREIGN", "EXTERNAL", "TRANSIENT", "SECURE"),
    *("RECURSIVE", "DYNAMIC", "ICEBERG", "HYBRID", "SNAPSHOT", "MULTISET", "FORCE", "VIRTUAL"),
)
_CONSTRAINTS = ("CONSTRAINT", "PRIMARY KEY", "FOREIGN KEY", "UNIQUE", "CHECK", "EXCLUDE USING", "EXCLUDE (")
_MYSQL_INDEXES = ("KEY", "INDEX", "FULLTEXT", "SPATIAL", "PARTITION")
_AFTER_TYPE = (
    *("NOT", "NULL", "DEFAULT", "PRIMARY KEY", "UNIQUE", "CHECK", "REFERENCES", "CONSTRAINT", "GENERATED", "COLLATE"),
    *("AS", "USING", "COMPRESSION", "STORAGE", "OPTIONS", "FIRST", "AFTER"),
)
_VIEW_ENDINGS = ("WITH CHECK OPTION", "WITH LOCAL CHECK OPTION", "WITH CASCADED CHECK OPTION", "WITH NO SCHEMA BINDING")


def _adjectives(reader: Reader) -> set[str]:
    found = set(iter(lambda: reader.take(*_ADJECTIVES), ""))
    if reader.word in ("ALGORITHM", "DEFINER", "SQL SECURITY"):
        reader.until("VIEW", "FUNCTION", "PROCEDURE", "TRIGGER", "EVENT")
    return found


def _schema_word(reader: Reader) -> str:
    return reader.take("SCHEMA", "DATABASE") if reader.rules.name == "mysql" else reader.take("SCHEMA")


def create(reader: Reader) -> Step | None:
    adjectives = _adjectives(reader)
    if _schema_word(reader):
        reader.take("IF NOT EXISTS", "AUTHORIZATION")
        return Schema("CREATE", [reader.name().table])
    if reader.take("FUNCTION", "MACRO"):
        reader.take("IF NOT EXISTS")
        pure = reader.has("IMMUTABLE") and not (reader.has("RETURNS SETOF") or reader.has("RETURNS TABLE"))
        return None if pure else Function(reader.name().table.lower())
    if not (kind := reader.take(*_KINDS)) or reader.take("FUNCTION"):
        return None
    if_absent = bool(reader.take("IF NOT EXISTS"))
    name = reader.name()
    temporary = not adjectives.isdisjoint(_TEMPORARY) or name.table.startswith("#") or name.schema == "pg_temp"
    step = Create(name, _KINDS[kind], temporary, bool(adjectives & {"OR REPLACE", "OR ALTER"}), if_absent)
    if reader.take("LIKE", "PARTITION OF"):
        step.columns = [reader.name()]
        return step
    if not reader.take("COPY GRANTS") and reader.take("CLONE", "COPY"):
        step.query = select_all(reader.until("AT", "BEFORE", "FOR", "OPTIONS", "COPY"))
        return step
    if reader.take("CLUSTER BY"):
        reader.take("LINEAR")
        reader.bracketed()
    reader.take("COPY GRANTS")
    if reader.word == "(" and reader.words[reader.position + 1 :][:1] not in (["SELECT"], ["WITH"]):
        for item in reader.bracketed().items():
            if item.take("LIKE"):
                step.columns.append(item.name())
            elif not _is_constraint(item):
                step.columns.append(_column(item))
    if reader.take("INHERITS"):
        step.parents = [item.name() for item in reader.bracketed().items()]
    options = reader.until("AS", "SELECT", *["("] * (reader.word == "("))
    step.on_commit = next((what for what in ("DROP", "DELETE") if options.has(f"ON COMMIT {what}")), "")
    reader.take("AS")
    if reader:
        step.filled = reader.cut("WITH NO DATA", "WITH DATA", *_VIEW_ENDINGS) != "WITH NO DATA"
        step.definition = reader.rest()
        if "RECURSIVE" in adjectives:
            names = ", ".join(_quoted(column.name) for column in step.columns if isinstance(column, Column))
            own = _quoted(name.table)
            step.definition = f"WITH RECURSIVE {own} ({names}) AS ({step.definition}) SELECT * FROM {own}"
            reader = reader.other(step.definition)
        step.query = reader.tree()
    elif step.kind != "table" or not (step.columns or step.parents or ")" in reader.words):
        raise ParseError("no columns")
    return step


def select_all(reader: Reader) -> exp.Expr:
    return reader.other(f"SELECT * FROM {reader.rest()}").tree()


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def _is_constraint(item: Reader) -> bool:
    indexes = _MYSQL_INDEXES if item.rules.name == "mysql" else ("INDEX", "PERIOD FOR") * (item.rules.name == "tsql")
    return bool(item.take(*_CONSTRAINTS, *indexes))


def _column(item: Reader) -> Column:
    name = item.identifier()
    kind = item.rules.type_name(item.until(*_AFTER_TYPE).rest())
    start, generated = item.position, "" if item.rules.name == "tsql" and "IDENTITY" in item.words else None
    item.until("AS")
    if item.take("AS") and item.word not in ("IDENTITY", "ROW"):
        generated = (
            item.bracketed() if item.word == "(" and item.rules.name != "tsql" else item.until("PERSISTED")
        ).rest()
    item.position = start
    return Column(name, kind, None, generated)


def drop(reader: Reader) -> Step | None:
    _adjectives(reader)
    if not (kind := _schema_word(reader) or reader.take(*_KINDS)):
        return None
    if_exists = bool(reader.take("IF EXISTS"))
    names = table_names(reader)
    return Drop(names, if_exists) if kind in _KINDS else Schema("DROP", [name.table for name in names])


def table_names(reader: Reader) -> list[Name]:
    names = []
    for item in reader.items():
        item.take("ONLY")
        names.append(item.name())
        while item.take("*", "CASCADE", "RESTRICT", "RESTART IDENTITY", "CONTINUE IDENTITY", "PURGE", "CONSTRAINTS"):
            pass
        if item:
            raise ParseError("text is left")
    return names


def alter(reader: Reader) -> Step | None:
    _adjectives(reader)
    if _schema_word(reader):
        reader.take("IF EXISTS")
        old = reader.name()
        return Schema("ALTER", [old.table, reader.name().table]) if reader.take("RENAME TO", "SWAP WITH") else None
    if not reader.take(*_KINDS) or reader.take("ALL IN"):
        return None
    if_exists = bool(reader.take("IF EXISTS"))
    reader.take("ONLY")
    name = reader.name()
    reader.take("*")
    if how := reader.take("RENAME TO", "RENAME AS", "SWAP WITH"):
        return Rename([(name, reader.name())], if_exists, swap=how == "SWAP WITH")
    if reader.take("SET SCHEMA"):
        return Rename([(name, name._replace(schema=reader.identifier()))], if_exists)
    if reader.word in ("AS", "APPEND", "SWITCH", "EXCHANGE"):
        raise ParseError("rows or a definition change")
    return Alter(name, list(_changes(reader)), if_exists)


def _changes(reader: Reader) -> Iterator[ColumnChange]:
    verb = ""
    for item in reader.items():
        # Snowflake and T-SQL say ADD or DROP once for several columns.
        repeated = verb if reader.rules.name in ("snowflake", "tsql") else ""
        verb = item.take("ADD", "DROP", "RENAME", "ALTER", "CHANGE", "MODIFY") or repeated
        if not item.take("COLUMN", "COLUMNS") and _is_constraint(item):
            continue
        item.take("IF NOT EXISTS", "IF EXISTS")
        if verb == "ADD":
            for part in item.bracketed().items() if item.word == "(" else [item]:
                yield ColumnChange(None, _column(part), after=_place(part))
        elif verb == "DROP":
            yield ColumnChange(item.identifier(), None)
        elif verb == "RENAME":
            old = item.identifier()
            if not item.take("TO"):
                raise ParseError("no new name")
            yield ColumnChange(old, Column(item.identifier()))
        elif verb in ("CHANGE", "MODIFY") and reader.rules.name == "mysql":
            old = item.identifier() if verb == "CHANGE" else ""
            column = _column(item)
            yield ColumnChange(old or column.name, column, after=_place(item))
        elif verb == "ALTER":
            old = item.identifier()
            if item.take("TYPE", "SET DATA TYPE", "SET TYPE"):
                column = Column(old, reader.rules.type_name(item.until("USING", "COLLATE").rest()))
                item.until("USING")
                yield ColumnChange(old, column, item.tree() if item.take("USING") else None)


def _place(item: Reader) -> str | None:
    item.until("FIRST", "AFTER")
    return item.identifier() if item.take("AFTER") else "" if item.take("FIRST") else None
