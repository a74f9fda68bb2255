"""Sends an image archive if the host has not loaded it yet."""

from __future__ import annotations

import hashlib
import tarfile
from typing import Any

from ansible.errors import AnsibleActionFail

from ..plugin_utils.upload import UploadingAction


class ActionModule(UploadingAction):
    def run(self, tmp: Any = None, task_vars: Any = None) -> dict[str, Any]:
        args = dict(self._task.args)
        source = args.pop("source", None)
        if source:
            args["archive_id"] = _identity(source)
        return self.run_with_archive(args, task_vars, lambda: str(source))


def _identity(path: str) -> str:
    """The manifest names every image by its digest, and is quicker to read than the whole archive."""
    try:
        with tarfile.open(path) as tar:
            manifest = tar.extractfile("manifest.json")
            return hashlib.sha256(manifest.read() if manifest else b"").hexdigest()
    except (OSError, KeyError, tarfile.TarError) as error:
        raise AnsibleActionFail(f"{path} is no image archive. Make it with docker save.") from error
