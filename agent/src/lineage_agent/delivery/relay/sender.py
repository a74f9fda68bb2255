"""Decides what to send next, and what each answer means.

An event that keeps failing is compared with other writes. While those fail too, it is an outage, and everything waits
in order. When they succeed, the event becomes a suspect: only its run waits, and a trial decides.
"""

import heapq
import logging
import math
import random
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

from lineage_agent.delivery.relay import probe
from lineage_agent.delivery.relay.backlog import Backlog
from lineage_agent.delivery.relay.failure import Blame, Failure
from lineage_agent.delivery.relay.order import Entry
from lineage_agent.delivery.relay.outcomes import Outcomes, QueuedEvent
from lineage_agent.delivery.relay.pace import Pace
from lineage_agent.delivery.relay.posts import Poster
from lineage_agent.delivery.relay.trial import Trial, Witness
from lineage_agent.delivery.spool.layout import MAX_EVENT_BYTES

log = logging.getLogger(__name__)

_FIRST_PAUSE = 0.05
_LONGEST_PAUSE = 5.0
_SETTLE_SECONDS = 3.0
# Most faults are over in a moment, and then no other run needs to overtake.
_TRIES_BEFORE_A_WITNESS = 4
_TRIES_AMONG_SUSPECTS = 2
_FAILURES_BEFORE_A_PROBE = 16
_MOST_POSTS_IN_AN_OUTAGE = 3
_BYTES_IN_FLIGHT = 2 * MAX_EVENT_BYTES


@dataclass
class _Flight:
    """A post without an event is a probe."""

    began: float
    period: int
    event: tuple[Entry, QueuedEvent] | None
    trial: Trial | None
    is_suspect: bool
    at_limit: bool = False


