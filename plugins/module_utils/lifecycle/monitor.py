"""What a host's monitor has found."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

from ..host import paths
from ..host.task import run
from ..host.text import printable

_BOARD = paths.MONITOR_STATE / "board/latest.json"
_RECHECK_SECONDS = 600


def results(root: Path) -> list[dict[str, Any]] | None:
    """The latest of each check. None if the host has no monitor, or that has not run yet."""
    board = paths.under(root, _BOARD)
    if not (board.exists() and paths.under(root, paths.MONITOR_CONFIG).exists()):
        return None
    return list(json.loads(board.read_bytes())["results"])


def critical_problems(recheck: bool, root: Path = paths.ROOT) -> list[dict[str, str]]:
    """The open ones, each with name, message and checked_at. `recheck` measures them again, as a play may cure them."""
    if recheck and critical_problems(False, root):
        # However this ends, the board holds what is known.
        run(["timeout", str(_RECHECK_SECONDS), paths.under(root, paths.AGENT_COMMAND), "monitor", "recheck"])
    try:
        return [
            {key: printable(result[key]) for key in ("name", "message", "checked_at")}
            for result in results(root) or ()
            if result["status"] != "ok" and result["severity"] == "critical"
        ]
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        message = f"{_BOARD} cannot be read. Run: sudo lineage-agent monitor pulse"
        return [{"name": "monitor", "message": message, "checked_at": ""}]
