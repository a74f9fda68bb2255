"""What the tracer asks of a catalog, and what it finds. `json.dumps` takes each value, and `load` brings it back."""

from collections.abc import Sequence
from types import UnionType
from typing import Any, Literal, NamedTuple, Protocol, get_args, get_origin

MAX_CHARACTERS = 4_000_000
DIRECT = ("IDENTITY", "TRANSFORMATION", "AGGREGATION")
INDIRECT = ("JOIN", "FILTER", "GROUP_BY", "SORT", "WINDOW")

Kind = Literal["table", "view", "materialized view"]
Action = Literal["select", "write", "delete", "truncate", "create", "replace", "alter", "rename", "drop"]


class Name(NamedTuple):
    """Spelt as the database stores it. `database` is empty where there is none, as in MySQL."""

    database: str
    schema: str
    table: str


class Column(NamedTuple):
    """`generated` is a generated column's expression, and empty for T-SQL's IDENTITY."""

    name: str
    type: str | None = None
    description: str | None = None
    generated: str | None = None


class Table(NamedTuple):
    """`columns` are in the table's order, and empty if unknown.

    `definition` is a view's query, or its CREATE. `search_path` is the one that it was written under, if that is known.
    """

    name: Name
    columns: Sequence[Column] = ()
    kind: Kind = "table"
    definition: str | None = None
    search_path: Sequence[str] = ()


class Session(NamedTuple):
    """A new connection's defaults. `schemas` are all those of the database, if they are known."""

    database: str = ""
    search_path: Sequence[str] = ()
    user: str = ""
    schemas: Sequence[str] | None = None


class Catalog(Protocol):
    """An ordinary script asks each question at most once. If one raises, what depends on it is unresolved."""

    def session(self) -> Session: ...

    def tables(self, names: Sequence[Name]) -> Sequence[Table]:
        """Those that exist. Unless the dialect tells letter case apart, any case matches. More do no harm."""

    def functions(self, names: Sequence[str]) -> Sequence[str]:
        """Those of these lower-case names that users have defined, and that may read or write tables."""


class Source(NamedTuple):
    """`kinds` are OpenLineage's subtypes of a transformation: from DIRECT for a column's source, else from INDIRECT."""

    table: Name
    column: str
    kinds: Sequence[str]


class Output(NamedTuple):
    """A table as the script leaves it. `columns` has each written column whose sources are all known.

    `change` is OpenLineage's lifecycle state after all statements; plain writing is none. RENAME has `previous`.
    """

    table: Table
    columns: dict[str, Sequence[Source]]
    indirect: Sequence[Source]
    inputs: Sequence[Name]
    change: Literal["CREATE", "OVERWRITE", "TRUNCATE", "ALTER", "RENAME", "DROP"] | None = None
    previous: Name | None = None


class Effect(NamedTuple):
    action: Action
    table: Name
    previous: Name | None = None


class Statement(NamedTuple):
    """`action` is what the server's row count is about. `effects` leave out temporary tables.

    `part` is the index of the text that held the statement, where several texts were traced.
    """

    action: Action | None
    effects: Sequence[Effect]
    part: int = 0


class Unresolved(NamedTuple):
    """`table` is None if the fault has no table, and `column` is empty if it has no column."""

    table: Name | None
    column: str
    reason: str


class Lineage(NamedTuple):
    """`views` are the lasting views that the script reads, each traced down to tables.

    `missing` has the columns that the script names and its tables lack, also where their values go nowhere.
    """

    inputs: Sequence[Table] = ()
    outputs: Sequence[Output] = ()
    views: Sequence[Output] = ()
    statements: Sequence[Statement] = ()
    unresolved: Sequence[Unresolved] = ()
    missing: Sequence[str] = ()


def load(shape: Any, value: Any) -> Any:
    """Undoes JSON, as in `load(Lineage, ...)` or `load(list[Table], ...)`."""
    origin, arguments = get_origin(shape), get_args(shape)
    if value is None:
        return None
    if origin is UnionType:
        return load(arguments[0], value)
    if origin is dict:
        return {key: load(arguments[1], item) for key, item in value.items()}
    if origin in (list, Sequence):
        return [load(arguments[0], item) for item in value]
    if hasattr(shape, "_fields"):
        return shape(*map(load, shape.__annotations__.values(), value))
    return value
