"""Tells events that can never be stored from a backend that fails now and then.

A suspect has failed while other writes succeeded. It is set aside after several rounds in which it always fails and
the witnesses, which are other writes, succeed. All suspects that are due share a round and its witnesses. The order of
a round's writes is random, so that a backend that flaps cannot keep step with it.
"""

import enum
import random
from collections import deque
from dataclasses import dataclass

from lineage_agent.delivery.relay.failure import Blame, Failure
from lineage_agent.delivery.relay.order import Entry

_PAUSES_BEFORE_ROUNDS = (1.0, 2.0, 4.0, 8.0)
_PAUSE_BETWEEN_ROUNDS = 1.0
_TRIES = 2
_LEAST_WITNESSES = 6
_TRIES_FOR_A_WITNESS = 16
_PROBES_FOR_A_FAILED_EVENT = 3


class Witness(enum.Enum):
    ANY = enum.auto()  # A waiting event if one is ready, as it costs nothing.
    PROBE = enum.auto()


@dataclass
class _Suspect:
    due: float
    failure: Failure
    rounds: int = 0


class Trial:
    """Its writes go one at a time."""

    def __init__(self, coin: random.Random) -> None:
        self._coin = coin
        self._suspects: dict[Entry, _Suspect] = {}
        self._round: list[Entry] = []
        self._writes: deque[Entry | Witness] = deque()
        self._not_before = 0.0
        self._events_fail = False

    def __len__(self) -> int:
        return len(self._suspects)

    def add(self, entry: Entry, failure: Failure, now: float) -> None:
        self._suspects[entry] = _Suspect(now + _PAUSES_BEFORE_ROUNDS[0], failure)

    def discard(self, entry: Entry) -> None:
        self._suspects.pop(entry, None)

    def next_write(self, now: float) -> Entry | Witness | None:
        """It stays the same until its result is given."""
        if not self._writes and now >= self._not_before:
            self._begin_round(now)
        while self._writes and isinstance(self._writes[0], Entry) and self._writes[0] not in self._suspects:
            self._writes.popleft()
        if not self._suspects:
            self._writes.clear()
        if not self._writes:
            return None
        return Witness.PROBE if self._writes[0] is Witness.ANY and self._events_fail else self._writes[0]

    def suspect_failed(self, entry: Entry, failure: Failure) -> None:
        self._suspects[entry].failure = failure
        if self._writes:
            self._writes.popleft()

    def event_failed(self) -> None:
        """A witness that was a waiting event failed. It may be bad itself, so probes have to make up for it."""
        if self._writes:
            self._events_fail = True
            self._writes.extendleft([Witness.PROBE] * (_PROBES_FOR_A_FAILED_EVENT - 1))

    def witnessed(self, now: float) -> list[tuple[Entry, Failure]]:
        """A witness succeeded. Returns the suspects that this proves bad, with their last failures."""
        if not self._writes:
            return []
        self._writes.popleft()
        if self._writes:
            return []
        self._not_before = now + _PAUSE_BETWEEN_ROUNDS
        proven = []
        for entry in self._round:
            if suspect := self._suspects.get(entry):
                suspect.rounds += 1
                if suspect.rounds == len(_PAUSES_BEFORE_ROUNDS):
                    proven.append((entry, self._suspects.pop(entry).failure))
                elif suspect.failure.blame is not Blame.REQUEST:  # A server's error may pass with time.
                    suspect.due = now + _PAUSES_BEFORE_ROUNDS[suspect.rounds]
        return proven

    def postpone(self, now: float) -> None:
        """The backend takes no probe, so this round can deliver its suspects, but proves nothing."""
        self._writes = deque(write for write in self._writes if isinstance(write, Entry))
        self._not_before = now + _PAUSES_BEFORE_ROUNDS[-1]

    def start_over(self, now: float) -> None:
        """The backend itself is failing, so earlier rounds prove nothing about any event."""
        self._writes.clear()
        self._not_before = now + _PAUSE_BETWEEN_ROUNDS
        for suspect in self._suspects.values():
            suspect.rounds = 0

    def _begin_round(self, now: float) -> None:
        self._round = [entry for entry, suspect in self._suspects.items() if suspect.due <= now]
        if self._round:
            writes: list[Entry | Witness] = [*self._round] * _TRIES
            writes += [Witness.ANY] * max(_LEAST_WITNESSES, len(writes) // _TRIES_FOR_A_WITNESS)
            self._coin.shuffle(writes)
            # The last shows that no outage began after the others.
            self._writes = deque([*writes, Witness.ANY])
            self._events_fail = False
