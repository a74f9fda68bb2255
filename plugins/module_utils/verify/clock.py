"""Every wait of a proof, on a clock that tests can replace."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator
from typing import TypeVar

from .errors import BrokenHop

T = TypeVar("T")


class Clock:
    def now(self) -> float:
        return time.monotonic()

    def sleep(self, seconds: float) -> None:
        time.sleep(seconds)


class Deadline:
    def __init__(self, clock: Clock, seconds: float) -> None:
        self.clock = clock
        self.seconds = seconds
        self._start = clock.now()

    @property
    def elapsed(self) -> float:
        return self.clock.now() - self._start

    @property
    def left(self) -> float:
        return max(0.0, self.seconds - self.elapsed)

    @property
    def passed(self) -> bool:
        return self.left <= 0

    def within(self, seconds: float) -> Deadline:
        """A deadline that starts now and ends no later than this one."""
        return Deadline(self.clock, min(seconds, self.left))

    def polls(self, longest_pause: float = 3.0) -> Iterator[float]:
        """The one polling loop. Yields the seconds waited: at once, and last when the deadline has passed.

        The pauses are short at first, and grow once this very wait has proved long.
        """
        start = self.elapsed
        yield 0.0
        while not self.passed:
            self.clock.sleep(min(max(0.25, (self.elapsed - start) / 40), longest_pause, self.left))
            yield self.elapsed - start

    def until(self, condition: Callable[[], object], longest_pause: float = 3.0) -> bool:
        """Whether `condition` came true in time."""
        return any(condition() for _ in self.polls(longest_pause))

    def retry(self, attempt: Callable[[], T]) -> T:
        """Repeat `attempt` while its failure is transient and there is time."""
        for _ in self.polls():
            try:
                return attempt()
            except BrokenHop as error:
                if not error.transient:
                    raise
                failure = error
        raise failure

    def ride_out(self, seconds: float, attempt: Callable[[], T]) -> T:
        """Like `retry`, for `seconds` from the first failure, which may itself have taken longer than that."""
        try:
            return attempt()
        except BrokenHop as failure:
            if not failure.transient:
                raise
        return self.within(seconds).retry(attempt)
