"""The base of actions whose module hands over an archive for the controller."""

from __future__ import annotations

import hashlib
import tempfile
from pathlib import Path
from typing import Any

from ansible.errors import AnsibleActionFail
from ansible.plugins.action import ActionBase


class DownloadingAction(ActionBase):
    def run_and_fetch(self, args: dict[str, Any], task_vars: Any, folder: str, failure: str) -> dict[str, Any]:
        """``failure`` follows the archive's path on the host in a message."""
        shell = self._connection._shell
        try:
            remote = shell.join_path(shell.tmpdir or self._make_tmp_path(), "archive")
            result: dict[str, Any] = self._execute_module(module_args=args | {"hand_over": remote}, task_vars=task_vars)
            if not result.get("failed"):
                offer = result.pop("handed_over")
                path = Path(folder, Path(offer["name"]).name)
                self._fetch(remote, path, offer["sha256"], f"{result['path']} {failure}")
                result["fetched"] = str(path)
        finally:
            self._remove_tmp_path(shell.tmpdir)  # type: ignore[no-untyped-call]
        return result

    def _fetch(self, remote: str, path: Path, checksum: str, failure: str) -> None:
        """ansible.builtin.fetch would hold the whole archive in memory, and leave it readable to others."""
        try:
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=path.parent, prefix=".") as private:
                partial = Path(private, "archive")
                self._connection.fetch_file(remote, str(partial))
                with partial.open("rb") as file:
                    if hashlib.file_digest(file, "sha256").hexdigest() != checksum:
                        raise AnsibleActionFail(f"{failure} the copy differs from it.")
                partial.chmod(0o600)
                partial.replace(path)
        except OSError as error:
            raise AnsibleActionFail(f"{failure} {error}") from None
