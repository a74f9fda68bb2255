"""What a statement asks for. Names are as written, so their database and schema may be empty."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from sqlglot import exp

from lineage_agent.tracing.sql.model import Column, Kind, Name


@dataclass
class Run:
    """A query, INSERT, UPDATE, DELETE or MERGE."""

    tree: exp.Expr


@dataclass
class Create:
    """A Name among `columns` stands for that table's columns. `definition` is the text of `query`."""

    name: Name
    kind: Kind = "table"
    temporary: bool = False
    replace: bool = False
    if_absent: bool = False
    columns: list[Column | Name] = field(default_factory=list)
    parents: list[Name] = field(default_factory=list)
    query: exp.Expr | None = None
    definition: str | None = None
    filled: bool = True
    on_commit: str = ""


@dataclass
class Drop:
    names: Sequence[Name]
    if_exists: bool = False


@dataclass
class Rename:
    """A new name without a schema stays in the old one's. With `swap`, the two tables trade names."""

    pairs: Sequence[tuple[Name, Name]]
    if_exists: bool = False
    swap: bool = False


@dataclass
class ColumnChange:
    """Without `old` it adds a column, and without `new` it drops one. `after` is empty for the first place."""

    old: str | None
    new: Column | None
    using: exp.Expr | None = None
    after: str | None = None


@dataclass
class Alter:
    name: Name
    changes: Sequence[ColumnChange]
    if_exists: bool = False


@dataclass
class Truncate:
    names: Sequence[Name]


@dataclass
class Load:
    """COPY into a table."""

    name: Name
    columns: Sequence[str]
    from_client: bool


@dataclass
class Refresh:
    name: Name
    filled: bool


@dataclass
class SetPath:
    """`path` is None for the default, and empty if it is not known."""

    path: Sequence[str] | None
    database: str = ""
    local: bool = False


@dataclass
class Discard:
    """The session loses its temporary tables. With `database`, a new session begins."""

    settings: bool
    database: str = ""


@dataclass
class Schema:
    action: Literal["CREATE", "DROP", "ALTER"]
    names: Sequence[str]


@dataclass
class Function:
    name: str


@dataclass
class Transaction:
    action: Literal["BEGIN", "COMMIT", "ROLLBACK", "SAVEPOINT"]
    savepoint: str = ""


@dataclass
class Opaque:
    """It could not be traced. With `runs_code` it may write anything, and need not write what it names."""

    reason: str
    written: Sequence[Name] = ()
    reshaped: Sequence[Name] = ()
    made: Sequence[Create] = ()
    runs_code: bool = False
    sets_path: bool = False


Step = (
    Run
    | Create
    | Drop
    | Rename
    | Alter
    | Truncate
    | Load
    | Refresh
    | SetPath
    | Discard
    | Schema
    | Function
    | Transaction
    | Opaque
)
