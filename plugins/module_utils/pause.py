"""Keeps units stopped while their database changes."""

from __future__ import annotations

from typing import Any

from . import systemd
from .task import run

_STOPPED = ("inactive", "failed")


def reconcile(units: list[str], state: str, check_mode: bool) -> dict[str, Any]:
    found = systemd.show(systemd.unit_files(units))
    running = [name for name, unit in found.items() if unit["ActiveState"] not in _STOPPED]
    enabled = [name for name, unit in found.items() if unit["UnitFileState"] == "enabled"]
    if state == "stopped":
        chosen = [name for name in found if name in running or name in enabled]
    else:
        chosen = [name for name in found if name not in running or name not in enabled]
    warnings = []
    if chosen and not check_mode:
        # Disabled, they stay down if the host restarts half-way. The next site.yml enables them.
        action = "disable" if state == "stopped" else "enable"
        run(["systemctl", action, "--now", "--", *chosen], f"Cannot {action} {', '.join(chosen)}:")
        for name in running if state == "stopped" else ():
            if run(["systemctl", "show", "--value", "--property=Result", name]).stdout.strip() == "timeout":
                warnings.append(f"{name} did not end in time and was killed, with any task that it still ran.")
    diff = {"prepared": f"{state}: {', '.join(chosen)}"} if chosen else {}
    return {"changed": bool(chosen), "units": chosen, "diff": diff, "warnings": warnings}
