"""Brings the system's trust store up to date with one file of CAs."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from . import files, packages, paths
from .task import run


def update(source: str, network: dict[str, str], check_mode: bool) -> dict[str, Any]:
    installed = packages.install(["ca-certificates"], [], network, check_mode)["changed"]
    current, last = files.fingerprint([source]), files.read(paths.TRUSTED)
    stale = current != (last or files.fingerprint([]))
    if stale and not check_mode:
        # Only a fresh run drops a CA that has left the file.
        fresh = ["--fresh"] if last or not Path(source).exists() else []
        run(["update-ca-certificates", *fresh], "Cannot update the system's CAs:")
        files.write(paths.TRUSTED, current, 0o644)
    return {"changed": installed or stale}
