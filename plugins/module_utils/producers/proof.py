"""engine_verify from start to end: run an engine's canary, and find that run on every connection."""

from __future__ import annotations

from datetime import UTC, datetime
from typing import Any

from ..host.task import TaskError
from ..verify.arrival import Arrival
from ..verify.clock import Deadline
from ..verify.errors import BrokenHop, Hop
from ..verify.marquez import Marquez
from ..verify.relay import Relay
from . import engines
from .canary import CanaryTrace, UnprovenError


def verify(
    engine: str,
    canary: dict[str, Any],
    namespace: str,
    marquez: list[dict[str, Any]],
    relays: list[dict[str, Any]],
    timeout: int,
    lineage_timeout: int,
    check_mode: bool,
) -> dict[str, Any]:
    result: dict[str, Any] = {"changed": False, "proven": False, "connections": {}}
    if not hasattr(engines, engine):
        raise TaskError(f"The engine {engine} has no canary.")
    if check_mode:
        return result | {"msg": "Check mode runs no job, so nothing was proven."}
    deadline, began = Deadline(timeout), datetime.now(UTC)
    try:
        stores = {store["name"]: Marquez(store, deadline) for store in marquez}
        arrival = Arrival(stores, [Relay(relay, deadline) for relay in relays], deadline, lineage_timeout)
        result["connections"] = arrival.connections
        if not arrival.is_readable:
            raise UnprovenError("there is no relay to ask, and no Marquez to read back.")
        arrival.check(namespace)
        job = getattr(engines, engine).run(deadline, **canary)
        arrival.wait(CanaryTrace(job, namespace, began))
    except UnprovenError as reason:
        return result | {"failed": True, "msg": f"Lineage is UNPROVEN: {reason}"}
    except TaskError as error:
        return result | {"failed": True, "hop": Hop.OPTIONS.value, "msg": str(error)}
    except BrokenHop as failure:
        return result | failure.as_result()
    return result | {"proven": True, "msg": f"{job.label} succeeded, and {arrival.outcome}.{job.note}"}
