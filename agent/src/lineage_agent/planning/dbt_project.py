"""What a dbt command would do. dbt's process compiles it, and Airflow's traces it."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from lineage_agent.tracing.sql.model import Name, Session, Table

LOCKING = "opening DuckDB's file would lock out the tasks that run"


class Node(NamedTuple):
    """A model, seed or snapshot, or all tests of one. `name` is its job's, and `key` the id of what it is about.

    `existing` says what becomes of the columns of a table that is there. `columns` are a seed's.
    """

    kind: str
    name: str
    key: str
    table: Name
    sql: Sequence[str] = ()
    existing: Literal["replaced", "extended", "kept"] = "replaced"
    columns: Sequence[str] = ()
    parents: Sequence[Name] = ()
    fault: str = ""


class Compiled(NamedTuple):
    """`nodes` are in the order of their building. The rest is as much of the catalog as they need."""

    namespace: str = ""
    dialect: str = ""
    nodes: Sequence[Node] = ()
    session: Session = Session()
    tables: Sequence[Table] = ()
    functions: Sequence[str] = ()
    fault: str = ""
