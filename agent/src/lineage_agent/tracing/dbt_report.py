"""What one dbt command did. dbt's process writes it to the task's folder, and the task's last event reads it there.

So only Airflow sends events: it alone knows the task's secrets, and all the places that events go to.
"""

import json
import os
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from lineage_agent.base import files
from lineage_agent.tracing.sql.model import Lineage, Name, load

# Names the task's folder. The first dbt command makes it, so that it costs other tasks nothing.
FOLDER_VARIABLE = "LINEAGE_STACK_DBT_FOLDER"


class Assertion(NamedTuple):
    table: Name
    test: str
    name: str
    column: str | None
    passed: bool
    severity: str
    bad_rows: int | None


class Job(NamedTuple):
    """A model, seed or snapshot, or all tests of one. `kind` is the first part of `name`. The times are ISO 8601."""

    kind: str
    name: str
    node: str
    started: str
    ended: str
    lineage: Lineage
    error: str | None = None
    sql: str | None = None
    description: str | None = None
    rows: int | None = None
    assertions: Sequence[Assertion] = ()


class Report(NamedTuple):
    """`code` is a hash of the whole project. `faults` say why jobs are missing."""

    namespace: str = ""
    code: str = ""
    jobs: Sequence[Job] = ()
    faults: Sequence[str] = ()


def as_new_table(sql: str) -> str:
    """A model, to be traced. Under its own name, an incremental one would read what it has yet to make."""
    return f"CREATE TABLE lineage_stack_new.model AS\n{sql}"


def scratch() -> Path:
    """Holds the folders of this user's tasks."""
    return Path(tempfile.gettempdir(), f"lineage-dbt-{os.getuid()}")


def write(folder: Path, report: Report) -> None:
    files.write(folder / f"{time.time_ns()}-{os.getpid()}.report", json.dumps(report).encode())


def read(folder: Path) -> list[Report]:
    return [load(Report, json.loads(path.read_bytes())) for path in sorted(folder.glob("*.report"))]
