"""Holds the inventory against what the hosts remember."""

from __future__ import annotations

from typing import Any

from ..plugin_utils.action import LocalAction, RefusalError
from ..plugin_utils.controller import failed_hosts, planned, registered, view
from ..plugin_utils.steps import stages


class ActionModule(LocalAction):
    def perform(self, args: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        if failed := failed_hosts(task_vars):
            raise RefusalError(f"Nothing was changed, because {', '.join(failed)} failed the check.")
        facts = registered(task_vars, "_common_host")
        asked = registered(task_vars, "_common_absent").values()
        away = {answer["item"]: answer for found in asked for answer in found.get("results", ())}
        memories = {name: found["memory"] for name, found in (facts | away).items() if found.get("memory")}
        stack, host = self.stack(task_vars, "stack_host"), task_vars["inventory_hostname"]
        if args.get("guard", True):
            inputs = {"memories": memories, "restoring": args.get("restoring", False)}
            result = view(stack, host, "stack_state", "compared", inputs)
        else:
            result = view(stack, host, "stack_state", "recalled", {"memories": memories})
        self.refuse(stack)
        if args.get("guard", True) and (roles := planned(task_vars)):
            result["steps"] = stages(stack, {name: roles[name] for name in facts}, facts, self.selects)
        return {"changed": False, **result}
