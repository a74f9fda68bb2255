"""Sends wheels from the controller if the host lacks any."""

from __future__ import annotations

import tarfile
import tempfile
from pathlib import Path
from typing import Any

from ..plugin_utils.upload import UploadingAction


class ActionModule(UploadingAction):
    def run(self, tmp: Any = None, task_vars: Any = None) -> dict[str, Any]:
        args = dict(self._task.args)
        source = Path(args.pop("source"))
        with tempfile.NamedTemporaryFile() as archive:
            return self.run_with_archive(args, task_vars, lambda: _pack(source, args["files"], archive.name))


def _pack(source: Path, names: list[str], path: str) -> str:
    with tarfile.open(path, "w", dereference=True) as tar:
        for name in names:
            tar.add(source / name, name)
    return path
