"""What SQL statements do to their tables, beyond the reading and writing that the provider's parser finds."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

_QUOTED = re.compile(r"""'[^']*'|"[^"]*"|(\$\w*\$).*?\1""", re.DOTALL)
_RELATION = r"(TABLE|(MATERIALIZED )?VIEW)"
# The first match counts.
_VERBS = {
    "temporary": r"CREATE (OR REPLACE )?((GLOBAL|LOCAL) )?TEMP",
    "ensure": rf"CREATE (UNLOGGED )?{_RELATION} IF NOT EXISTS ",
    "replace": rf"CREATE OR REPLACE {_RELATION} ",
    "create": rf"CREATE (UNLOGGED )?{_RELATION} |SELECT .* INTO ",
    "drop": rf"DROP {_RELATION} ",
    "rename": rf"ALTER {_RELATION} .* RENAME TO ",
    "alter": rf"ALTER {_RELATION} ",
    "empty": r"TRUNCATE |DELETE FROM (?!.* (WHERE|USING)\b)",
    "delete": r"(WITH .*\) ?)?DELETE FROM ",
    "write": r"(WITH .*\) ?)?(INSERT INTO|UPDATE|MERGE INTO) ",
    "select": r"SELECT |WITH ",
}
_ROWS = {"select": "read", "empty": "deleted", "delete": "deleted"} | dict.fromkeys(
    ("write", "create", "ensure"), "written"
)


@dataclass(frozen=True)
class Statement:
    """`inputs` and `outputs` are the parser's. For a renaming, they are the old name and the new."""

    sql: str
    inputs: Sequence[str]
    outputs: Sequence[str]


@dataclass(frozen=True)
class Change:
    """`kind` is one of OpenLineage's lifecycle states."""

    kind: str
    previous: str | None = None


def verb(sql: str) -> str | None:
    """`sql` is one statement, without comments."""
    words = " ".join(_QUOTED.sub(" _ ", sql).upper().split())
    return next((name for name, pattern in _VERBS.items() if re.match(pattern, words)), None)


def changes(statements: Iterable[Statement]) -> dict[str, Change]:
    """What has become of each table once all the statements have run. Plain writing is no change."""
    found: dict[str, Change] = {}
    temporary: set[str] = set()
    for statement in statements:
        action = verb(statement.sql)
        if action == "temporary":
            temporary.update(statement.outputs)
        for table in statement.outputs:
            before = found[table].kind if table in found else None
            if action == "rename" and statement.inputs:
                found.pop(statement.inputs[0], None)
                found[table] = Change("RENAME", statement.inputs[0])
            elif table not in temporary and (kind := _after(action, before)):
                found[table] = Change(kind)
    return found


def _after(action: str | None, before: str | None) -> str | None:
    match action, before:
        case "drop", _:
            return "DROP"
        case ("replace", _) | ("create" | "ensure", "DROP") | ("write", "TRUNCATE"):
            return "OVERWRITE"
        case "create", _:
            return "CREATE"
        case "empty", None | "ALTER" | "OVERWRITE":
            return "TRUNCATE"
        case "alter", None:
            return "ALTER"
    return None


def row_counts(counted: Iterable[tuple[str, int]]) -> dict[str, int]:
    """Rows `read`, `written` and `deleted`, from each statement with the count that the server gave."""
    found: dict[str, int] = {}
    for sql, count in counted:
        if key := _ROWS.get(verb(sql) or ""):
            found[key] = found.get(key, 0) + count
    return found
