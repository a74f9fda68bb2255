"""The base of actions whose module takes a file from the controller, or hands one over."""

from __future__ import annotations

import hashlib
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from .action import Action, RefusalError, Result


class TransferAction(Action):
    def upload(self, args: dict[str, Any], task_vars: Any, archive: Callable[[], str]) -> Result:
        """Runs the module, and again with the archive if it says that it needs it."""
        result = self.module(args, task_vars)
        if not result.get("needs_archive"):
            return result
        remote = self._remote_file()
        self._transfer_file(archive(), remote)  # type: ignore[no-untyped-call]
        self._fixup_perms2((self._connection._shell.tmpdir, remote), execute=False)  # type: ignore[no-untyped-call]
        return self.module(args | {"archive": remote}, task_vars)

    def download(self, args: dict[str, Any], task_vars: Any, folder: str, failure: str) -> Result:
        """``failure`` follows the archive's path on the host in a message."""
        remote = self._remote_file()
        result = self.module(args | {"hand_over": remote}, task_vars)
        if not result.get("failed"):
            offer = result.pop("handed_over")
            path = Path(folder, Path(offer["name"]).name)
            self._fetch(remote, path, offer["sha256"], f"{result['path']} {failure}")
            result["fetched"] = str(path)
        return result

    def _remote_file(self) -> str:
        shell = self._connection._shell
        return str(shell.join_path(shell.tmpdir or self._make_tmp_path(), "archive"))

    def _fetch(self, remote: str, path: Path, checksum: str, failure: str) -> None:
        """ansible.builtin.fetch would hold the whole archive in memory, and leave it readable to others."""
        try:
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=path.parent, prefix=".") as private:
                partial = Path(private, "archive")
                self._connection.fetch_file(remote, str(partial))
                with partial.open("rb") as file:
                    if hashlib.file_digest(file, "sha256").hexdigest() != checksum:
                        raise RefusalError(f"{failure} the copy differs from it.")
                partial.chmod(0o600)
                partial.replace(path)
        except OSError as error:
            raise RefusalError(f"{failure} {error}") from None
