"""Sends the archive when the module of the same name asks for it."""

from __future__ import annotations

from typing import Any

from ..plugin_utils.transfer import TransferAction


class ActionModule(TransferAction):
    def perform(self, args: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        return self.upload(args, task_vars, lambda: str(args["wanted"]["path"]))
