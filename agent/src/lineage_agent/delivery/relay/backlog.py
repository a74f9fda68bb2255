"""The waiting events in order, with the runs that are held back. Only a window of names is in memory."""

import errno
import heapq
import logging
import os
import time
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

import msgspec

from lineage_agent.base.events import Event, InvalidEventError, parse
from lineage_agent.base.folder import TEMPORARY_PREFIX, ForeignFileError
from lineage_agent.delivery.relay.feeder import Feeder
from lineage_agent.delivery.relay.outcomes import Outcomes, QueuedEvent
from lineage_agent.delivery.relay.rewrite import Rewriter
from lineage_agent.delivery.spool import names
from lineage_agent.delivery.spool.layout import MAX_EVENT_BYTES, QUEUE, Spool

log = logging.getLogger(__name__)

WINDOW = 20_000

_RESCAN_SECONDS = 10
_ABANDONED_SECONDS = 3600


@dataclass
class _Listing:
    used_bytes: int = 0
    newest: int = 0


class Backlog:
    def __init__(
        self, spool: Spool, rewriter: Rewriter, outcomes: Outcomes, window: int = WINDOW, feeder: Feeder | None = None
    ) -> None:
        self._spool = spool
        self._rewriter = rewriter
        self._outcomes = outcomes
        self._window = window
        self._feeder = feeder
        self._ready: deque[str] = deque()
        if feeder and feeder.busy:
            events = filter(names.is_event, spool.folder(QUEUE).names())
            self._ready.extend(sorted(filter(names.is_resent, events)))
        self._next: QueuedEvent | None = None
        self._held: dict[str, list[str]] = {}
        self._listed_version: int | None = None
        self._listed_at = 0.0
        self._newest = 0

    def head(self) -> QueuedEvent | None:
        """The oldest event whose run is not held."""
        while self._ready or self._refill():
            queued = self.load(self._ready[0])
            if queued and queued.run not in self._held:
                return queued
            name = self._ready.popleft()
            if queued:
                self._held[queued.run].append(name)
        return None

    def others(self, run: str, limit: int) -> Iterator[QueuedEvent]:
        """The events near the head that may overtake a run: the first of each other run that is not held."""
        if len(self._ready) < limit:
            self._refill()
        seen = {run}
        for name in list(islice(self._ready, limit)):
            queued = self.load(name)
            if queued and queued.run not in seen and queued.run not in self._held:
                seen.add(queued.run)
                yield queued

    def hold(self, queued: QueuedEvent) -> None:
        """Let other runs pass this event and the rest of its run."""
        self._unlist(queued.name)
        self._held[queued.run] = [queued.name]

    def release(self, run: str) -> None:
        self._ready.extendleft(reversed(self._held.pop(run)))

    def remove(self, queued: QueuedEvent, successor: str | None = None) -> None:
        """Forget an event that has left the queue. Its successor, if it has one, goes next."""
        if queued.run in self._held:
            self.release(queued.run)
        self._unlist(queued.name)
        if successor:
            self._ready.appendleft(successor)

    def read_ahead(self) -> None:
        """Prepare the event after the head. Whatever is wrong with it shows again when its turn comes."""
        if len(self._ready) > 1 and not (self._next and self._next.name == self._ready[1]):
            with suppress(Exception):
                event = self._read(self._ready[1])
                self._next = QueuedEvent.of(self._ready[1], event, self._rewriter.apply(event))

    def load(self, name: str) -> QueuedEvent | None:
        """None if the file is gone, or was no event and has now been set aside."""
        if self._next and self._next.name == name:
            queued, self._next = self._next, None
            return queued
        try:
            event = self._read(name)
        except FileNotFoundError:
            return None
        except (ForeignFileError, InvalidEventError) as error:
            reason = str(error)
        except OSError as error:
            if error.errno != errno.EIO:
                raise
            reason = f"the file cannot be read: {error.strerror}"
        else:
            try:
                return QueuedEvent.of(name, event, self._rewriter.apply(event))
            except Exception as error:
                log.exception("Cannot rewrite %s", name)
                self._outcomes.set_aside(QueuedEvent.of(name, event), f"rewriting it failed: {type(error).__name__}")
                return None
        self._outcomes.set_aside(QueuedEvent.of(name, Event(b"", {})), reason)
        return None

    def _read(self, name: str) -> Event:
        return parse(self._spool.folder(QUEUE).read(name, MAX_EVENT_BYTES), msgspec.json.decode)

    def _unlist(self, name: str) -> None:
        # A listing since the event was loaded may have left it out.
        with suppress(ValueError):
            self._ready.remove(name)

    def _refill(self) -> bool:
        # New events wait for a resend, or a START that is sent again would reopen a run that they have ended.
        if self._feeder and self._feeder.busy:
            if not self._ready:
                self._ready.extend(self._feeder.feed())
            # With nothing fed, it is over or the disk is full. Delivering the backlog then makes room.
            if self._ready:
                return True
        if not self._may_have_changed():
            return False
        # A listing can miss a file that arrives during it and still show a later one. So it
        # takes only what was stamped before it began, and leaves the rest to the next.
        with self._spool.ledger() as ledger:
            cutoff, used_before = max(ledger.next_stamp(), self._newest), ledger.used_bytes
        listing = _Listing()
        self._ready = deque(heapq.nsmallest(self._window, self._list(cutoff, listing)))
        self._newest = listing.newest
        with self._spool.ledger() as ledger:
            # This corrects what crashes and deleted files have done to the count.
            ledger.used_bytes += listing.used_bytes - used_before
            ledger.catch_up(listing.newest)
        if self._ready or listing.newest > cutoff:
            self._listed_version = None
        return bool(self._ready)

    def _may_have_changed(self) -> bool:
        self._spool.refresh()
        version = os.fstat(self._spool.folder(QUEUE).fd).st_mtime_ns
        if time.monotonic() - self._listed_at > _RESCAN_SECONDS:
            self._listed_at = time.monotonic()
            self._sweep()
        elif version == self._listed_version:
            return False
        # File times are coarse, so a recent one may hide another change.
        self._listed_version = version if abs(time.time_ns() - version) > 10**9 else None
        return True

    def _list(self, cutoff: int, listing: _Listing) -> Iterator[str]:
        queue = self._spool.folder(QUEUE)
        held = {name for run in self._held.values() for name in run}
        for name in queue.names():
            if not names.is_event(name):
                log.warning("Moving %r out of the queue: it is not named like an event", name)
                queue.disown(name)
                continue
            stamp = names.stamp(name)
            listing.newest = max(listing.newest, stamp)
            if stamp <= cutoff:
                listing.used_bytes += names.cost(name)
                if name not in held:
                    yield name

    def _sweep(self) -> None:
        """Remove the half-written files of producers that were killed."""
        top = self._spool.top
        for name in top.names():
            modified_at = top.modified_at(name) if name.startswith(TEMPORARY_PREFIX) else None
            if modified_at is not None and time.time() - modified_at > _ABANDONED_SECONDS:
                top.remove(name)
