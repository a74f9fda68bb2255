"""What happens on disk, in the counters and in the receipts when an event leaves the queue."""

import logging
import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from lineage_agent.base.events import Event, text
from lineage_agent.base.files import ForeignFileError
from lineage_agent.delivery.relay import receipts, reclaim
from lineage_agent.delivery.relay.receipts import Receipts
from lineage_agent.delivery.spool import delivered, names
from lineage_agent.delivery.spool.dead_letters import Shelf
from lineage_agent.delivery.spool.layout import MAX_EVENT_BYTES, QUEUE, REPAIRED, SET_ASIDE, Spool
from lineage_agent.delivery.spool.survey import timestamp

log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Parcel:
    """A waiting event as it will be sent. Events with the same `run` keep their order."""

    name: str
    run: str
    event: Event
    repairs: Sequence[str]

    @classmethod
    def of(cls, name: str, event: Event, repairs: Sequence[str] = ()) -> "Parcel":
        return cls(name, (event.run_id or name)[:200], event, repairs)

    def __str__(self) -> str:
        job = text(self.event.data, "job", "name")
        return f"{self.name} (job {job[:200]!r}, run {self.run!r})" if job else self.name


def shelf_limit(max_bytes: int) -> int:
    return max(max_bytes // 10, 2 * MAX_EVENT_BYTES)


class Outcomes:
    def __init__(self, spool: Spool, record: Receipts, shelf_bytes: int) -> None:
        self._spool = spool
        self._receipts = record
        self._shelf_bytes = shelf_bytes
        self._aside = Shelf(spool, SET_ASIDE)
        self._originals = Shelf(spool, REPAIRED)
        self._run_of_aside = {name: text(self._aside.note(name), "run") or name for name in self._aside.notes()}
        self._aside_in_run = Counter(self._run_of_aside.values())
        self._kept = delivered.Writer(spool)
        self._keeping = True

    def close(self) -> None:
        self._kept.close()

    def waiting(self, parcel: Parcel, reason: str) -> None:
        self._receipts.record(parcel.name, parcel.event, receipts.WAITING, reason)

    def delivered(self, parcel: Parcel) -> str | None:
        """Returns the name of an event that must be sent next, if there is one."""
        if not names.is_kept(parcel.name):
            self._keep(parcel)
        successor = None
        if parcel.name in self._run_of_aside:
            successor = self._requeue_latest(parcel)
        elif parcel.run in self._aside_in_run:
            self._keep_latest(parcel)
        self._receipts.record(parcel.name, parcel.event, receipts.DELIVERED)
        with self._spool.ledger() as ledger:
            ledger.used_bytes -= names.cost(parcel.name)
            ledger.delivered += 1
            ledger.repaired += bool(parcel.repairs)
        if not (parcel.repairs and self._keep_original(parcel)):
            reclaim.remove(self._spool.folder(QUEUE), parcel.name)
        if parcel.name in self._run_of_aside:
            self._forget(parcel.name)
        return successor

    def set_aside(self, parcel: Parcel, reason: str) -> None:
        job = (text(parcel.event.data, "job", "name") or "")[:200]
        self._aside.take(parcel.name, {"reason": reason, "at": timestamp(), "run": parcel.run, "job": job})
        log.error("Set aside %s: %s", parcel, reason)
        if parcel.name not in self._run_of_aside:
            self._run_of_aside[parcel.name] = parcel.run
            self._aside_in_run[parcel.run] += 1
        self._receipts.record(parcel.name, parcel.event, receipts.SET_ASIDE, reason)
        discarded = self._aside.trim(self._shelf_bytes)
        for name in discarded:
            log.error("Dropped the set-aside event %s: those are limited to %d bytes", name, self._shelf_bytes)
            self._forget(name)
        with self._spool.ledger() as ledger:
            ledger.used_bytes -= names.cost(parcel.name)
            ledger.set_aside += 1
            if discarded:
                ledger.count_dropped(len(discarded))

    def _keep(self, parcel: Parcel) -> None:
        """A full disk has no room for it, and must still drain."""
        try:
            self._kept.append(parcel.event.masked or parcel.event.body)
            if not self._keeping:
                delivered.note_gap(self._spool, time.time())
            self._keeping = True
        except OSError as error:
            if self._keeping:
                log.error("Cannot keep delivered events for a resend: %s", error)
            self._keeping = False

    def _keep_original(self, parcel: Parcel) -> bool:
        log.warning("Repaired %s: %s", parcel, "; ".join(parcel.repairs))
        try:
            self._originals.take(parcel.name, {"repairs": list(parcel.repairs), "at": timestamp()})
        except OSError as error:
            log.error("Cannot keep the original of %s: %s", parcel.name, error)
            return False
        self._originals.trim(self._shelf_bytes)
        return True

    def _keep_latest(self, parcel: Parcel) -> None:
        """A replayed START would make a finished run look running. So the run's latest event is kept to follow it."""
        try:
            original = self._spool.folder(QUEUE).read(parcel.name, MAX_EVENT_BYTES)
            self._spool.folder(SET_ASIDE).write(_latest(parcel.run), original)
        except OSError as error:
            log.error("Cannot keep %s for a replay of its run: %s", parcel.name, error)

    def _requeue_latest(self, parcel: Parcel) -> str | None:
        """It is moved, which works on a full disk. Delivering it keeps it again if the run has more to replay."""
        shelf = self._spool.folder(SET_ASIDE)
        try:
            name = names.after(parcel.name, len(shelf.read(_latest(parcel.run), MAX_EVENT_BYTES)))
        except (FileNotFoundError, ForeignFileError):
            return None
        shelf.move(_latest(parcel.run), self._spool.folder(QUEUE), name)
        return name

    def _forget(self, name: str) -> None:
        self._aside.discard(name)
        if (run := self._run_of_aside.pop(name, None)) is not None:
            self._aside_in_run[run] -= 1
            if not self._aside_in_run[run]:
                del self._aside_in_run[run]
                self._spool.folder(SET_ASIDE).remove(_latest(run))


def _latest(run: str) -> str:
    return names.of_run(run) + ".latest"
