"""Prints the plan that the module of the same name made, and writes its Markdown to the controller."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from ansible.utils.display import Display

from ..module_utils.host import files
from ..plugin_utils.action import Action, RefusalError

# In place of an earlier plan, which a pull request would otherwise show as this one's.
_NO_PLAN = "## Lineage plan\n\nNo plan could be made. The play's output says why.\n"


class ActionModule(Action):
    def perform(self, args: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        result = self.module(args, task_vars)
        markdown, lines = result.pop("markdown", _NO_PLAN), result.get("lines")
        if lines:
            Display().display("\n".join(lines))
        if (dest := args.get("dest")) and not self._task.check_mode:
            try:
                Path(dest).parent.mkdir(parents=True, exist_ok=True)
                files.write(Path(dest).resolve(), markdown, 0o644)
            except OSError as error:
                raise RefusalError(f"Cannot write lineage_plan_markdown, {dest}: {error.strerror}.") from None
        # Ansible prints a failure's whole result.
        return {key: value for key, value in result.items() if key != "lines" or not result.get("failed")}
