"""Decides what to send next, and tells an event that can never be stored from an outage.

An event that keeps failing is compared with witnesses: other writes, made at the same time. While
those fail too, it is an outage, and everything waits in order. When they succeed, the event becomes a
suspect and only its run waits. A suspect is set aside after several rounds in which it always fails
and no witness does. A coin decides the order of a round's writes, so that a backend that flaps cannot
keep step with it.
"""

import logging
import random
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

from lineage_agent.delivery.relay import probe
from lineage_agent.delivery.relay.backlog import Backlog
from lineage_agent.delivery.relay.failure import Blame, Failure
from lineage_agent.delivery.relay.outcomes import Outcomes, QueuedEvent

log = logging.getLogger(__name__)

_FIRST_PAUSE = 0.05
_LONGEST_PAUSE = 5.0
_PLAIN_RETRIES = 4
_SETTLE_SECONDS = 3.0
_PAUSES_BEFORE_ROUNDS = (1.0, 2.0, 4.0, 8.0)
_WRITES_OF_EACH_SIDE = 3
_EVENTS_BETWEEN_ROUNDS = 20
_WITNESS_SEARCH = 200


@dataclass
class _Suspect:
    name: str
    due: float
    rounds: int = 0


class Sender:
    def __init__(
        self,
        backlog: Backlog,
        outcomes: Outcomes,
        post: Callable[[bytes, Callable[[], None]], Failure | None],
        report: Callable[[Failure | None], None],
        clock: Callable[[], float] = time.monotonic,
        coin: random.Random | None = None,
    ) -> None:
        self._backlog = backlog
        self._outcomes = outcomes
        self._post = post
        self._report = report
        self._clock = clock
        self._coin = coin or random.Random()
        self._probe = probe.Probe()
        self._witnesses = [self._repeat_final_event, self._send_other_event, self._send_synthetic_event]
        self._suspects: dict[str, _Suspect] = {}
        self._failures: Counter[str] = Counter()
        self._in_doubt: set[str] = set()
        self._pause = _FIRST_PAUSE
        self._last_failure: Failure | None = None
        self._settled_at = 0.0
        self._sent_since_round = 0

    def step(self) -> float | None:
        """Do a little work. Returns the seconds to pause for, or None when there is nothing to do."""
        if (unsettled := self._settled_at - self._clock()) > 0:
            return unsettled
        head = self._backlog.head()
        if self._suspects and (head is None or self._sent_since_round >= _EVENTS_BETWEEN_ROUNDS):
            self._sent_since_round = 0
            run, suspect = min(self._suspects.items(), key=lambda item: item[1].due)
            if suspect.due <= self._clock():
                return self._try_suspect(run, suspect)
        if head is None:
            return None
        self._sent_since_round += 1
        return self._try_head(head)

    def _try_head(self, queued: QueuedEvent) -> float:
        if not (failure := self._send(queued)):
            return 0
        # Most faults are over in a moment, and then no other run needs to overtake.
        passing = failure.blame is Blame.UNCLEAR and self._failures[queued.name] <= _PLAIN_RETRIES
        if failure.blame is Blame.CONNECTION or (passing and not self._suspects) or not self._witness(queued):
            return self._back_off()
        if not (failure := self._send(queued)):
            return 0
        if failure.blame is Blame.CONNECTION:
            return self._back_off()
        log.warning("Holding back the run of %s, which fails while other writes succeed", queued)
        self._backlog.hold(queued)
        self._suspects[queued.run] = _Suspect(queued.name, self._next_round(0, failure))
        return 0

    def _try_suspect(self, run: str, suspect: _Suspect) -> float:
        if not (queued := self._backlog.load(suspect.name)):
            del self._suspects[run]
            self._backlog.release(run)
            return 0
        failures: list[Failure] = []
        witnessed = 0
        while min(len(failures), witnessed) < _WRITES_OF_EACH_SIDE:
            if self._coin.random() < 0.5:
                if not self._witness(queued):
                    return self._start_over(suspect)
                witnessed += 1
            elif not (failure := self._send(queued)):
                return 0
            elif failure.blame is Blame.CONNECTION:
                return self._start_over(suspect)
            else:
                failures.append(failure)
        suspect.rounds += 1
        if suspect.rounds < len(_PAUSES_BEFORE_ROUNDS):
            suspect.due = self._next_round(suspect.rounds, failures[-1])
        else:
            attempts = self._failures[queued.name]
            self._set_aside(queued, f"It failed {attempts} times while other writes succeeded: {failures[-1].message}")
        return 0

    def _next_round(self, rounds: int, failure: Failure) -> float:
        """A server's error may pass with time. A refusal will not."""
        return self._clock() + (0 if failure.blame is Blame.REQUEST else _PAUSES_BEFORE_ROUNDS[rounds])

    def _start_over(self, suspect: _Suspect) -> float:
        """The backend itself is failing, so earlier rounds prove nothing about any event."""
        for other in self._suspects.values():
            other.rounds = 0
        suspect.due = self._clock() + _PAUSES_BEFORE_ROUNDS[0]
        return self._back_off()

    def _back_off(self) -> float:
        pause, self._pause = self._pause, min(self._pause * 2, _LONGEST_PAUSE)
        return max(pause, self._last_failure.retry_after if self._last_failure else 0)

    def _write(self, body: bytes) -> Failure | None:
        failure = self._last_failure = self._post(body, self._backlog.read_ahead)
        if not failure:
            self._pause = _FIRST_PAUSE
        return failure

    def _send(self, queued: QueuedEvent) -> Failure | None:
        """None means that the event has left the queue."""
        self._probe.note_attempt(queued)
        failure = self._write(queued.event.body)
        self._report(failure)
        if not failure:
            if queued.name in self._in_doubt and not queued.event.is_final:
                # A backend that hung may still be working on an earlier copy, which must not land after the run's end.
                self._settled_at = self._clock() + _SETTLE_SECONDS
            self._probe.note_delivery(queued)
            self._finish(queued, self._outcomes.delivered(queued))
        elif failure.blame is Blame.EVENT:
            self._set_aside(queued, f"The backend refused it: {failure.message}")
            return None
        else:
            self._failures[queued.name] += failure.blame is not Blame.CONNECTION
            if failure.may_still_land:
                self._in_doubt.add(queued.name)
            self._outcomes.waiting(queued, failure.message)
        return failure

    def _set_aside(self, queued: QueuedEvent, reason: str) -> None:
        self._outcomes.set_aside(queued, reason)
        self._finish(queued)

    def _finish(self, queued: QueuedEvent, successor: str | None = None) -> None:
        self._backlog.remove(queued, successor)
        self._suspects.pop(queued.run, None)
        self._failures.pop(queued.name, None)
        self._in_doubt.discard(queued.name)

    def _witness(self, accused: QueuedEvent) -> bool:
        """Whether another write succeeds. A kind of witness that fails goes last, as it may be at fault itself."""
        for witness in self._witnesses:
            if (succeeded := witness(accused)) is not None:
                if not succeeded:
                    self._witnesses.remove(witness)
                    self._witnesses.append(witness)
                return succeeded
        return False

    def _repeat_final_event(self, _: QueuedEvent) -> bool | None:
        if not (body := self._probe.repeat()):
            return None
        failure = self._write(body)
        if failure and failure.blame in (Blame.REQUEST, Blame.EVENT):
            # This backend takes no event twice.
            self._probe.forget()
        return not failure

    def _send_other_event(self, accused: QueuedEvent) -> bool | None:
        if self._clock() < self._settled_at:
            return None
        best = None
        for other in self._backlog.others(accused.run, _WITNESS_SEARCH):
            if best is None or self._failures[other.name] < self._failures[best.name]:
                best = other
            if not self._failures[best.name]:
                break
        if best is None:
            return None
        self._send(best)
        return not self._last_failure

    def _send_synthetic_event(self, _: QueuedEvent) -> bool | None:
        return None if self._probe.repeat() else not self._write(probe.synthetic())
