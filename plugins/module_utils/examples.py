"""The examples' warehouse, and their first runs."""

from __future__ import annotations

from typing import Any

from . import agent

PROGRAM = agent.SOURCE / "lineage_agent/example_warehouse.py"


def warehouse(login: dict[str, Any], script: str, check_mode: bool) -> dict[str, Any]:
    if check_mode and not (agent.is_ready() and PROGRAM.exists()):
        return {"changed": True, "created": [], "identity": None}
    return agent.ask("example_warehouse", {"login": login, "script": script, "check_mode": check_mode})
