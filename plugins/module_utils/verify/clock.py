"""Every wait of a proof."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator
from typing import TypeVar

from .errors import BrokenHop

T = TypeVar("T")


class Deadline:
    def __init__(self, seconds: float) -> None:
        self.seconds = seconds
        self._start = time.monotonic()

    @property
    def elapsed(self) -> float:
        return time.monotonic() - self._start

    @property
    def left(self) -> float:
        return max(0.0, self.seconds - self.elapsed)

    @property
    def passed(self) -> bool:
        return self.left <= 0

    def within(self, seconds: float) -> Deadline:
        """A deadline that starts now and ends no later than this one."""
        return Deadline(min(seconds, self.left))

    def polls(self, longest_pause: float = 3.0) -> Iterator[float]:
        """The one polling loop. Yields the seconds waited: at once, and last when the deadline has passed.

        The pauses are short at first, and grow once this very wait has proved long.
        """
        start = self.elapsed
        yield 0.0
        while not self.passed:
            time.sleep(min(max(0.25, (self.elapsed - start) / 40), longest_pause, self.left))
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
