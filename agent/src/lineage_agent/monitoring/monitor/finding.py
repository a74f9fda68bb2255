"""Turns what a probe finds, or its failure, into a result."""

import time
from collections.abc import Callable
from datetime import UTC, datetime
from typing import Any

from lineage_agent.monitoring.alerts.conditions import Severity
from lineage_agent.monitoring.checks.result import Result, Status, explain

# In the values of a result that is unknown only because of another problem, which has its own alert.
WAITS_FOR = "waits_for"
_RETRY_SECONDS = 10


def result(name: str, status: Status, message: str, severity: Severity = "critical", **values: Any) -> Result:
    return Result(
        name=name,
        kind=name.partition(":")[0],
        database=None,
        status=status,
        severity=severity,
        message=message,
        values=values,
        checked_at=datetime.now(UTC).isoformat(timespec="seconds"),
    )


def outcome(name: str, ok: bool, message: str, severity: Severity = "critical", **values: Any) -> Result:
    return result(name, Status.OK if ok else Status.BREACH, message, severity, **values)


def put_off(name: str, cause: str, message: str) -> Result:
    return result(name, Status.UNKNOWN, message, "warning", waits_for=cause)


def guarded(name: str, probe: Callable[[], Result], patience: float = 0) -> Result:
    """Tries until the probe is ok or the patience ends. One broken probe must not silence the others."""
    deadline = time.monotonic() + patience
    while True:
        try:
            found = probe()
        except Exception as error:
            found = result(name, Status.UNKNOWN, explain(error), "warning")
        if found.ok or (left := deadline - time.monotonic()) <= 0:
            return found
        time.sleep(min(left, _RETRY_SECONDS))
