"""Judges the whole inventory on the controller."""

from __future__ import annotations

from typing import Any

from ansible.plugins.action import ActionBase
from ansible.utils.display import Display

from ..plugin_utils.controller import refusal, stack_of
from ..plugin_utils.validation import validate


class ActionModule(ActionBase):
    _requires_connection = False

    def run(self, tmp: Any = None, task_vars: Any = None) -> dict[str, Any]:
        stack = stack_of(self, task_vars, task_vars["groups"])
        roles = validate(stack)
        if roles and not roles.keys() & set(task_vars["ansible_play_hosts_all"]):
            stack.fault("--limit leaves no host of the stack, so nothing was deployed.")
        for warning in stack.warnings:
            Display().warning(warning)
        return refusal(stack) or {"changed": False, "roles": roles}
