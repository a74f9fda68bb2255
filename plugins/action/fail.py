"""Fails with a message that is printed once."""

from __future__ import annotations

from typing import Any

from ..plugin_utils.action import LocalAction, RefusalError


class ActionModule(LocalAction):
    def perform(self, args: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        raise RefusalError(args["msg"])
