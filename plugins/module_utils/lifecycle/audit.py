"""Asks the agent for the audit of this host's Airflow."""

from __future__ import annotations

import time
from typing import Any

from ..host import agent, paths, systemd
from ..host.task import TaskError
from ..producers.airflow_existing.installation import Installation
from ..producers.airflow_existing.record import Record
from ..producers.airflow_existing.session import session
from ..verify.marquez import stored_namespace


def audit(
    marquez: dict[str, Any], settings: dict[str, Any], existing: dict[str, Any] | None, check_mode: bool
) -> dict[str, Any]:
    result = {"changed": False, "problems": [], "notices": []}
    found = Installation(existing) if existing and not check_mode else None
    if check_mode or (found and not found.may_schedule):
        return result
    if not agent.is_ready(program="audit"):
        return result | {"notices": ["No audit was made, since the agent is older than this collection. Run site.yml."]}
    reader = {key: marquez[key] for key in ("username", "password")} if marquez["username"] else None
    try:
        history = None
        if found:
            namespace = stored_namespace(found.namespace(settings["namespace"]))
            settings = settings | {"namespace": namespace, "not_before": _switched_on()}
            with session(found, program="airflow_history") as ask:
                history = ask("ended", time.time() - settings["hours"] * 3600)
        answer = agent.ask("audit", {"settings": settings, "marquez": marquez | {"reader": reader}, "history": history})
    except TaskError as error:
        return result | {"problems": [f"The audit could not be made. {error}"]}
    return result | answer | {"problems": list(filter(None, [answer["audit"]["problem"]]))}


def _switched_on() -> float:
    """When the last unit got today's lineage settings: in a play, or at a restart that was left to its owner."""
    booted = time.time() - time.monotonic()
    starts = (systemd.properties(unit, "ActiveEnterTimestampMonotonic") for unit in Record.load().stale)
    seconds = [booted + int(value) / 1e6 for start in starts for values in start.values() for value in values]
    return max([paths.EXISTING_RECORD.stat().st_mtime, *seconds])
