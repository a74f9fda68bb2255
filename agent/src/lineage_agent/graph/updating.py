"""Brings the graph up to date with Marquez, at a cost that follows what is new."""

import logging
import time
from dataclasses import dataclass, field

from lineage_agent.graph import listing, recording
from lineage_agent.graph.catalog import Catalog
from lineage_agent.graph.database import Database
from lineage_agent.graph.deriving import derive
from lineage_agent.graph.mirror import Mirror
from lineage_agent.graph.model import DAY, END_OF_TIME, now

# Each update compares the recent days, and takes the older slices in turns.
_RECENT = 8 * DAY
_OLDER_SLICES = 250
_PROGRESS_SECONDS = 10

log = logging.getLogger(__name__)


@dataclass
class Progress:
    complete: bool = False  # whether all of Marquez's history is in the graph
    share: float = 1.0  # of Marquez's events that are
    gaps: list[str] = field(default_factory=list)


class _OutOfTimeError(Exception):
    pass


def recent() -> int:
    return now() - _RECENT


def update(db: Database, marquez: Catalog, since: int, history: bool, seconds: float | None) -> Progress:
    """Afterwards the graph has each event from `since` on, unless `seconds` ran out.

    Without `history`, a graph that is being built gets no older ones.
    """
    work = _Update(db, marquez, seconds)
    try:
        work.copy(since, history)
    except _OutOfTimeError:
        work.set_complete(False)
    if work.mirror.lost_events:
        with db.writing():
            recording.forget_shapes(db)
    derive(db)
    share = 1.0 if work.complete else work.share()
    return Progress(work.complete, share, listing.compare(db, marquez, work.complete))


class _Update:
    def __init__(self, db: Database, marquez: Catalog, seconds: float | None) -> None:
        self._db, self._marquez = db, marquez
        self._deadline = None if seconds is None else time.monotonic() + seconds
        self._told = time.monotonic()
        self._total = 0
        self.mirror = Mirror(db, marquez)
        with db.writing():
            self.complete = bool(db.value("SELECT complete FROM state"))

    def copy(self, since: int, history: bool) -> None:
        recent = self.slice_start(max(since, 0))
        self.follow(recent, END_OF_TIME)
        if self.mirror.lost_events:  # as after a restore, which may have changed any day
            self.set_complete(False)
        if self.complete:
            self._take_a_turn(recent)
        elif history:
            self.follow(0, recent)
            self.set_complete(True)

    def follow(self, start: int, end: int) -> None:
        for _ in self.mirror.follow(start, end):
            if self._deadline is not None and time.monotonic() > self._deadline:
                raise _OutOfTimeError
            if time.monotonic() > self._told + _PROGRESS_SECONDS:
                log.info("The graph has %.0f%% of Marquez's events.", 100 * self.share())
                self._told = time.monotonic()

    def share(self) -> float:
        self._total = self._total or self._marquez.count(0, END_OF_TIME)
        with self._db.reading():
            return min(self.mirror.counted(0, END_OF_TIME) / max(self._total, 1), 1.0)

    def slice_start(self, at: int) -> int:
        with self._db.reading():
            return self.mirror.slice_start(at)

    def set_complete(self, complete: bool) -> None:
        self.complete = complete
        with self._db.writing():
            self._db.ask("UPDATE state SET complete = %s", int(complete))

    def _take_a_turn(self, recent: int) -> None:
        with self._db.reading():
            start = min(self.mirror.slice_start(self._db.value("SELECT compared_until FROM state")), recent)
            later = "SELECT since FROM slices WHERE since >= %s AND since < %s ORDER BY since LIMIT 1 OFFSET %s"
            end = self._db.value(later, start, recent, _OLDER_SLICES)
        self.follow(start, end or recent)
        with self._db.writing():
            self._db.ask("UPDATE state SET compared_until = %s", end or 0)
