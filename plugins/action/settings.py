"""Derives one role's settings for the task's host."""

from __future__ import annotations

from typing import Any

from ..plugin_utils.action import LocalAction
from ..plugin_utils.controller import view

ARGUMENTS = {
    "role": {"type": "str", "required": True},
    "view": {"type": "str", "default": "settings"},
    "inputs": {"type": "dict", "default": {}},
}


class ActionModule(LocalAction):
    def perform(self, args: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        _, args = self.validate_argument_spec(ARGUMENTS)  # type: ignore[no-untyped-call]
        stack = self.stack(task_vars, args["role"])
        value = view(stack, task_vars["inventory_hostname"], args["role"], args["view"], args["inputs"])
        self.refuse(stack)
        return {"changed": False, "value": value, "_ansible_no_log": True}
