"""Keeps a folder of wheels on a host. A wheel's name stands for its content, and its size shows that it is whole."""

from __future__ import annotations

import tarfile
from pathlib import Path
from typing import Any

from ..host.task import locked
from .bundle_layout import damaged


def fill(path: str, files: dict[str, int], archive: str | None, check_mode: bool) -> dict[str, Any]:
    """Without ``archive`` this only says whether one is needed."""
    folder = Path(path)
    missing = damaged(folder, files)
    stale = [file for file in folder.glob("*") if file.name not in files and file.name.endswith((".whl", ".tar.gz"))]
    if missing and not check_mode:
        if archive is None:
            return {"changed": False, "needs_archive": True}
        folder.mkdir(parents=True, exist_ok=True)
        with locked(folder), tarfile.open(archive) as tar:
            for member in tar:
                if member.name in missing and (source := tar.extractfile(member)):
                    (folder / Path(member.name).name).write_bytes(source.read())
    if not check_mode:
        for old in stale:
            old.unlink()
    summary = f"add {len(missing)} and remove {len(stale)} files in {folder}"
    return {"changed": bool(missing or stale), "diff": {"prepared": summary} if missing or stale else {}}
