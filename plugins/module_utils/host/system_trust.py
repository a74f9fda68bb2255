"""Brings the system's trust store up to date with one file of CAs."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from . import files, packages
from .services import fingerprint
from .task import STATE, run

OUR_CAS = "/usr/local/share/ca-certificates/lineage-stack.crt"
_STAMP = STATE / "trusted"


def is_current(source: str) -> bool:
    return fingerprint([source]) == (_STAMP.read_text() if _STAMP.exists() else fingerprint([]))


def update(source: str, network: dict[str, str], check_mode: bool) -> dict[str, Any]:
    installed = packages.install(["ca-certificates"], [], network, check_mode)["changed"]
    current = fingerprint([source])
    stale = not is_current(source)
    if stale and not check_mode:
        # Only a fresh run drops a CA that has left the file.
        fresh = ["--fresh"] if _STAMP.exists() or not Path(source).exists() else []
        run(["update-ca-certificates", *fresh], "Cannot update the system's CAs:")
        files.write(_STAMP, current, 0o644)
    return {"changed": installed or stale}
