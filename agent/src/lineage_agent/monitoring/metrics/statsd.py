"""Airflow's StatsD lines, with tags as InfluxDB writes them, as Prometheus metrics."""

import math
import re
import threading
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from prometheus_client.core import CounterMetricFamily, Metric
from prometheus_client.registry import Collector

MOST_SERIES = 50_000
# A gauge that nobody sets any more would show a stopped scheduler's last numbers. The others make room.
_KEPT_SECONDS = {"g": 600, "c": 8 * 86400, "ms": 8 * 86400}
_LINE = re.compile(r"(airflow\.[^,:|]{1,300})((?:,[^|]{1,1000})?):([+-]?)([^:|]+)\|(c|g|ms)(?:\|@([\d.]+))?")
# Airflow sends these with a DAG, task, pool, file or host in the name, and again with it as a tag.
_REPEATED = re.compile(
    r"airflow\.(dag\..+\..+|dagrun\.(duration\.(success|failed)|schedule_delay|dependency-check)\..+"
    r"|dagrun\..+\.first_task_\w+_delay|(ti|task|pool|executor|triggers|triggerer|local_task_job)\.[^.]+\..+"
    r"|dag_processing\.(last_run\.seconds_ago|last_duration|last_num_of_db_queries)\..+"
    r"|ol\.(emit\.attempts|event\.size|extract)\..+"
    r"|(operator_failures|operator_successes|task_instance_created)_.+|task_(removed_from|restored_to)_dag\..+)"
)
# Each has a new value for every run.
_UNBOUNDED_TAGS = {"job_id", "run_id", "map_index"}

_Key = tuple[str, str, tuple[tuple[str, str], ...]]


@dataclass
class _Series:
    value: float = 0
    count: float = 0
    at: float = 0


class Statsd(Collector):
    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock, self._lock = clock, threading.Lock()
        self._series: dict[_Key, _Series] = {}
        self._dropped = 0

    def take(self, datagram: bytes) -> None:
        with self._lock:
            for line in datagram.decode(errors="replace").splitlines():
                try:
                    self._take(line)
                except (ValueError, ZeroDivisionError):
                    self._dropped += 1

    def _take(self, line: str) -> None:
        if not (match := _LINE.fullmatch(line)):
            raise ValueError
        name, tags, sign, number, kind, rate = match.groups()
        if _REPEATED.fullmatch(name):
            return
        pairs = (tag.partition("=") for tag in tags.split(",")[1:])
        labels = {_word(label).lstrip("_0123456789"): value for label, _, value in pairs}
        key = _word(name), kind, tuple(sorted(pair for pair in labels.items() if pair[0] not in ("", *_UNBOUNDED_TAGS)))
        value, weight = float(sign + number), 1 / float(rate or 1)
        if not math.isfinite(value * weight) or (key not in self._series and len(self._series) >= MOST_SERIES):
            raise ValueError
        series = self._series.setdefault(key, _Series())
        # A gauge's sign makes it a change.
        series.value = value + series.value * bool(sign) if kind == "g" else series.value + value * weight
        series.count += weight
        series.at = self._clock()

    def collect(self) -> Iterator[Metric]:
        families: dict[str, Metric] = {}

        def family(name: str, kind: str) -> Metric:
            return families.setdefault(f"{name} {kind}", Metric(name, "From Airflow.", kind))

        with self._lock:
            now = self._clock()
            self._series = {key: one for key, one in self._series.items() if now - one.at < _KEPT_SECONDS[key[1]]}
            for (name, kind, labels), series in self._series.items():
                if kind == "ms":
                    summary = family(f"{name}_seconds", "summary")
                    summary.add_sample(f"{name}_seconds_count", dict(labels), series.count)
                    summary.add_sample(f"{name}_seconds_sum", dict(labels), series.value / 1000)
                elif kind == "c":
                    family(name, "counter").add_sample(f"{name}_total", dict(labels), series.value)
                else:
                    family(name, "gauge").add_sample(name, dict(labels), series.value)
        yield from families.values()
        yield CounterMetricFamily(
            "lineage_statsd_dropped", "Lines that were malformed, or one series too many.", self._dropped
        )


def _word(text: str) -> str:
    return re.sub(r"\W", "_", text, flags=re.ASCII)
