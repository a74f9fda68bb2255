"""How many posts the backend takes at a time."""

import statistics

MOST_SENDERS = 16

_LEAST_SAMPLES = 8
_NOISE_SECONDS = 0.005
# Multiples of the latency that the backend has without a queue.
_UNLOADED, _BUSY, _OVERLOADED = 1.5, 2.5, 3.5
_SAMPLES_BETWEEN_BASELINES = 2000


class Pace:
    """The limit rises while the latency stays near its lowest. It falls with a higher one, and halves at a failure."""

    def __init__(self, most: int = MOST_SENDERS) -> None:
        self.limit = 1
        self.most = most
        # Tells the posts that began under the present limit from earlier ones.
        self.period = 0
        self._samples: list[float] = []
        self._latency = 0.0
        self._baseline = 0.0
        self._since_baseline = 0
        self._may_double = True

    @property
    def patience(self) -> float:
        """The seconds after which a post is slow."""
        return max(1.0, 4 * self._latency)

    def succeeded(self, period: int, seconds: float, at_limit: bool) -> None:
        """A post that had fewer beside it than the limit allows says nothing about the limit."""
        if period != self.period or not at_limit:
            return
        self._samples.append(seconds)
        self._since_baseline += 1
        if len(self._samples) < max(_LEAST_SAMPLES, 2 * self.limit):
            return
        self._latency = statistics.median(self._samples)
        if self.limit == 1:
            self._baseline, self._since_baseline = self._latency, 0
        self._baseline = min(self._baseline, self._latency)
        load = self._latency / (self._baseline + _NOISE_SECONDS)
        if self._since_baseline > _SAMPLES_BETWEEN_BASELINES:
            # The backend may have become faster, as a JVM does, and only a single sender can tell.
            self._may_double = True
            self._set(1)
        elif load > _OVERLOADED:
            self._set(self.limit * 3 // 4)
        elif load < _UNLOADED and self._may_double:
            self._set(self.limit * 2)
        else:
            self._set(self.limit + (load < _BUSY))

    def failed(self, period: int) -> None:
        if period == self.period:
            self._may_double = self.limit == 1
            self._set(self.limit // 2)

    def _set(self, limit: int) -> None:
        self.limit = max(1, min(limit, self.most))
        self.period += 1
        self._samples.clear()
