"""The lineage that a version of the DAGs would have. `json.dumps` takes it, and the tracer's `load` undoes that."""

from collections.abc import Sequence
from typing import Any, NamedTuple

STAR = "*"


class Job(NamedTuple):
    """`event` is the COMPLETE that a run would send, and `code` a hash of its SQL.

    `words` are those of the SQL, in lower case, with STAR if it selects one. `missing` are columns that it cannot find.
    """

    event: dict[str, Any]
    code: str = ""
    words: Sequence[str] = ()
    missing: Sequence[str] = ()


class Task(NamedTuple):
    """`reason` says why it has no jobs. One that `has_sql` is of a kind that the plan can usually analyse."""

    dag: str
    name: str
    code: str
    jobs: Sequence[Job] = ()
    reason: str = ""
    has_sql: bool = False


class Shape(NamedTuple):
    """A table that tasks create, alter or drop: its columns afterwards, and those that it has now.

    They are None for a table that is not there, and empty if they are unknown.
    """

    namespace: str
    name: str
    columns: Sequence[str] | None
    stored: Sequence[str] | None


class Prediction(NamedTuple):
    """`errors` has the files that do not import."""

    namespace: str
    tasks: Sequence[Task]
    shapes: Sequence[Shape]
    errors: dict[str, str]
