"""Turns a statement's text into a step."""

import re
from collections.abc import Callable
from contextlib import suppress

from sqlglot import TokenType, exp
from sqlglot.errors import ParseError, SqlglotError

from lineage_agent.tracing.sql import definitions, steps
from lineage_agent.tracing.sql.dialects import Rules
from lineage_agent.tracing.sql.model import Name
from lineage_agent.tracing.sql.parsing import Deadline, Reader, TimeIsUp, function_name
from lineage_agent.tracing.sql.steps import Step

_TRACED = (exp.Query, exp.Values, exp.Pivot, exp.Insert, exp.Update, exp.Delete, exp.Merge, exp.MultitableInserts)
_WITHOUT_LINEAGE = (
    *("ANALYZE", "ANALYSE", "VACUUM", "GRANT", "REVOKE", "DENY", "COMMENT", "LOCK", "UNLOCK", "SHOW", "DESCRIBE"),
    *("DESC", "CHECKPOINT", "CLUSTER", "REINDEX", "LISTEN", "UNLISTEN", "NOTIFY", "PREPARE", "DEALLOCATE", "RELEASE"),
    *("SECURITY LABEL", "REASSIGN", "PRAGMA", "INSTALL", "ATTACH", "DETACH", "PRINT", "CLOSE", "FETCH", "MOVE"),
    *("OPTIMIZE", "FLUSH", "UNSET", "UPDATE STATISTICS"),
)
_CODE = ("DO", "CALL", "EXECUTE", "EXEC", "IF", "ELSE", "WHILE", "LOOP", "REPEAT", "FOR", "CASE")
_HANDLERS = ("EXCEPTION", "END TRY")
_PART = r'(?:"[^"]{1,200}"|`[^`]{1,200}`|\[[^]]{1,200}]|#{0,2}[^\W\d][\w$]{0,200})'
_TARGET = re.compile(
    r"\b(?:(?P<written>(?:INSERT|REPLACE|MERGE|COPY)\s+(?:\w+\s+){0,2}?INTO|(?<!DO )(?<!FOR )(?<!KEY )(?<!ON )UPDATE"
    r"|DELETE\s+FROM|TRUNCATE(?:\s+TABLE)?|INTO\s+TABLE)|(?:CREATE|ALTER|DROP)\s+(?:\w+\s+){0,3}?(?:TABLE|VIEW)"
    rf"|RENAME\s+TO|INTO(?:\s+TEMP\w*)?)\s+(?:IF\s+(?:NOT\s+)?EXISTS\s+|ONLY\s+)*(?!SET\b)(?P<name>{_PART}(?:\.{_PART}){{0,2}})",
    re.IGNORECASE,
)
_TEMPLATE = re.compile(r"\{[{%]")
_STRING = re.compile(r"'[^']*+'|\$(\w{0,64})\$.*?(?:\$\1\$|\Z)", re.DOTALL)


def read(text: str, rules: Rules, deadline: Deadline) -> Step | None:
    """None for a statement that has no lineage."""
    if _TEMPLATE.search(text) and _TEMPLATE.search(code := _STRING.sub("''", text)):
        return _opaque("has a template that is not rendered", code, rules, deadline)
    try:
        return _step(Reader(text, rules, deadline))
    except TimeIsUp:
        raise
    except Exception:
        # sqlglot has faults of every kind on text that it does not expect, and its messages quote the text.
        return _opaque("could not be parsed", _STRING.sub("''", text), rules, deadline)


def _opaque(reason: str, text: str, rules: Rules, deadline: Deadline, runs_code: bool = False) -> steps.Opaque:
    written: list[Name] = []
    reshaped: list[Name] = []
    made: list[steps.Create] = []
    for match in _TARGET.finditer(text):
        deadline.check()
        with suppress(SqlglotError):
            name = Reader(match["name"], rules, deadline).name()
            (written if match["written"] else reshaped).append(name)
            verb = text[match.start() : match.start("name")].upper().split()
            temporary = not {"TEMP", "TEMPORARY"}.isdisjoint(verb) or name.table.startswith("#")
            if verb[0] == "CREATE" or (verb[0] == "INTO" and temporary):
                made.append(
                    steps.Create(name, "view" if "VIEW" in verb else "table", temporary, if_absent="IF" in verb)
                )
    sets_path = bool(re.search(r"^\s*USE\b|\b(SET(\s+\w+)?\s+|set_config\s*\(\s*'+)search_path", text, re.IGNORECASE))
    return steps.Opaque(reason, written, reshaped, made, runs_code, sets_path)


