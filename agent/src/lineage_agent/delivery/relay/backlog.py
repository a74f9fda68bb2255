"""Finds the waiting events and puts them in order. Only a window of them is in memory."""

import errno
import heapq
import logging
import os
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass

import msgspec

from lineage_agent.base.events import Event, InvalidEventError, parse
from lineage_agent.base.folder import TEMPORARY_PREFIX, ForeignFileError
from lineage_agent.delivery.relay.claims import Skimmer, footprint
from lineage_agent.delivery.relay.feeder import Feeder
from lineage_agent.delivery.relay.order import Entry, Order
from lineage_agent.delivery.relay.outcomes import Outcomes, QueuedEvent
from lineage_agent.delivery.relay.overflow import Overflow
from lineage_agent.delivery.relay.rewrite import Rewriter
from lineage_agent.delivery.spool import names
from lineage_agent.delivery.spool.layout import MAX_EVENT_BYTES, QUEUE, Spool

log = logging.getLogger(__name__)

WINDOW = 2000

_LISTED_WINDOWS = 10
_READ_AT_ONCE = 100
_FRESH_EVENTS = 500
_SHORT_LINE = 20
_LONGEST_LISTING_PAUSE = 30
_RESCAN_SECONDS = 10
_ABANDONED_SECONDS = 3600


@dataclass
class _Listing:
    used_bytes: int = 0
    newest: int = 0
    count: int = 0
    oldest: str = ""
    in_overflow: int = 0


