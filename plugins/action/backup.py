"""Brings the archive that the module of the same name wrote to the controller, if that is wanted."""

from __future__ import annotations

import hashlib
import tempfile
from pathlib import Path
from typing import Any

from ansible.errors import AnsibleActionFail
from ansible.plugins.action import ActionBase


class ActionModule(ActionBase):
    def run(self, tmp: Any = None, task_vars: Any = None) -> dict[str, Any]:
        args = dict(self._task.args)
        folder, shell = args.pop("fetch_to", None), self._connection._shell
        try:
            if folder and not self._task.check_mode:
                args["hand_over"] = shell.join_path(shell.tmpdir or self._make_tmp_path(), "archive")
            result: dict[str, Any] = self._execute_module(module_args=args, task_vars=task_vars)
            if "hand_over" in args and not result.get("failed"):
                result["fetched"] = self._fetch(args["hand_over"], Path(folder, Path(result["path"]).name), result)
        finally:
            self._remove_tmp_path(shell.tmpdir)  # type: ignore[no-untyped-call]
        return result

    def _fetch(self, remote: str, path: Path, result: dict[str, Any]) -> str:
        """ansible.builtin.fetch would hold the whole archive in memory, and leave it readable to others."""
        failure = f"{result['path']} is a good backup, but it is only on its host. Check backup_fetch_dir:"
        try:
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=path.parent, prefix=".") as private:
                partial = Path(private, "archive")
                self._connection.fetch_file(remote, str(partial))
                with partial.open("rb") as file:
                    if hashlib.file_digest(file, "sha256").hexdigest() != result["sha256"]:
                        raise AnsibleActionFail(f"{failure} the copy differs from it.")
                partial.chmod(0o600)
                partial.replace(path)
        except OSError as error:
            raise AnsibleActionFail(f"{failure} {error}") from None
        return str(path)