class Sender:
    def __init__(
        self,
        backlog: Backlog,
        outcomes: Outcomes,
        posts: Poster,
        report: Callable[[Failure | None], None],
        pace: Pace,
        clock: Callable[[], float] = time.monotonic,
        coin: random.Random | None = None,
    ) -> None:
        self._backlog = backlog
        self._order = backlog.order
        self._outcomes = outcomes
        self._posts = posts
        self._report = report
        self._pace = pace
        self._clock = clock
        self._coin = coin or random.Random()
        # Events that get no answer have a trial of their own, as each of their tries takes the whole timeout.
        self._trials = (Trial(self._coin), Trial(self._coin))
        self._trials_first = False
        self._newest_next = False
        # Posts are numbered as they begin.
        self._flights: dict[int, _Flight] = {}
        self._number = 0
        self._last_success = 0
        self._failures: Counter[Entry] = Counter()
        self._in_doubt: set[Entry] = set()
        # Events that wait for a post after this number to succeed, and those for which one has.
        self._accused: dict[Entry, int] = {}
        self._witnessed: set[Entry] = set()
        self._resting: list[tuple[float, str, Entry]] = []
        self._settling: list[tuple[float, Entry]] = []
        self._failures_in_a_row = 0
        self._last_status: int | None = None
        self._is_outage = False
        self._pause = _FIRST_PAUSE
        self._paused_until = 0.0
        self._paused_after = 0

    def step(self) -> float:
        """Do a little work. Returns the seconds until there may be more, unless an answer or an event comes first."""
        self.finish()
        now = self._clock()
        while self._settling and self._settling[0][0] <= now:
            self._order.remove(self._settling.pop(0)[1], stored=True)
        while self._resting and self._resting[0][0] <= now:
            self._order.give_back(heapq.heappop(self._resting)[2])
        more = self._backlog.read()
        while now >= self._paused_until and self._has_room(now) and self._start_next(now):
            pass
        times = [self._paused_until, *(queue[0][0] for queue in (self._resting, self._settling) if queue)]
        return 0 if more else min((at - now for at in times if at > now), default=math.inf)

    def finish(self) -> bool:
        """Act on the answers that have come, and say whether more are awaited."""
        for number, failure, seconds in self._posts.answered():
            flight = self._flights.pop(number)
            self._trials_first = flight.trial is None
            if not failure:
                self._succeeded(number, flight, seconds)
            elif flight.event:
                self._event_failed(number, flight, *flight.event, failure)
            else:
                self._probe_failed(number, flight, failure)
        return bool(self._flights)

    def _has_room(self, now: float) -> bool:
        """A slow post does not count against the pace."""
        limit, most = (1, _MOST_POSTS_IN_AN_OUTAGE) if self._is_outage else (self._pace.limit, self._pace.most)
        size = sum(len(flight.event[1].event.body) for flight in self._flights.values() if flight.event)
        has_sender = len(self._flights) < min(most, self._pace.most)
        return has_sender and self._count_prompt(now) < limit and size < _BYTES_IN_FLIGHT

    def _count_prompt(self, now: float) -> int:
        return sum(now - flight.began < self._pace.patience for flight in self._flights.values())

    def _start_next(self, now: float) -> bool:
        if self._failures_in_a_row >= (1 if self._is_outage else _FAILURES_BEFORE_A_PROBE):
            return self._start_probe(now)
        if self._is_outage:
            # Any event will do, and the oldest may be a bad one. With none left, suspects wait for a probe.
            return self._start_event(now, self._coin.random()) or (any(self._trials) and self._start_probe(now))
        if (self._trials_first and self._start_trial(now)) or self._start_event(now) or self._start_trial(now):
            return True
        return bool(self._accused) and not self._count_prompt(now) and self._start_probe(now)

    def _start_event(self, now: float, position: float | None = None, trial: Trial | None = None) -> bool:
        """The oldest and the newest take turns, so a fresh event passes a backlog and the backlog still drains."""
        while entry := self._order.take(self._newest_next if position is None else position, self._flying()):
            if queued := self._backlog.load(entry.name):
                self._newest_next = not self._newest_next
                self._start(now, (entry, queued), trial)
                return True
            self._forget(entry)
        return False

    def _start_probe(self, now: float) -> bool:
        if any(flight.event is None and flight.trial is None for flight in self._flights.values()):
            return False
        self._start(now, None)
        return True

    def _start_trial(self, now: float) -> bool:
        for trial in self._trials:
            if any(flight.trial is trial for flight in self._flights.values()):
                continue
            write = trial.next_write(now)
            if isinstance(write, Witness):
                if write is Witness.PROBE or not self._start_event(now, trial=trial):
                    self._start(now, None, trial)
                return True
            if write and not self._order.clashes(write, self._flying()):
                if queued := self._backlog.load(write.name):
                    self._start(now, (write, queued), trial, is_suspect=True)
                else:
                    self._forget(write)
                return True
        return False

    def _flying(self) -> list[Entry]:
        return [flight.event[0] for flight in self._flights.values() if flight.event]

    def _start(
        self, now: float, event: tuple[Entry, QueuedEvent] | None, trial: Trial | None = None, is_suspect: bool = False
    ) -> None:
        self._number += 1
        self._flights[self._number] = _Flight(now, self._pace.period, event, trial, is_suspect)
        if self._count_prompt(now) >= self._pace.limit:
            for flight in self._flights.values():
                flight.at_limit = True
        self._posts.start(self._number, event[1].event.body if event else probe.synthetic())

    def _succeeded(self, number: int, flight: _Flight, seconds: float) -> None:
        self._backend_works(number)
        if flight.event:
            entry, queued = flight.event
            self._report(None)
            self._pace.succeeded(flight.period, seconds, flight.at_limit)
            if successor := self._outcomes.delivered(queued):
                self._backlog.admit(successor)
            # A backend that hung may still be working on an earlier copy, which must not land after the run's end.
            self._forget(entry, stored=True, settle=entry in self._in_doubt and not queued.event.is_final)
        if flight.trial is not None and not flight.is_suspect:
            for entry, failure in flight.trial.witnessed(self._clock()):
                if bad := self._backlog.load(entry.name):
                    reason = f"It failed {self._failures[entry]} times while other writes succeeded: {failure.message}"
                    self._outcomes.set_aside(bad, reason)
                self._forget(entry)

    def _backend_works(self, number: int) -> None:
        self._last_success = max(self._last_success, number)
        if number > self._paused_after:
            self._is_outage, self._failures_in_a_row, self._pause = False, 0, _FIRST_PAUSE
        for entry in [entry for entry, since in self._accused.items() if since < number]:
            del self._accused[entry]
            self._witnessed.add(entry)
            self._order.give_back(entry)

    def _event_failed(self, number: int, flight: _Flight, entry: Entry, queued: QueuedEvent, failure: Failure) -> None:
        if number > self._last_success or failure.blame is Blame.CONNECTION:
            self._report(failure)
        if flight.trial is not None and not flight.is_suspect:
            flight.trial.event_failed()
        if failure.blame is Blame.EVENT:
            self._outcomes.set_aside(queued, f"The backend refused it: {failure.message}")
            self._forget(entry)
            return
        self._outcomes.waiting(queued, failure.message)
        self._last_status = failure.status
        if failure.may_still_land:
            self._in_doubt.add(entry)
        if failure.blame is Blame.CONNECTION:
            self._back_off(number, flight, failure)
            if not flight.is_suspect:
                self._order.give_back(entry)
        elif flight.trial is not None and flight.is_suspect:
            self._failures[entry] += 1
            flight.trial.suspect_failed(entry, failure)
        else:
            self._failures_in_a_row += 1
            if failure.retry_after:
                self._paused_until = max(self._paused_until, self._clock() + failure.retry_after)
            self._retry(flight, entry, queued, failure)

    def _retry(self, flight: _Flight, entry: Entry, queued: QueuedEvent, failure: Failure) -> None:
        if self._is_outage:
            self._order.give_back(entry)
            return
        now, timed_out = self._clock(), failure.kind == "timeout"
        tries = self._failures[entry] = self._failures[entry] + 1
        if tries == 1 and failure.blame is Blame.UNCLEAR:
            self._pace.failed(flight.period)
        if entry in self._witnessed:
            log.warning("Holding back the run of %s, which fails while other writes succeed", queued)
            self._witnessed.remove(entry)
            self._order.hold(entry)
            self._trials[timed_out].add(entry, failure, now)
        elif timed_out or tries >= (_TRIES_AMONG_SUSPECTS if any(self._trials) else _TRIES_BEFORE_A_WITNESS):
            self._accused[entry] = self._number
        else:
            heapq.heappush(self._resting, (now + _FIRST_PAUSE * 2 ** (tries - 1), entry.name, entry))

    def _probe_failed(self, number: int, flight: _Flight, failure: Failure) -> None:
        status = failure.status or 0
        if 400 <= status < 500 and status not in (408, 429, self._last_status):
            # The backend is up, but takes no such job. That lets other runs pass, and proves no event bad.
            self._backend_works(number)
            if flight.trial is not None:
                flight.trial.postpone(self._clock())
        else:
            self._back_off(number, flight, failure)

    def _back_off(self, number: int, flight: _Flight, failure: Failure) -> None:
        """The backend itself fails, so what was held against any event no longer counts."""
        now = self._clock()
        self._pace.failed(flight.period)
        self._is_outage, self._failures_in_a_row = True, 0
        for trial in self._trials:
            trial.start_over(now)
        self._witnessed.clear()
        self._failures.clear()
        while self._accused:
            self._order.give_back(self._accused.popitem()[0])
        self._paused_until = max(self._paused_until, now + failure.retry_after)
        # Posts that were in flight together fail together, and count once.
        if number > self._paused_after:
            self._paused_until, self._paused_after = max(self._paused_until, now + self._pause), self._number
            self._pause = min(self._pause * 2, _LONGEST_PAUSE)

    def _forget(self, entry: Entry, stored: bool = False, settle: bool = False) -> None:
        for trial in self._trials:
            trial.discard(entry)
        self._failures.pop(entry, None)
        self._in_doubt.discard(entry)
        self._witnessed.discard(entry)
        if settle:
            self._settling.append((self._clock() + _SETTLE_SECONDS, entry))
        else:
            self._order.remove(entry, stored)
