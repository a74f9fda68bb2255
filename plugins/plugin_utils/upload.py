"""The base of actions whose module may ask for a file from the controller."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from ansible.plugins.action import ActionBase


class UploadingAction(ActionBase):
    def run_with_archive(self, args: dict[str, Any], task_vars: Any, archive: Callable[[], str]) -> dict[str, Any]:
        """Runs the module, and again with the archive if it says that it needs it."""
        shell = self._connection._shell
        try:
            result: dict[str, Any] = self._execute_module(module_args=args, task_vars=task_vars)
            if result.get("needs_archive"):
                remote = shell.join_path(shell.tmpdir or self._make_tmp_path(), "archive")
                self._transfer_file(archive(), remote)  # type: ignore[no-untyped-call]
                self._fixup_perms2((shell.tmpdir, remote), execute=False)  # type: ignore[no-untyped-call]
                result = self._execute_module(module_args=args | {"archive": remote}, task_vars=task_vars)
        finally:
            self._remove_tmp_path(shell.tmpdir)  # type: ignore[no-untyped-call]
        return result
