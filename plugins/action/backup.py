"""Brings the archive that the module of the same name wrote to the controller, if that is wanted."""

from __future__ import annotations

from typing import Any

from ..plugin_utils.download import DownloadingAction


class ActionModule(DownloadingAction):
    def run(self, tmp: Any = None, task_vars: Any = None) -> dict[str, Any]:
        args = dict(self._task.args)
        folder = args.pop("fetch_to", None)
        if folder and not self._task.check_mode:
            failure = "is a good backup, but it did not reach the controller. Check backup_fetch_dir:"
            return self.run_and_fetch(args, task_vars, folder, failure)
        try:
            result: dict[str, Any] = self._execute_module(module_args=args, task_vars=task_vars)
        finally:
            self._remove_tmp_path(self._connection._shell.tmpdir)  # type: ignore[no-untyped-call]
        return result
