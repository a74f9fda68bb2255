"""What happens on disk, in the counters and in the receipts when an event leaves the queue."""

import logging
import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from lineage_agent.base.events import Event, text
from lineage_agent.base.folder import ForeignFileError
from lineage_agent.delivery.relay import receipts, reclaim
from lineage_agent.delivery.relay.receipts import Receipts
from lineage_agent.delivery.spool import delivered, names
from lineage_agent.delivery.spool.dead_letters import DeadLetters
from lineage_agent.delivery.spool.layout import MAX_EVENT_BYTES, QUEUE, REPAIRED, SET_ASIDE, Spool
from lineage_agent.delivery.spool.survey import timestamp

log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class QueuedEvent:
    """A waiting event as it will be sent. Events with the same `run` keep their order."""

    name: str
    run: str
    event: Event
    repairs: Sequence[str]

    @classmethod
    def of(cls, name: str, event: Event, repairs: Sequence[str] = ()) -> "QueuedEvent":
        return cls(name, (event.run_id or name)[:200], event, repairs)

    def __str__(self) -> str:
        job = text(self.event.data, "job", "name")
        return f"{self.name} (job {job[:200]!r}, run {self.run!r})" if job else self.name


def dead_letter_limit(max_bytes: int) -> int:
    return max(max_bytes // 10, 2 * MAX_EVENT_BYTES)


class Outcomes:
    def __init__(self, spool: Spool, record: Receipts, dead_letter_bytes: int) -> None:
        self._spool = spool
        self._receipts = record
        self._dead_letter_bytes = dead_letter_bytes
        self._aside = DeadLetters(spool, SET_ASIDE)
        self._originals = DeadLetters(spool, REPAIRED)
        self._run_of_aside = {name: text(self._aside.note(name), "run") or name for name in self._aside.notes()}
        self._aside_in_run = Counter(self._run_of_aside.values())
        self._kept = delivered.Writer(spool)
        self._keeping = True

    def close(self) -> None:
        self._kept.close()

    def waiting(self, queued: QueuedEvent, reason: str) -> None:
        self._receipts.record(queued.name, queued.event, receipts.WAITING, reason)

    def delivered(self, queued: QueuedEvent) -> str | None:
        """Returns the name of an event that must be sent next, if there is one."""
        if not names.is_kept(queued.name):
            self._keep(queued)
        successor = None
        if queued.name in self._run_of_aside:
            successor = self._requeue_latest(queued)
        elif queued.run in self._aside_in_run:
            self._keep_latest(queued)
        self._receipts.record(queued.name, queued.event, receipts.DELIVERED)
        with self._spool.ledger() as ledger:
            ledger.used_bytes -= names.cost(queued.name)
            ledger.delivered += 1
            ledger.repaired += bool(queued.repairs)
        if not (queued.repairs and self._keep_original(queued)):
            reclaim.remove(self._spool.folder(QUEUE), queued.name)
        if queued.name in self._run_of_aside:
            self._forget(queued.name)
        return successor

    def set_aside(self, queued: QueuedEvent, reason: str) -> None:
        job = (text(queued.event.data, "job", "name") or "")[:200]
        self._aside.take(queued.name, {"reason": reason, "at": timestamp(), "run": queued.run, "job": job})
        log.error("Set aside %s: %s", queued, reason)
        if queued.name not in self._run_of_aside:
            self._run_of_aside[queued.name] = queued.run
            self._aside_in_run[queued.run] += 1
        self._receipts.record(queued.name, queued.event, receipts.SET_ASIDE, reason)
        discarded = self._aside.trim(self._dead_letter_bytes)
        for name in discarded:
            log.error("Dropped the set-aside event %s: those are limited to %d bytes", name, self._dead_letter_bytes)
            self._forget(name)
        with self._spool.ledger() as ledger:
            ledger.used_bytes -= names.cost(queued.name)
            ledger.set_aside += 1
            if discarded:
                ledger.count_dropped(len(discarded))

    def _keep(self, queued: QueuedEvent) -> None:
        """A full disk has no room for it, and must still drain."""
        try:
            self._kept.append(queued.event.masked or queued.event.body)
            if not self._keeping:
                delivered.note_gap(self._spool, time.time())
            self._keeping = True
        except OSError as error:
            if self._keeping:
                log.error("Cannot keep delivered events for a resend: %s", error)
            self._keeping = False

    def _keep_original(self, queued: QueuedEvent) -> bool:
        log.warning("Repaired %s: %s", queued, "; ".join(queued.repairs))
        try:
            self._originals.take(queued.name, {"repairs": list(queued.repairs), "at": timestamp()})
        except OSError as error:
            log.error("Cannot keep the original of %s: %s", queued.name, error)
            return False
        self._originals.trim(self._dead_letter_bytes)
        return True

    def _keep_latest(self, queued: QueuedEvent) -> None:
        """A replayed START would make a finished run look running. So the run's latest event is kept to follow it."""
        try:
            original = self._spool.folder(QUEUE).read(queued.name, MAX_EVENT_BYTES)
            self._spool.folder(SET_ASIDE).write(_latest(queued.run), original)
        except OSError as error:
            log.error("Cannot keep %s for a replay of its run: %s", queued.name, error)

    def _requeue_latest(self, queued: QueuedEvent) -> str | None:
        """It is moved, which works on a full disk. Delivering it keeps it again if the run has more to replay."""
        aside = self._spool.folder(SET_ASIDE)
        try:
            name = names.after(queued.name, len(aside.read(_latest(queued.run), MAX_EVENT_BYTES)))
        except (FileNotFoundError, ForeignFileError):
            return None
        aside.move(_latest(queued.run), self._spool.folder(QUEUE), name)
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
