"""Sends the listener's jar if the host does not have it yet."""

from __future__ import annotations

from typing import Any

from ..plugin_utils.upload import UploadingAction


class ActionModule(UploadingAction):
    def run(self, tmp: Any = None, task_vars: Any = None) -> dict[str, Any]:
        return self.run_with_archive(dict(self._task.args), task_vars, lambda: str(self._task.args["source"]))
