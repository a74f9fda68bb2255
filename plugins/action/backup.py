"""Brings the archive that the module of the same name wrote to the controller, if that is wanted."""

from __future__ import annotations

from typing import Any

from ..plugin_utils.transfer import TransferAction


class ActionModule(TransferAction):
    def perform(self, args: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        folder = args.pop("fetch_to", None)
        if not folder or self._task.check_mode:
            return self.module(args, task_vars)
        failure = "is a good backup, but it did not reach the controller. Check backup_fetch_dir:"
        return self.download(args, task_vars, folder, failure)
