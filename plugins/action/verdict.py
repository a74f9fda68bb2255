"""Prints the verdict on all hosts, and the URLs."""

from __future__ import annotations

from typing import Any

from ansible.utils.display import Display

from ..plugin_utils.action import LocalAction, RefusalError
from ..plugin_utils.controller import failed_hosts, registered
from ..plugin_utils.verdict import summary


class ActionModule(LocalAction):
    def perform(self, args: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        failed = failed_hosts(task_vars)
        notes = [note for found in registered(task_vars, "_common_notes").values() for note in found]
        away = [name for name, facts in registered(task_vars, "_common_host").items() if facts.get("unreachable")]
        monitors = registered(task_vars, "_lineage_monitor_result")
        critical = {name: found.get("critical", []) for name, found in monitors.items()}
        lines, problems = summary(self.stack(task_vars, "lineage_verify"), notes, critical, away, failed)
        if lines:
            Display().display("\n".join(lines))
        if problems:
            raise RefusalError("\n".join(problems))
        return {"changed": False, "lines": lines}
