"""What the graph holds. Times are whole microseconds since 1970, which both of its databases store exactly."""

import hashlib
import re
import time
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

import msgspec

from lineage_agent.base.events import Json

DAY = 86_400_000_000
END_OF_TIME = 2**57  # in the year 6536
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)
_REPLACED_BY_MARQUEZ = re.compile(r"[^a-zA-Z0-9:/_.@+-]")


def parse_time(text: str) -> datetime:
    moment = datetime.fromisoformat(text)
    return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)


def micros(moment: datetime) -> int:
    return (moment - _EPOCH) // _MICROSECOND


def moment_of(at: int) -> datetime:
    return _EPOCH + at * _MICROSECOND


def name_id(name: str) -> int:
    """Of a name's last part, by which any of its endings is found."""
    return digest(re.split(r"[./]", name.rstrip("/").lower())[-1].encode())


def column_id(name: str) -> int:
    return digest(f".{name.lower()}".encode())


def now() -> int:
    return time.time_ns() // 1000


def digest(content: bytes) -> int:
    """An id that follows from the content, so that no row depends on the order of arrival."""
    return int.from_bytes(hashlib.blake2b(content, digest_size=8).digest(), signed=True)


class Key(NamedTuple):
    namespace: str
    name: str

    @classmethod
    def of(cls, item: Json) -> "Key":
        return cls(item["namespace"], item["name"])

    @property
    def id(self) -> int:
        return digest(msgspec.json.encode(self))

    @property
    def in_marquez(self) -> "Key":
        return Key(_REPLACED_BY_MARQUEZ.sub("_", self.namespace), self.name)


class Column(NamedTuple):
    name: str
    type: str = ""
    description: str = ""


class Source(NamedTuple):
    dataset: Key
    column: str
    direct: bool = True  # its values flow, where an indirect one only filters, joins, groups or sorts


class Assertion(NamedTuple):
    name: str
    column: str | None
    passed: bool


class Schedule(NamedTuple):
    cron: str = ""
    zone: str | int = "UTC"  # a name, or seconds east of UTC
    seconds: float = 0  # between two runs, if there is no cron expression


class Stored(msgspec.Struct, omit_defaults=True, kw_only=True):
    """Kept as JSON."""


class Use(Stored):
    """What is said about one dataset."""

    dataset: Key
    columns: tuple[Column, ...] = ()
    partial: bool = False  # the relay made the schema, of only the columns that column lineage names
    sources: dict[str, tuple[Source, ...]] = {}  # by column
    indirect: tuple[Source, ...] = ()  # those that shape every row
    masked: tuple[str, ...] = ()  # the columns that hide the values of all their sources, as a hash does
    description: str = ""
    symlinks: tuple[Key, ...] = ()


class Shape(Stored):
    """The part of an event that the job's next run repeats."""

    job: Key
    parent: Key | None = None
    description: str = ""
    owners: tuple[str, ...] = ()
    schedule: Schedule | None = None
    code: str = ""  # the version of the job's code, if the producer names one
    own_code: bool = False  # one of our producers named it, which they do only for a run that did its work
    streams: bool = False
    is_sql: bool = False
    is_dag: bool = False
    reconciled: str | None = None  # the state in Airflow, if the event came from its database
    inputs: tuple[Use, ...] = ()
    outputs: tuple[Use, ...] = ()
    assertions: tuple[tuple[Key, tuple[Assertion, ...]], ...] = ()
    unresolved: dict[str, str] = {}  # the reason for each name
    silent_tasks: tuple[str, ...] = ()  # of a DAG run: those that were switched off when it began


class Details(Stored):
    """The part of an event that is its own."""

    parent_run: str | None = None
    dag_run: str | None = None  # Airflow's id
    round: str | None = None  # shared by the runs that write a table together, such as a mapped task's instances
    round_at: int | None = None
    rows: dict[int, int] = {}  # by the output's place
    error: str | None = None


class Event(NamedTuple):
    at: int
    run: str
    kind: str
    shape: Shape
    details: Details


class Version(Stored):
    """The lineage of an ended run. Runs with the same code, datasets and columns share one."""

    job: Key
    code: str = ""
    succeeded: bool = False  # it shows that its code works, and so ends the edges of older code
    declared: bool = False  # it has no run, and comes from Marquez's own graph
    is_sql: bool = False
    unresolved: dict[str, str] = {}
    inputs: tuple[Use, ...] = ()
    outputs: tuple[Use, ...] = ()

    @property
    def read(self) -> tuple[Use, ...]:
        """The inputs, and the datasets that only the column lineage names. An upsert's key makes no input."""
        sources = {one.dataset for use in self.outputs for listed in use.sources.values() for one in listed}
        indirect = {one.dataset for use in self.outputs for one in use.indirect} - {use.dataset for use in self.outputs}
        others = (sources | indirect) - {use.dataset for use in self.inputs}
        return (*self.inputs, *(Use(dataset=key) for key in sorted(others)))


class Edge(Stored):
    dataset: Key
    first_seen: int
    last_seen: int
    versions: tuple[int, ...] = ()  # those whose columns count


class Outcome(Stored):
    run: str
    state: str  # open, completed, failed or aborted
    at: int
    error: str | None = None
    parent_run: str | None = None
    dag_run: str | None = None
    failed_assertions: tuple[tuple[Key, Assertion], ...] = ()


class Job(Stored):
    key: Key
    updated_at: int
    parent: Key | None = None
    description: str = ""
    owners: tuple[str, ...] = ()
    schedule: Schedule | None = None
    latest: Outcome | None = None
    succeeded: bool = False  # whether a run has shown what it writes
    inputs: tuple[Edge, ...] = ()
    outputs: tuple[Edge, ...] = ()

    @property
    def is_view(self) -> bool:
        """Such a job only carries a view's edges. Its runs write nothing."""
        return self.key.name.startswith("view.") and not self.parent


class Dataset(Stored):
    key: Key
    first_seen: int
    written_at: int | None = None
    description: str = ""
    columns: tuple[Column, ...] = ()
    sources: dict[str, tuple[Source, ...]] = {}  # by column, of each job's latest write
    symlinks: tuple[Key, ...] = ()
