"""Brings the copy that the module of the same name chose to the controller, for as long as the play lasts."""

from __future__ import annotations

from typing import Any

from ansible import constants

from ..plugin_utils.transfer import TransferAction


class ActionModule(TransferAction):
    def perform(self, args: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        folder = constants.DEFAULT_LOCAL_TMP  # type: ignore[attr-defined]
        return self.download(args, task_vars, folder, "did not reach the controller:")
