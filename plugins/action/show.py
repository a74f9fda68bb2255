"""Prints lines as they are."""

from __future__ import annotations

from typing import Any

from ansible.utils.display import Display

from ..plugin_utils.action import LocalAction


class ActionModule(LocalAction):
    def perform(self, args: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        if args["lines"]:
            Display().display("\n".join(args["lines"]))
        return {"changed": False, "lines": args["lines"]}
