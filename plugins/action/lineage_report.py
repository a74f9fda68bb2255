"""Writes the page that the module of the same name built to the controller, and keeps it out of the play's output."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Any

from ..module_utils.host import files
from ..plugin_utils.action import Action, RefusalError


class ActionModule(Action):
    def perform(self, args: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        dest = args.get("dest")
        if dest:
            _require_writable(Path(dest))
        result = self.module(args, task_vars)
        if dest and "page" in result:
            try:
                _write(Path(dest).resolve(), result.pop("page"))
            except OSError as error:
                raise RefusalError(f"Cannot write {dest}: {error.strerror}.") from None
        return result


def _require_writable(path: Path) -> None:
    """Before the page is built, which can take minutes."""
    folder = next(parent for parent in path.absolute().parents if os.path.exists(parent))
    if (os.path.exists(path) and not path.is_file()) or not (folder.is_dir() and os.access(folder, os.W_OK)):
        raise RefusalError(f"Cannot write {path}. Set lineage_report_path to a file in a folder that you can write.")


def _write(path: Path, page: str) -> None:
    """Whole or not at all. A page that somebody has opened to others stays so."""
    path.parent.mkdir(parents=True, exist_ok=True)
    files.write(path, page, path.stat().st_mode & 0o777 if path.exists() else 0o600)
