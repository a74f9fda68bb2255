"""The one wait for a finished run's lineage, whichever producer made it: on every connection, until it cannot come."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Protocol

from .clock import Deadline
from .diagnosis import relay_down, set_aside, undelivered
from .errors import BrokenHop
from .marquez import Marquez
from .relay import Receipt, Relay
from .service import dig

# Waiting does not cure these.
_LASTING_FAULTS = ("tls", "unauthorized", "not_found", "redirect")


class Trace(Protocol):
    """What one run must have left behind. `query` selects its events in a relay.

    A check returns False for what may still come, and raises for what has come and is wrong.
    """

    query: Mapping[str, str]

    def is_stored(self, marquez: Marquez, window: Deadline) -> bool: ...
    def is_delivered(self, receipts: list[Receipt]) -> bool: ...
    def diagnose(self, marquez: Marquez | None, receipts: list[Receipt]) -> BrokenHop | None: ...


@dataclass
class Arrival:
    """`stores` are the connections that are read back, by name. Only their relays vouch for the others.

    Receipts that were `collected` on other hosts take the place of `relays`, and do not change.
    """

    stores: Mapping[str, Marquez]
    relays: list[Relay]
    deadline: Deadline
    patience: float
    collected: list[Receipt] = field(default_factory=list)
    connections: dict[str, str] = field(default_factory=dict)

    @property
    def is_readable(self) -> bool:
        return bool(self.stores or self.relays or self.collected)

    @property
    def outcome(self) -> str:
        return "its lineage was " + ", ".join(f"{state} by {name}" for name, state in self.connections.items())

    def check(self, namespace: str) -> list[Receipt]:
        """No job is run when its lineage could not be looked at afterwards. Returns each relay's status."""

        def attempt() -> list[Receipt]:
            for marquez in self.stores.values():
                marquez.check(namespace)
            receipts = self._receipts(None)
            if failure := relay_down(receipts):
                raise failure
            return receipts

        return self.deadline.within(max(self.patience, 10)).retry(attempt)

    def wait(self, trace: Trace) -> None:
        window = self.deadline.within(self.patience)
        previous: list[Receipt] = []
        for _ in self.deadline.polls():
            receipts = self._receipts(trace.query)
            if failure := set_aside(receipts):
                raise failure
            self._look(trace, receipts, window)
            pending = self._pending(receipts)
            if not (pending or relay_down(receipts)):
                return
            if self._is_draining(previous, receipts):
                window = self.deadline.within(self.patience)
            elif failure := undelivered(_refused_again(previous, receipts)):
                raise failure
            if window.passed or (self.collected and pending.keys().isdisjoint(self.stores)):
                break
            previous = receipts
        failures = (trace.diagnose(self.stores.get(name), group) for name, group in pending.items())
        raise relay_down(receipts) or next(filter(None, failures))

    def _receipts(self, query: Mapping[str, str] | None) -> list[Receipt]:
        return self.collected or [relay.receipt(query) for relay in self.relays]

    def _pending(self, receipts: list[Receipt]) -> dict[str, list[Receipt]]:
        """The connections that are still unproven, each with its receipts."""
        groups: dict[str, list[Receipt]] = {name: [] for name in self.stores}
        for receipt in receipts:
            name = next(iter(self.stores), receipt.name) if receipt.stored else receipt.name
            groups.setdefault(name, []).append(receipt)
        return {name: group for name, group in groups.items() if name not in self.connections}

    def _look(self, trace: Trace, receipts: list[Receipt], window: Deadline) -> None:
        for name, group in self._pending(receipts).items():
            if name in self.stores:
                if trace.is_stored(self.stores[name], window):
                    self.connections[name] = "stored"
            elif trace.is_delivered(group):
                self.connections[name] = "accepted"

    def _is_draining(self, previous: list[Receipt], receipts: list[Receipt]) -> bool:
        if self.collected:
            return any(r.stored and r.is_behind and not r.is_failing for r in receipts)
        return any(
            now.is_behind
            and now.name not in self.connections
            and now.status.get("delivered") != before.status.get("delivered")
            for before, now in zip(previous, receipts, strict=False)
        )


def _refused_again(previous: list[Receipt], receipts: list[Receipt]) -> list[Receipt]:
    """Relays with a lasting fault that is newer than the last look: an older one may have been corrected since."""
    return [
        now
        for before, now in zip(previous, receipts, strict=False)
        if dig(now.status, "last_error", "kind") in _LASTING_FAULTS
        and dig(now.status, "last_error", "at") != dig(before.status, "last_error", "at")
    ]
