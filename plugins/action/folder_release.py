"""Reads folders on the controller, and sends them if the host lacks that release."""

from __future__ import annotations

import hashlib
import io
import os
import tarfile
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ansible.errors import AnsibleActionFail

from ..plugin_utils.upload import UploadingAction

_SKIPPED = ("__pycache__", ".git", ".venv", ".mypy_cache", ".pytest_cache", ".ruff_cache", ".DS_Store")


class ActionModule(UploadingAction):
    def run(self, tmp: Any = None, task_vars: Any = None) -> dict[str, Any]:
        args = dict(self._task.args)
        folders = args.pop("folders", {})
        try:
            files = {name: file for part, path in folders.items() if path for name, file in _read(Path(path), part)}
        except OSError as error:
            raise AnsibleActionFail(f"Cannot read {error.filename}: {error.strerror}.") from error
        files |= {name: (text.encode(), 0o644) for name, text in args.pop("contents", {}).items()}
        args["manifest"] = {
            name: f"{hashlib.sha256(data).hexdigest()} {mode:o}" for name, (data, mode) in files.items()
        }
        args["parts"] = list(folders)
        with tempfile.NamedTemporaryFile() as archive:
            return self.run_with_archive(args, task_vars, lambda: _pack(files, archive.name))


def _read(folder: Path, prefix: str) -> Iterator[tuple[str, tuple[bytes, int]]]:
    """Links are followed: on the host there is nothing for them to point at."""
    for path in sorted(folder.iterdir()):
        if path.name in _SKIPPED or path.suffix == ".pyc":
            continue
        if path.is_dir():
            yield from _read(path, f"{prefix}/{path.name}")
        else:
            yield f"{prefix}/{path.name}", (path.read_bytes(), 0o755 if os.stat(path).st_mode & 0o100 else 0o644)


def _pack(files: dict[str, tuple[bytes, int]], path: str) -> str:
    with tarfile.open(path, "w:gz", compresslevel=1) as tar:
        for name, (data, mode) in files.items():
            member = tarfile.TarInfo(name)
            member.size, member.mode = len(data), mode
            tar.addfile(member, io.BytesIO(data))
    return path
