"""Keeps units stopped while their database changes."""

from __future__ import annotations

from typing import Any

from . import drain, systemd


def reconcile(units: list[str], state: str, drain_timeout: int, kill_tasks: bool, check_mode: bool) -> dict[str, Any]:
    found = systemd.show(systemd.unit_files(units))
    running = [name for name, unit in found.items() if unit["ActiveState"] not in systemd.STOPPED]
    enabled = [name for name, unit in found.items() if unit["UnitFileState"] == "enabled"]
    if state == "stopped":
        chosen = [name for name in found if name in running or name in enabled]
    else:
        chosen = [name for name in found if name not in running or name not in enabled]
    warnings: list[str] = []
    if chosen and not check_mode:
        # Disabled, they stay down if the host restarts half-way. The next site.yml enables them.
        action = "disable" if state == "stopped" else "enable"
        with drain.stopped(running if state == "stopped" else [], drain_timeout, kill_tasks) as warnings:
            systemd.control(f"{action} --now", *chosen, failure=f"Cannot {action} {', '.join(chosen)}:")
    diff = {"prepared": f"{state}: {', '.join(chosen)}"} if chosen else {}
    return {"changed": bool(chosen), "units": chosen, "diff": diff, "warnings": warnings}
