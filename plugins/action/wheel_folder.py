"""Sends wheels from the controller if the host lacks any."""

from __future__ import annotations

import tarfile
import tempfile
from pathlib import Path
from typing import Any

from ..plugin_utils.transfer import TransferAction


class ActionModule(TransferAction):
    def perform(self, args: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        source = Path(args.pop("source"))
        with tempfile.NamedTemporaryFile() as archive:
            return self.upload(args, task_vars, lambda: _pack(source, args["files"], archive.name))


def _pack(source: Path, names: list[str], path: str) -> str:
    with tarfile.open(path, "w", dereference=True) as tar:
        for name in names:
            tar.add(source / name, name)
    return path
