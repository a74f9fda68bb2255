"""Sends the archive when the module of the same name asks for it."""

from __future__ import annotations

from typing import Any

from ..plugin_utils.upload import UploadingAction


class ActionModule(UploadingAction):
    def run(self, tmp: Any = None, task_vars: Any = None) -> dict[str, Any]:
        args = dict(self._task.args)
        return self.run_with_archive(args, task_vars, lambda: str(args["wanted"]["path"]))
