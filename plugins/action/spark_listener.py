"""Sends the listener's jar if the host does not have it yet."""

from __future__ import annotations

from typing import Any

from ..plugin_utils.transfer import TransferAction


class ActionModule(TransferAction):
    def perform(self, args: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        return self.upload(args, task_vars, lambda: str(args["source"]))