def _step(reader: Reader) -> Step | None:
    if not reader or reader.take(*_WITHOUT_LINEAGE):
        return None
    if reader.rules.name == "tsql" and reader.take("IF OBJECT_ID"):
        reader.bracketed()
        if reader.take("IS NOT NULL DROP TABLE"):
            return steps.Drop(definitions.table_names(reader), if_exists=True)
        reader.position = 0
    if reader.take(*_CODE, *_HANDLERS):
        reason = "runs code, which may read and write any table"
        return _opaque(reason, reader.text, reader.rules, Deadline(), runs_code=True)
    if verb := reader.take(*_READERS):
        return _READERS[verb](reader)
    if reader.word == "REPLACE":
        reader.respell(TokenType.INSERT)
    return _run(reader.tree(), reader)


def _run(tree: exp.Expr, reader: Reader) -> Step:
    if not isinstance(tree, _TRACED):
        raise ParseError("no statement")
    first: exp.Expr = tree
    while isinstance(first, exp.SetOperation | exp.Subquery):
        first = first.this
    if into := first.args.get("into"):
        if not into.this or not (name := reader.rules.table_name(into.this)):
            return steps.Opaque("puts a query's result in a variable or a file")
        return steps.Create(name, temporary=bool(into.args.get("temporary")), query=tree)
    for item in tree.expressions if isinstance(tree, exp.Select) else ():
        call = item.unalias()
        call = call.expression if isinstance(call, exp.Dot) else call
        if function_name(call) == "set_config" and call.expressions[0].name.lower() == "search_path":
            _, value, local = call.expressions
            path = _path(reader.other(value.name)) if value.is_string else []
            return steps.SetPath(path, local=local.name.lower() == "true" or local.this is True)
    return steps.Run(tree)


def _path(reader: Reader) -> list[str]:
    return [item.identifier(strings=item.word != "?") for item in reader.items()]


def _set(reader: Reader) -> Step | None:
    local = reader.take("LOCAL", "SESSION") == "LOCAL"
    if not reader.take("SEARCH_PATH", "SCHEMA", "CURRENT_SCHEMA"):
        return _declare(reader)
    reader.take("TO", "=")
    if reader.take("DEFAULT"):
        return steps.SetPath(None, local=local)
    if reader.rules.name == "duckdb" and (listed := reader.string()) is not None:
        names = [item.name() for item in reader.other(listed).items()]
        if len({name.schema for name in names}) > 1:
            return steps.SetPath([])
        return steps.SetPath([name.table for name in names], names[0].schema)
    return steps.SetPath(_path(reader), local=local)


def _declare(reader: Reader) -> Step | None:
    return steps.Opaque("puts a query's result in a variable or a cursor") if reader.has("FROM") else None


def _use(reader: Reader) -> Step | None:
    dialect = reader.rules.name
    if dialect == "snowflake" and reader.take("ROLE", "WAREHOUSE", "SECONDARY"):
        return None
    kind = reader.take("SCHEMA", "DATABASE", "CATALOG")
    name = reader.name()
    if not name.schema and (kind == "CATALOG" or (dialect in ("snowflake", "tsql") and kind != "SCHEMA")):
        return steps.SetPath([reader.rules.default_schema], name.table)
    return steps.SetPath([name.table], name.schema)


def _explain(reader: Reader) -> Step | None:
    """Only with ANALYZE does the statement run."""
    if reader.word == "(":
        options = reader.bracketed().items()
        runs = any(item.take("ANALYZE", "ANALYSE") and item.word not in ("FALSE", "OFF", "0") for item in options)
    else:
        runs = bool(reader.take("ANALYZE", "ANALYSE"))
        reader.take("VERBOSE")
    return _step(reader) if runs else None


