"""Derives one role's settings for the task's host."""

from __future__ import annotations

from typing import Any

from ansible.plugins.action import ActionBase

from ..plugin_utils.controller import refusal, stack_of
from ..plugin_utils.settings import registry

ARGUMENTS = {
    "role": {"type": "str", "required": True},
    "view": {"type": "str", "default": "settings"},
    "inputs": {"type": "dict", "default": {}},
}


class ActionModule(ActionBase):
    _requires_connection = False

    def run(self, tmp: Any = None, task_vars: Any = None) -> dict[str, Any]:
        _, args = self.validate_argument_spec(ARGUMENTS)  # type: ignore[no-untyped-call]
        groups = dict(task_vars["groups"])
        # Used alone, a role needs no group: the play's hosts are its hosts.
        if args["role"] == "marquez" and not groups.get("marquez"):
            groups["marquez"] = task_vars["ansible_play_hosts_all"]
        if "lineage.stack.airflow" in task_vars["ansible_role_names"] and not groups.get("airflow_scheduler"):
            groups["airflow"] = groups.get("airflow") or task_vars["ansible_play_hosts_all"]
        for role, group in (("spark_lineage", "spark"), ("trino_lineage", "trino_coordinator")):
            if f"lineage.stack.{role}" in task_vars["ansible_role_names"] and not groups.get(group):
                groups[group] = task_vars["ansible_play_hosts_all"]
        stack = stack_of(self, task_vars, groups)
        view = getattr(registry.role(args["role"]), args["view"])
        value = view(stack.host(task_vars["inventory_hostname"]), **args["inputs"])
        # With no_log on the task, a refusal would be hidden too.
        return refusal(stack) or {"changed": False, "value": value, "_ansible_no_log": True}
