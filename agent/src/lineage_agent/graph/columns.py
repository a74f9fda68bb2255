"""Which columns a run wrote, whether their sources are known, and how a schema has changed."""

from typing import NamedTuple

from lineage_agent.graph.model import Column, Use, Version

NO_LINEAGE = "the task names no sources for it"

# The reason why a written column's sources are unknown, or None if they are known.
Columns = dict[str, str | None]


def written_columns(output: Use, unresolved: dict[str, str], is_sql: bool) -> Columns:
    """Traced SQL names the columns that it writes. Anything else is taken to write the table's whole schema."""
    known = output.sources
    # An alias may have changed the start of the table's name.
    table, columns = output.dataset.name.rpartition(".")[2], Columns()
    whole = (None if known else unresolved.get("")) or (None if is_sql else NO_LINEAGE)
    for name, reason in unresolved.items():
        owner, _, last = name.rpartition(".")
        if owner.rpartition(".")[2] == table and name != output.dataset.name:
            columns[last] = reason
        elif last == table:
            whole = reason
    if whole:
        columns = {**{column.name: whole for column in output.columns}, **columns}
    return {**dict.fromkeys(known), **{name: reason for name, reason in columns.items() if name not in known}}


def has_unknown_sources(use: Use, version: Version, column: str | None = None) -> bool:
    """Whether the write, or that column of it, has sources that nobody named."""
    columns = written_columns(use, version.unresolved, version.is_sql)
    if not (columns or use.indirect):
        return not version.is_sql or bool(version.unresolved or use.columns == ())
    return bool(columns.get(column)) if column else any(columns.values())


class Difference(NamedTuple):
    added: list[tuple[str, str]]
    removed: list[tuple[str, str]]
    retyped: list[tuple[str, str, str]]


def difference(before: tuple[Column, ...], after: tuple[Column, ...]) -> Difference:
    """A type that is unknown on either side has not changed."""
    old, new = ({column.name: column.type.lower() for column in columns} for columns in (before, after))
    return Difference(
        added=[(name, kind) for name, kind in new.items() if name not in old],
        removed=[(name, kind) for name, kind in old.items() if name not in new],
        retyped=[(name, old[name], kind) for name, kind in new.items() if kind and (old.get(name) or kind) != kind],
    )