def _copy(reader: Reader) -> Step:
    into = reader.take("INTO")
    if reader.word == "(":
        return _run(reader.bracketed().tree(), reader)
    if into and (reader.word.startswith("@") or not reader.word) and reader.rules.name == "snowflake":
        return _unload(reader)
    table = reader.until("(", "FROM", "TO")
    columns = reader.bracketed() if reader.word == "(" else None
    if reader.take("TO"):
        return steps.Run(reader.other(f"SELECT {columns.rest() if columns else '*'} FROM {table.rest()}").tree())
    if not reader.take("FROM") or reader.take("DATABASE") or not table:
        raise ParseError("no direction")
    names = [item.identifier() for item in columns.items()] if columns else []
    return steps.Load(table.name(), names, from_client=reader.word in ("STDIN", "PSTDIN"))


def _unload(reader: Reader) -> Step:
    reader.until("FROM")
    reader.take("FROM")
    if reader.word == "(":
        return _run(reader.bracketed().tree(), reader)
    start = reader.position
    reader.name()
    following, reader.position = reader.word, start
    return steps.Run(definitions.select_all(reader.until(following or ";")))


def _load(reader: Reader) -> Step | None:
    """Without DATA it loads an extension."""
    reader.until("INTO")
    return steps.Load(reader.name(), (), from_client=False) if reader.take("INTO TABLE", "INTO") else None


def _truncate(reader: Reader) -> Step:
    reader.take("TABLE")
    reader.take("IF EXISTS")
    return steps.Truncate(definitions.table_names(reader))


def _refresh(reader: Reader) -> Step:
    reader.take("CONCURRENTLY")
    return steps.Refresh(reader.name(), filled=not reader.has("WITH NO DATA"))


def _rename(reader: Reader) -> Step:
    pairs = []
    for item in reader.items():
        old = item.name()
        item.take("TO")
        pairs.append((old, item.name()))
    return steps.Rename(pairs)


def _begin(reader: Reader) -> Step | None:
    """Outside PostgreSQL it may open a block, whose first statement follows at once."""
    reader.take("TRY")
    modes = ("TRANSACTION", "TRAN", "WORK", "ISOLATION", "READ", "NOT", "DEFERRABLE", "NAME", "IMMEDIATE", "EXCLUSIVE")
    return _step(reader) if reader and reader.word not in modes else steps.Transaction("BEGIN")


def _rollback(reader: Reader) -> Step:
    reader.take("WORK", "TRANSACTION", "TRAN")
    return steps.Transaction("ROLLBACK", reader.identifier() if reader.take("TO SAVEPOINT", "TO") else "")


_READERS: dict[str, Callable[[Reader], Step | None]] = {
    "CREATE": definitions.create,
    "ALTER": definitions.alter,
    "DROP": definitions.drop,
    "TRUNCATE": _truncate,
    "RENAME TABLE": _rename,
    "REFRESH MATERIALIZED VIEW": _refresh,
    "COPY": _copy,
    "UNLOAD": lambda reader: _run(reader.other(reader.bracketed().string() or "").tree(), reader),
    "LOAD": _load,
    "EXPLAIN": _explain,
    "SET": _set,
    "DECLARE": _declare,
    "RESET": lambda reader: steps.SetPath(None) if reader.take("SEARCH_PATH", "SCHEMA", "ALL") else None,
    "DISCARD": lambda reader: (
        steps.Discard(reader.word == "ALL") if reader.word in ("ALL", "TEMP", "TEMPORARY") else None
    ),
    "CONNECT TO": lambda reader: steps.Discard(settings=True, database=reader.identifier(strings=True)),
    "USE": _use,
    "BEGIN": _begin,
    "START TRANSACTION": lambda _: steps.Transaction("BEGIN"),
    "COMMIT": lambda _: steps.Transaction("COMMIT"),
    "END": lambda _: steps.Transaction("COMMIT"),
    "ROLLBACK": _rollback,
    "ABORT": _rollback,
    "SAVEPOINT": lambda reader: steps.Transaction("SAVEPOINT", reader.identifier()),
}
