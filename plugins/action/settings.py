"""Derives one role's settings for the task's host."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from ansible.plugins.action import ActionBase

from ..plugin_utils import registry
from ..plugin_utils.controller import refusal, stack_of
from ..plugin_utils.inventory import schema, unquoted
from ..plugin_utils.inventory.topology import AIRFLOW_GROUPS

ARGUMENTS = {
    "role": {"type": "str", "required": True},
    "view": {"type": "str", "default": "settings"},
    "inputs": {"type": "dict", "default": {}},
}
_GROUP_OF_ROLE = {
    "airflow": "airflow",
    "marquez": "marquez",
    "airflow_existing": "airflow_existing",
    "spark_lineage": "spark",
    "trino_lineage": "trino_coordinator",
}


class ActionModule(ActionBase):
    _requires_connection = False

    def run(self, tmp: Any = None, task_vars: Any = None) -> dict[str, Any]:
        _, args = self.validate_argument_spec(ARGUMENTS)  # type: ignore[no-untyped-call]
        stack = stack_of(self, task_vars, _groups(args["role"], task_vars))
        view = getattr(registry.role(args["role"]), args["view"])
        value = view(stack.host(task_vars["inventory_hostname"]), **args["inputs"])
        # With no_log on the task, a refusal would be hidden too.
        return refusal(stack) or {"changed": False, "value": unquoted.typed(value), "_ansible_no_log": True}


def _groups(role: str, task_vars: dict[str, Any]) -> dict[str, list[str]]:
    """Outside of our playbooks a role needs no group: the hosts that it runs on are its hosts."""
    groups = dict(task_vars["groups"])
    if "__stack_plan" in task_vars and _is_ours(task_vars["playbook_dir"], "playbooks"):
        return groups
    paths = [task_vars.get("role_path"), *task_vars.get("ansible_parent_role_paths", [])]
    running = {Path(path).name for path in paths if path and _is_ours(path, "roles")} or {role}
    for name, group in _GROUP_OF_ROLE.items():
        related = (group, *AIRFLOW_GROUPS) if name == "airflow" else (group,)
        members = [host for one in related for host in groups.get(one, [])]
        # A Marquez beside another role is no backend for it until the inventory says so.
        in_play = name != "marquez" and f"lineage.stack.{name}" in task_vars["ansible_role_names"]
        placed = groups.get(group) or (name == "airflow" and groups.get("airflow_scheduler"))
        if not placed and (name in running or in_play):
            groups[group] = task_vars["ansible_play_hosts_all"]
        elif name in running and task_vars["inventory_hostname"] not in members:
            groups[group] = [*groups.get(group, []), task_vars["inventory_hostname"]]
    return groups


def _is_ours(path: str, folder: str) -> bool:
    return Path(path).resolve().is_relative_to(schema.COLLECTION / folder)
