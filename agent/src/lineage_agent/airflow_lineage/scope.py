"""What is known while one event's lineage is extracted, and the time limit on that work."""

import contextvars
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from lineage_agent.tracing.sql.model import Lineage, Name

_SECONDS_OUTSIDE_A_TASK = 30


class Traced(NamedTuple):
    """`database` starts the names of the datasets in `own_database`, the one that the session is in."""

    texts: list[str]
    lineage: Lineage
    namespace: str
    database: str = ""
    own_database: str = ""

    def name(self, table: Name) -> str:
        database = self.database if table.database in ("", self.own_database) else table.database
        return ".".join(filter(None, (database, table.schema, table.table)))


@dataclass
class Scope:
    """`parsed` has the dialect and the SQL of each direct call of the provider's parser."""

    starting: bool = False
    skipped: bool = False
    deadline: float = field(default_factory=lambda: time.monotonic() + _SECONDS_OUTSIDE_A_TASK)
    traced: list[Traced] = field(default_factory=list)
    parsed: list[tuple[str, Any]] = field(default_factory=list)
    unresolved: list[dict[str, str]] = field(default_factory=list)

    def miss(self, reason: str, name: str = "") -> None:
        self.unresolved.append({"name": name, "reason": reason})

    def attempt(self, what: str, deadline: float, work: Callable[[], Any]) -> Any:
        """The result of `work`, or None if it fails or is late. A thread can be left behind in any call that hangs."""
        self.deadline, seconds = deadline, deadline - time.monotonic()
        outcome: list[Any] = []

        def run() -> None:
            _current.set(self)
            try:
                outcome.append(work())
            except BaseException as error:
                self.miss(f"{what} failed: {type(error).__name__}: {error}")
                outcome.append(None)

        thread = threading.Thread(target=contextvars.copy_context().run, args=[run], daemon=True)
        thread.start()
        thread.join(seconds)
        if not outcome:
            self.miss(f"{what} did not end within its limit of {seconds:.0f} s")
        return outcome[0] if outcome else None


_current: contextvars.ContextVar[Scope | None] = contextvars.ContextVar("scope", default=None)


def current() -> Scope:
    return _current.get() or Scope()


def is_extracting() -> bool:
    return _current.get() is not None
