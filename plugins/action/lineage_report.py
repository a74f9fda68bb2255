"""Writes the page that the module of the same name built to the controller, and keeps it out of the play's output."""

from __future__ import annotations

import os
import tempfile
from pathlib import Path
from typing import Any

from ansible.errors import AnsibleActionFail
from ansible.plugins.action import ActionBase


class ActionModule(ActionBase):
    def run(self, tmp: Any = None, task_vars: Any = None) -> dict[str, Any]:
        dest = self._task.args.get("dest")
        if dest:
            _require_writable(Path(dest))
        try:
            result: dict[str, Any] = self._execute_module(task_vars=task_vars)
        finally:
            self._remove_tmp_path(self._connection._shell.tmpdir)  # type: ignore[no-untyped-call]
        if dest and "page" in result:
            try:
                _write(Path(dest).resolve(), result.pop("page"))
            except OSError as error:
                raise AnsibleActionFail(f"Cannot write {dest}: {error.strerror}.") from None
        return result


def _require_writable(path: Path) -> None:
    """Before the page is built, which can take minutes."""
    folder = next(parent for parent in path.absolute().parents if os.path.exists(parent))
    if (os.path.exists(path) and not path.is_file()) or not (folder.is_dir() and os.access(folder, os.W_OK)):
        raise AnsibleActionFail(
            f"Cannot write {path}. Set lineage_report_path to a file in a folder that you can write."
        )


def _write(path: Path, page: str) -> None:
    """Whole or not at all. A page that somebody has opened to others stays so."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".") as private:
        partial = Path(private, "page")
        partial.write_text(page, encoding="utf-8")
        partial.chmod(path.stat().st_mode & 0o777 if path.exists() else 0o600)
        partial.replace(path)
