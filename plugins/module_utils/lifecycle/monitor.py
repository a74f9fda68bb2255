"""What a host's monitor has found."""

from __future__ import annotations

import json
from pathlib import Path

from ..host.task import run

_BOARD = "var/lib/lineage-monitor/board/latest.json"
_RECHECK_SECONDS = 600


def critical_problems(recheck: bool, root: Path = Path("/")) -> list[dict[str, str]]:
    """The open ones, each with name, message and checked_at. `recheck` measures them again, as a play may cure them."""
    found = _on_board(root)
    if found and recheck:
        # However this ends, the board holds what is known.
        run(["timeout", str(_RECHECK_SECONDS), root / "usr/local/bin/lineage-agent", "monitor", "recheck"])
        found = _on_board(root)
    return found


def _on_board(root: Path) -> list[dict[str, str]]:
    if not ((root / _BOARD).exists() and (root / "etc/lineage-stack/monitor.json").exists()):
        return []
    try:
        return [
            {key: _printable(result[key]) for key in ("name", "message", "checked_at")}
            for result in json.loads((root / _BOARD).read_bytes())["results"]
            if result["status"] != "ok" and result["severity"] == "critical"
        ]
    except (OSError, ValueError, LookupError, TypeError):
        message = f"/{_BOARD} cannot be read. Run: sudo lineage-agent monitor pulse"
        return [{"name": "monitor", "message": message, "checked_at": ""}]


def _printable(text: str) -> str:
    """A message may quote a spool or a table, whose writers must not get to steer the terminal."""
    return "".join(character if character.isprintable() else "?" for character in text)
