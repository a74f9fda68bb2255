"""Time, in one place so that tests can replace it."""

from __future__ import annotations

import time
from collections.abc import Callable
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

    def pause(self) -> None:
        """Sleep between two looks: briefly at first, longer once the wait has proved long."""
        self.clock.sleep(min(max(0.25, self.elapsed / 20), 3.0, self.left))

    def retry(self, attempt: Callable[[], T]) -> T:
        """Repeat `attempt` while its failure is transient and there is time."""
        while True:
            try:
                return attempt()
            except BrokenHop as failure:
                if not failure.transient or self.passed:
                    raise
            self.pause()

    def ride_out(self, seconds: float, attempt: Callable[[], T]) -> T:
        """Like `retry`, for `seconds` from the first failure, which may itself have taken longer than that."""
        try:
            return attempt()
        except BrokenHop as failure:
            if not failure.transient:
                raise
        return self.within(seconds).retry(attempt)
