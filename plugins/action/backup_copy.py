"""Brings the copy that the module of the same name chose to the controller, for as long as the play lasts."""

from __future__ import annotations

from typing import Any

from ansible import constants

from ..plugin_utils.download import DownloadingAction


class ActionModule(DownloadingAction):
    def run(self, tmp: Any = None, task_vars: Any = None) -> dict[str, Any]:
        folder = constants.DEFAULT_LOCAL_TMP  # type: ignore[attr-defined]
        return self.run_and_fetch(dict(self._task.args), task_vars, folder, "did not reach the controller:")
