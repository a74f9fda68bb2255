"""Waits until a finished DAG run's lineage has arrived on every connection, or cannot any more."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field

from .clock import Deadline
from .diagnosis import Diagnosis, relay_down, set_aside, undelivered
from .errors import BrokenHop
from .evidence import Evidence, StoredRuns, from_events
from .expect import Expectation
from .readiness import CANARY
from .relay import Receipt
from .service import dig

# Waiting does not cure these.
LASTING_FAULTS = ("tls", "unauthorized", "not_found", "redirect")
# Marquez shows a run as completed a moment before it has stored all of the run's datasets.
SETTLE_SECONDS = 3


@dataclass
class Arrival:
    """`read_receipts` gives the relays' accounts, which change from call to call only if `live`."""

    diagnosis: Diagnosis
    expectation: Expectation
    stored: StoredRuns | None
    read_receipts: Callable[[], list[Receipt]]
    live: bool
    deadline: Deadline
    patience: float
    connections: dict[str, str] = field(default_factory=dict)
    evidence: Evidence = field(default_factory=Evidence)
    opted_out: set[str] = field(default_factory=set)

    def wait(self) -> None:
        window = self.deadline.within(self.patience)
        previous: list[Receipt] = []
        while True:
            receipts = self.read_receipts()
            if failure := set_aside(receipts):
                raise failure
            if self._look(receipts, window):
                return
            if self._draining(previous, receipts):
                window = self.deadline.within(self.patience)
            elif failure := undelivered(_refused_again(previous, receipts)):
                raise failure
            if window.passed or not (self.live or self._marquez_pending(receipts)):
                raise self._explain(receipts)
            previous = receipts
            window.pause()

    def _look(self, receipts: list[Receipt], window: Deadline) -> bool:
        if self.stored and self._marquez_pending(receipts):
            self._look_in_marquez(self.stored, _stored_name(receipts), window)
        for name, group in self._unread(receipts).items():
            delivered = [event for receipt in group for event in receipt.in_state("delivered")]
            seen = from_events(delivered, self.diagnosis.dag_run.dag_id, self.diagnosis.namespace)
            if not self.stored:
                self.evidence = seen
            if seen.covers(self.diagnosis.tasks) and not any(receipt.in_state("waiting") for receipt in group):
                self._compare(seen)
                self.connections[name] = "accepted"
        return not (self._marquez_pending(receipts) or self._unread(receipts) or relay_down(receipts))

    def _look_in_marquez(self, stored: StoredRuns, name: str, window: Deadline) -> None:
        def read() -> bool:
            self.evidence = stored.look(self.diagnosis.tasks)
            if self.evidence.dag_completed and not self.evidence.covers(self.diagnosis.tasks):
                self._excuse(stored)
            return self.evidence.covers(self.diagnosis.tasks)

        if not window.retry(read):
            return
        settling = self.deadline.within(SETTLE_SECONDS if self.patience else 0)
        while self.expectation.mismatch(self.evidence.lineage()) and not settling.passed:
            settling.pause()
            stored.forget()
            window.retry(read)
        self._compare(self.evidence)
        self.connections[name] = "stored"

    def _excuse(self, stored: StoredRuns) -> None:
        """A user's DAG may switch lineage off for some of its tasks, though not for all."""
        if self.diagnosis.dag_run.dag_id == CANARY:
            return
        excused = stored.opted_out() - set(self.expectation.tasks) - set(self.diagnosis.task_hosts)
        if rest := [task for task in self.diagnosis.tasks if task.task_id not in excused]:
            self.opted_out |= excused & {task.task_id for task in self.diagnosis.tasks}
            self.diagnosis.tasks = rest

    def _compare(self, evidence: Evidence) -> None:
        if failure := self.expectation.mismatch(evidence.lineage()):
            raise failure

    def _marquez_pending(self, receipts: list[Receipt]) -> bool:
        return self.stored is not None and self.connections.get(_stored_name(receipts)) != "stored"

    def _unread(self, receipts: list[Receipt]) -> dict[str, list[Receipt]]:
        """The connections that are still unproven and that only their relays can vouch for."""
        groups: dict[str, list[Receipt]] = {}
        for receipt in receipts:
            if receipt.name not in self.connections and not (self.stored and receipt.stored):
                groups.setdefault(receipt.name, []).append(receipt)
        return groups

    def _draining(self, previous: list[Receipt], receipts: list[Receipt]) -> bool:
        if not self.live:
            return any(r.stored and r.is_behind and not r.status.get("last_error") for r in receipts)
        return any(
            now.is_behind
            and now.name not in self.connections
            and now.status.get("delivered") != before.status.get("delivered")
            for before, now in zip(previous, receipts, strict=False)
        )

    def _explain(self, receipts: list[Receipt]) -> BrokenHop:
        if failure := relay_down(receipts):
            return failure
        if self.stored and self._marquez_pending(receipts):
            return self.diagnosis.of_marquez(self.stored, [receipt for receipt in receipts if receipt.stored])
        return next(filter(None, map(self.diagnosis.of_relays, self._unread(receipts).values())))


def _stored_name(receipts: list[Receipt]) -> str:
    return next((receipt.name for receipt in receipts if receipt.stored), "marquez")


def _refused_again(previous: list[Receipt], receipts: list[Receipt]) -> list[Receipt]:
    """Relays with a lasting fault that is newer than the last look: an older one may have been corrected since."""
    return [
        now
        for before, now in zip(previous, receipts, strict=False)
        if dig(now.status, "last_error", "kind") in LASTING_FAULTS
        and dig(now.status, "last_error", "at") != dig(before.status, "last_error", "at")
    ]
