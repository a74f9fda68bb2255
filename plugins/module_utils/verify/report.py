"""Asks the agent for the report's page, or for this host's part in it."""

from __future__ import annotations

import time
from typing import Any

from ..host import agent
from ..host.task import TaskError


def report(
    dest: str | None, end: float | None, monitors: list[dict[str, Any]], check_mode: bool, **request: Any
) -> dict[str, Any]:
    if check_mode and dest:
        return {"changed": True, "summary": f"Would write {dest}.", "diff": {"prepared": f"write {dest}"}}
    if check_mode:
        return {"changed": False, "monitor": {"checks": [], "warnings": []}}
    if not agent.is_ready():
        raise TaskError("This host's agent is missing. Run site.yml first.")
    answer = agent.ask("report", request | {"end": end or time.time(), "monitors": list(map(_summary, monitors))})
    if not dest:
        return {"changed": False, **answer}
    counts = ", ".join(f"{part}: {answer[part]:,}" for part in ("datasets", "jobs", "checks")).capitalize()
    return {"changed": True, "summary": f"Wrote {dest}. {counts}.", "page": answer["page"], "warnings": answer["gaps"]}


def _summary(result: dict[str, Any]) -> Any:
    reason = "It cannot be reached." if result.get("unreachable") else result.get("msg", "")
    missing = f"The monitor's results from {result.get('item', 'one host')} are missing. {reason}"
    return result.get("monitor") or {"checks": [], "warnings": [missing]}
