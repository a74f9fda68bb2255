"""A bounded record, in memory, of what became of recent events."""

import heapq
import threading
from collections import OrderedDict
from collections.abc import Callable
from typing import NamedTuple

from lineage_agent.base.events import Event, InvalidEventError, Json, mapping, objects, parse, text
from lineage_agent.delivery.relay.rewrite import Rewriter
from lineage_agent.delivery.spool import names
from lineage_agent.delivery.spool.layout import MAX_EVENT_BYTES, QUEUE, Spool

WAITING = "waiting"
DELIVERED = "delivered"
SET_ASIDE = "set_aside"

_MAX_EVENTS = 5000
_MAX_BYTES = 32 * 1024**2
_LOOK_AHEAD = 500


class Receipt(NamedTuple):
    """Few receipts are ever asked for, so each keeps the event's bytes and is worked out on demand."""

    run_id: str | None
    dag_run: tuple[str | None, str | None]
    state: str
    reason: str | None
    body: bytes


class Receipts:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._receipts: OrderedDict[str, Receipt] = OrderedDict()
        self._bytes = 0

    def record(self, name: str, event: Event, state: str, reason: str | None = None, replace: bool = True) -> None:
        airflow = _airflow_facet(event.data)
        dag_id = text(airflow, "dagRun", "dag_id") or text(airflow, "dag", "dag_id")
        receipt = Receipt(event.run_id, (dag_id, text(airflow, "dagRun", "run_id")), state, reason, event.body)
        with self._lock:
            if name in self._receipts:
                if not replace:
                    return
                self._bytes -= len(self._receipts.pop(name).body)
            self._receipts[name] = receipt
            self._bytes += len(receipt.body)
            while len(self._receipts) > _MAX_EVENTS or self._bytes > _MAX_BYTES:
                self._bytes -= len(self._receipts.popitem(last=False)[1].body)

    def look_ahead(self, spool: Spool, rewriter: Rewriter) -> None:
        """Record the newest waiting events, which delivery does not get to during an outage."""
        budget = _MAX_BYTES // 2
        for name in heapq.nlargest(_LOOK_AHEAD, filter(names.is_event, spool.names(QUEUE))):
            if (budget := budget - names.cost(name)) < 0:
                return
            if name not in self._receipts:
                try:
                    event = parse(spool.folder(QUEUE).read(name, MAX_EVENT_BYTES))
                except (OSError, InvalidEventError):
                    continue
                rewriter.apply(event)
                self.record(name, event, WAITING, replace=False)

    def find(self, wanted: Callable[[Receipt], bool]) -> list[Json]:
        with self._lock:
            in_order = [self._receipts[name] for name in sorted(self._receipts)]
        return [_describe(receipt) for receipt in in_order if wanted(receipt)]


def _describe(receipt: Receipt) -> Json:
    event = parse(receipt.body).data
    return {
        "run_id": receipt.run_id,
        "job_namespace": text(event, "job", "namespace"),
        "job_name": text(event, "job", "name"),
        "event_type": text(event, "eventType"),
        "task_id": text(_airflow_facet(event), "task", "task_id"),
        "state": receipt.state,
        "reason": receipt.reason,
        "inputs": [_identity(dataset) for dataset in objects(event, "inputs")],
        "outputs": [_identity(dataset) | {"columns": _columns(dataset)} for dataset in objects(event, "outputs")],
    }


def _airflow_facet(event: Json) -> Json:
    facets = mapping(event, "run", "facets")
    return mapping(facets, "airflow") or mapping(facets, "airflowDagRun")


def _identity(dataset: Json) -> Json:
    return {"namespace": text(dataset, "namespace"), "name": text(dataset, "name")}


def _columns(dataset: Json) -> Json:
    return {
        column: [_identity(source) | {"field": text(source, "field")} for source in objects(lineage, "inputFields")]
        for column, lineage in mapping(dataset, "facets", "columnLineage", "fields").items()
    }
