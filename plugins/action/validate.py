"""Validates the whole inventory on the controller."""

from __future__ import annotations

from typing import Any

from ansible.utils.display import Display

from ..plugin_utils.action import LocalAction
from ..plugin_utils.steps import stages
from ..plugin_utils.validation import validate


class ActionModule(LocalAction):
    def perform(self, args: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        stack, in_play = self.stack(task_vars), task_vars["ansible_play_hosts_all"]
        roles = validate(stack)
        if roles and not roles.keys() & set(in_play):
            stack.fault("--limit leaves no host of the stack, so nothing was deployed.")
        for warning in stack.warnings:
            Display().warning(warning)
        self.refuse(stack)
        chosen = {name: roles[name] for name in in_play if name in roles}
        steps = stages(stack, chosen, {}, self.selects)
        return {"changed": False, "roles": roles, "steps": steps, "worker_slots": stack.worker_slots}
