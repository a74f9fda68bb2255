"""Tells a backlog that is draining from one that is stuck or growing."""

from collections import deque
from typing import NamedTuple

from lineage_agent.delivery.spool import names
from lineage_agent.delivery.spool.status import LATE_SECONDS

_SAMPLE_SECONDS = 5
_OLD_SECONDS = 60


class _Sample(NamedTuple):
    at: float
    events: int
    oldest: str

    @property
    def age(self) -> float:
        return self.at - names.stamp(self.oldest) / 1e9


class Progress:
    def __init__(self) -> None:
        self._samples: deque[_Sample] = deque()

    def is_gaining(self, now: float, count: int, oldest: str) -> bool:
        """Whether, over the last minutes, an old backlog has lost its oldest event and become shorter or younger.

        Deliveries alone say too little: other pipelines pass one that is stuck, and producers can outrun the backend.
        """
        samples, latest = self._samples, _Sample(now, count, oldest)
        if not count or (samples and now < samples[-1].at):
            samples.clear()
            return False
        if not samples or now - samples[-1].at >= _SAMPLE_SECONDS:
            samples.append(latest)
        # One older sample stays, as a backlog that does not change is not listed.
        while len(samples) > 1 and samples[1].at <= now - LATE_SECONDS:
            samples.popleft()
        if latest.age < _OLD_SECONDS or all(oldest <= sample.oldest for sample in samples):
            return False
        return count < max(sample.events for sample in samples) or latest.age < samples[0].age
