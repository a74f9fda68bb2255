"""The relay's status as Prometheus metrics."""

from collections.abc import Iterator

from prometheus_client import generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from lineage_agent.base.events import Json
from lineage_agent.delivery.relay.routes import Answer

CONTENT_TYPE = "text/plain; version=0.0.4; charset=utf-8"

_METRICS = (
    (GaugeMetricFamily, "backlog_events", "backlog", "Events that wait in the spool."),
    (GaugeMetricFamily, "backlog_bytes", "backlog_bytes", "Disk space that waiting events take."),
    (GaugeMetricFamily, "max_bytes", "max_bytes", "The backlog size at which new events are dropped."),
    (GaugeMetricFamily, "oldest_event_age_seconds", "oldest_age_seconds", "Age of the oldest waiting event."),
    (GaugeMetricFamily, "catching_up", "catching_up", "1 while an old backlog is draining."),
    (GaugeMetricFamily, "set_aside_events", "set_aside", "Events that are set aside now."),
    (GaugeMetricFamily, "failing", "failing", "1 if the last attempt to deliver failed."),
    (CounterMetricFamily, "delivered", "delivered", "Events that the backend took."),
    (CounterMetricFamily, "repaired", "repaired", "Events that were delivered after a repair."),
    (CounterMetricFamily, "set_aside", "set_aside_total", "Times that an event was set aside."),
    (CounterMetricFamily, "dropped", "dropped", "Events lost to a size limit or a failing disk."),
)


class _Snapshot(Collector):
    def __init__(self, status: Json) -> None:
        self._values = status | {"failing": int(status["last_error"] is not None)}

    def collect(self) -> Iterator[Metric]:
        for family, name, key, description in _METRICS:
            metric = family(f"lineage_relay_{name}", description, labels=["connection"])
            metric.add_metric([self._values["name"]], self._values[key])
            yield metric


def of_status(status: Json) -> Answer:
    return answer(_Snapshot(status))


def answer(collector: Collector) -> Answer:
    return Answer(200, generate_latest(collector), CONTENT_TYPE)
