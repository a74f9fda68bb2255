"""Sends an image archive if the host has not loaded it yet."""

from __future__ import annotations

import hashlib
import tarfile
from typing import Any

from ..plugin_utils.action import RefusalError
from ..plugin_utils.transfer import TransferAction


class ActionModule(TransferAction):
    def perform(self, args: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        source = args.pop("source", None)
        if source:
            args["archive_id"] = _identity(source)
        return self.upload(args, task_vars, lambda: str(source))


def _identity(path: str) -> str:
    """The manifest names every image by its digest, and is quicker to read than the whole archive."""
    try:
        with tarfile.open(path) as tar:
            manifest = tar.extractfile("manifest.json")
            return hashlib.sha256(manifest.read() if manifest else b"").hexdigest()
    except (OSError, KeyError, tarfile.TarError) as error:
        raise RefusalError(f"{path} is no image archive. Make it with docker save.") from error
