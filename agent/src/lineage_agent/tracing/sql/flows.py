"""Where values come from."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from lineage_agent.tracing.sql.model import DIRECT, Name

# A table, a column and a kind. Without a table, the source is unknown and the second part says why.
Edge = tuple[Name | None, str, str]
Flow = frozenset[Edge]

IDENTITY, TRANSFORMATION, AGGREGATION = DIRECT
# The kind of an edge that only says that its table is read.
READ = "READ"
# In a gap's flow, the column that is asked for. No column has this name.
ASKED = "\0"
NOTHING: Flow = frozenset()
_RANKS = {kind: rank for rank, kind in enumerate(DIRECT)}


class Field(NamedTuple):
    """A column of a result. `members` are those of a row or struct. A `gap` stands for any number of columns."""

    name: str | None
    flow: Flow
    type: str | None = None
    members: "Sequence[Field] | None" = None
    gap: bool = False


class Rows(NamedTuple):
    """`flow` is what decides which rows there are."""

    fields: Sequence[Field]
    flow: Flow = NOTHING


def unknown(reason: str, kind: str = IDENTITY) -> Flow:
    return frozenset({(None, reason, kind)})


def unknown_rows(reason: str, flow: Flow = NOTHING) -> Rows:
    return Rows([Field(None, unknown(reason), gap=True)], flow | unknown(reason, READ))


def reasons(flow: Iterable[Edge]) -> list[str]:
    return sorted({reason for table, reason, _ in flow if table is None})


def union(flows: Iterable[Flow]) -> Flow:
    return NOTHING.union(*flows)


def used_as(kind: str, flow: Flow) -> Flow:
    """The strongest use on the way counts, and the first indirect one is final."""
    if kind == IDENTITY:
        return flow
    last = len(_RANKS)
    rank = _RANKS.get(kind, last)
    return frozenset((table, column, kind if _RANKS.get(was, last) < rank else was) for table, column, was in flow)


def whole(fields: Iterable[Field]) -> Flow:
    """All the columns as one value."""
    return union(_unasked(field.flow) if field.gap else field.flow for field in fields)


def asked(gap: Field, name: str) -> Field:
    return Field(
        name, frozenset((table, name if column == ASKED else column, kind) for table, column, kind in gap.flow)
    )


def sealed(gap: Field) -> Field:
    """For a gap whose columns may have got other names."""
    return gap._replace(flow=_unasked(gap.flow))


def _unasked(flow: Flow) -> Flow:
    return frozenset(
        (None, f"the columns that {table.table} had at the time are not known", kind)
        if table and column == ASKED
        else (table, column, kind)
        for table, column, kind in flow
    )


def by_position(fields: Sequence[Field], count: int) -> list[Field]:
    """The first `count`. From a gap on, no position is known, unless all that is left is made of constants."""
    for position, field in enumerate(fields[:count]):
        if field.gap:
            rest = whole(fields[position:])
            known = frozenset(edge for edge in _unasked(field.flow) if edge[0] is None)
            flow = (known or unknown("a * stands for columns that are not known")) if rest else NOTHING
            return [*fields[:position], *[Field(None, flow)] * (count - position)]
    return list(fields[:count])


def has_gap(fields: Iterable[Field]) -> bool:
    return any(field.gap for field in fields)


def renamed(fields: Sequence[Field], names: Sequence[str]) -> list[Field]:
    """The first columns get the names."""
    named = [field._replace(name=name) for field, name in zip(by_position(fields, len(names)), names, strict=False)]
    if has_gap(fields[: len(names)]):
        return [*named, named[-1]._replace(name=None, gap=True)]
    return [*named, *fields[len(names) :]]