class Backlog:
    """`observe` is told the number of waiting events and the oldest one's name, whenever they are listed."""

    def __init__(
        self,
        spool: Spool,
        rewriter: Rewriter,
        outcomes: Outcomes,
        window: int = WINDOW,
        feeder: Feeder | None = None,
        observe: Callable[[int, str], None] = lambda _count, _oldest: None,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self.order = Order()
        self._spool = spool
        self._rewriter = rewriter
        self._skimmer = Skimmer(rewriter)
        self._outcomes = outcomes
        self._window = window
        self._feeder = feeder
        self._observe = observe
        self._clock = clock
        self._overflow: Overflow | None = None
        self._unread: deque[str] = deque()
        self._next_in_overflow: deque[str] = deque()
        self._more_to_list = False
        self._listing_began = self._listing_took = 0.0
        self._cutoff = 0
        self._is_quiet = False
        self._listed_version: int | None = None
        self._listed_at = 0.0
        self._newest = 0
        if feeder and feeder.busy:
            for name in sorted(filter(names.is_resent, filter(names.is_event, spool.folder(QUEUE).names()))):
                self.admit(name)

    def read(self) -> bool:
        """Take in a few more events, and say whether others are known to follow."""
        if not self._unread:
            self._find()
        for _ in range(min(_READ_AT_ONCE, len(self._unread))):
            if entry := self._entry(self._unread.popleft()):
                self._place(entry)
        return bool(self._unread or self._more_to_list)

    def _place(self, entry: Entry) -> None:
        if len(self.order) < self._room(entry) and not (self._overflow and self._overflow.blocks(entry)):
            self.order.add(entry)
            return
        self._overflow = self._overflow or Overflow()
        self._overflow.add(entry)
        if self._next_in_overflow and entry.name < self._next_in_overflow[-1]:
            self._next_in_overflow.clear()

    def admit(self, name: str) -> None:
        """Put an event in order whatever the room. All that it must follow are in memory already."""
        if entry := self._entry(name):
            self.order.add(entry)

    def load(self, name: str) -> QueuedEvent | None:
        """None if the file is gone, or was no event and has now been set aside."""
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

    def _entry(self, name: str) -> Entry | None:
        if name in self.order:
            return None
        with suppress(OSError, ForeignFileError):
            if found := self._skimmer.skim(self._spool.folder(QUEUE).read(name, MAX_EVENT_BYTES)):
                return Entry(name, *found)
        queued = self.load(name)
        return Entry(name, *footprint(queued.event)) if queued else None

    def _room(self, entry: Entry) -> float:
        """Past the window, room is kept for other pipelines than those that fill it, and then for fresh events."""
        if entry.claims.is_canary:
            return self._window * 4
        depth = self.order.depth(entry.claims)
        if len(self._unread) < _FRESH_EVENTS and not self._more_to_list:
            return self._window * (2 if depth else 3)
        return self._window * (1.5 if depth < _SHORT_LINE else 1)

    def _find(self) -> None:
        # New events wait for a resend, or a START that is sent again would reopen a run that they have ended.
        if self._feeder and self._feeder.busy:
            self._more_to_list = False
            if self.order.is_all_held:
                for name in self._feeder.feed():
                    self.admit(name)
            # With nothing fed, it is over or the disk is full. Delivering the backlog then makes room.
            if not self.order.is_all_held:
                return
        if self._more_to_list or self._is_time_to_list():
            self._unread = self._list_oldest(in_overflow=False)
            self._more_to_list = self._more_to_list or len(self._unread) == self._window * _LISTED_WINDOWS
        if not self._more_to_list:
            self._refill()

    def _refill(self) -> None:
        if self._overflow and len(self.order) < self._window and not self._next_in_overflow:
            self._next_in_overflow = self._list_oldest(in_overflow=True)
        for _ in range(min(_READ_AT_ONCE, self._window - len(self.order), len(self._next_in_overflow))):
            name = self._next_in_overflow.popleft()
            if self._overflow:
                self._overflow.remove_oldest(name)
            self.admit(name)

    def _is_time_to_list(self) -> bool:
        """Listing a long backlog takes a while, which delivery needs too. So it is rare while no producer writes."""
        waited = self._clock() - self._listing_began
        if waited < min(self._listing_took * 20, max(self._listing_took * 5, 1)):
            return False
        if self._is_quiet and waited < min(self._listing_took * 200, _LONGEST_LISTING_PAUSE):
            with self._spool.ledger() as ledger:
                if ledger.stamp == self._cutoff:
                    return False
        return self._may_have_changed()

    def _list_oldest(self, in_overflow: bool) -> deque[str]:
        self._listing_began, self._more_to_list = self._clock(), False
        # A listing can miss a file that arrives during it and still show a later one. So it
        # takes only what was stamped before it began, and leaves the rest to the next.
        with self._spool.ledger() as ledger:
            self._is_quiet = ledger.stamp == self._cutoff and not in_overflow
            self._cutoff, used_before = max(ledger.next_stamp(), self._newest), ledger.used_bytes
        listing = _Listing()
        found = deque(heapq.nsmallest(self._window * _LISTED_WINDOWS, self._list(in_overflow, listing)))
        self._newest = listing.newest
        with self._spool.ledger() as ledger:
            # This corrects what crashes and deleted files have done to the count.
            ledger.used_bytes += listing.used_bytes - used_before
            ledger.catch_up(listing.newest)
        if listing.newest > self._cutoff:
            self._listed_version = None
        if self._overflow is not None and not 0 < len(self._overflow) == listing.in_overflow:
            # It is empty, or events were replayed or deleted and what is on disk has to be read again.
            self._more_to_list, self._overflow = True, None
            self._next_in_overflow.clear()
            found.clear()
        self._observe(listing.count, listing.oldest)
        self._listing_took = self._clock() - self._listing_began
        return found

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

    def _list(self, in_overflow: bool, listing: _Listing) -> Iterator[str]:
        """The names that are not in memory: either those of the overflow, or the new ones."""
        queue = self._spool.folder(QUEUE)
        for name in queue.names():
            if not names.is_event(name):
                log.warning("Moving %r out of the queue: it is not named like an event", name)
                queue.disown(name)
                continue
            stamp = names.stamp(name)
            listing.newest = max(listing.newest, stamp)
            if stamp > self._cutoff:
                continue
            listing.used_bytes += names.cost(name)
            listing.count += 1
            listing.oldest = min(listing.oldest or name, name)
            if name not in self.order:
                is_known = self._overflow is not None and name in self._overflow
                listing.in_overflow += is_known
                if is_known == in_overflow:
                    yield name

    def _sweep(self) -> None:
        """Remove the half-written files of producers that were killed."""
        top = self._spool.top
        for name in top.names():
            modified_at = top.modified_at(name) if name.startswith(TEMPORARY_PREFIX) else None
            if modified_at is not None and time.time() - modified_at > _ABANDONED_SECONDS:
                top.remove(name)
