"""Unpacks files into a folder named after their content, for a link to switch to."""

from __future__ import annotations

import compileall
import grp
import hashlib
import json
import os
import shutil
import tarfile
from pathlib import Path
from typing import Any

from ..host import files, paths
from ..host.task import TaskError, locked


def digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]


def stage(
    root: str,
    live: str,
    manifest: dict[str, str],
    parts: list[str],
    host_folders: dict[str, str],
    links: dict[str, str],
    group: str | None,
    bytecode: bool,
    archive: str | None,
    check_mode: bool,
) -> dict[str, Any]:
    """``manifest`` has each file's checksum. Without ``archive`` this only says whether one is needed."""
    manifest = manifest | {f"{part}/": source for part, source in host_folders.items()} | links
    path = Path(root) / digest(manifest)
    changed = not path.is_dir()
    if changed and not check_mode:
        if archive is None:
            return {"changed": False, "needs_archive": True}
        path.parent.mkdir(parents=True, exist_ok=True)
        with locked(path.parent):
            if not path.is_dir():
                with files.staged(path) as partial:
                    _fill(partial, archive, host_folders, links)
                    _describe(partial, manifest, parts)
                    if bytecode:
                        compileall.compile_dir(partial, ddir=str(path), quiet=2)
                    _protect(partial, group)
    before = files.read_json(Path(live, paths.MANIFEST)) or {}
    differing = sorted(name for name in before | manifest if before.get(name) != manifest.get(name))
    lines = [
        f"{'remove' if name not in manifest else 'change' if name in before else 'add'} {name}" for name in differing
    ]
    return {
        "changed": changed,
        "path": str(path),
        "paths": sorted({f"{live}/.digests/{name.partition('/')[0]}" for name in differing}),
        "files": [f"{live}/{name}" for name in differing],
        "diff": {"prepared": "\n".join(lines)} if lines else {},
    }


def _fill(folder: Path, archive: str, host_folders: dict[str, str], links: dict[str, str]) -> None:
    for part, source in host_folders.items():
        if not Path(source).is_dir():
            raise TaskError(f"{source} is no folder on the host.")
        shutil.copytree(source, folder / part, symlinks=True, copy_function=shutil.copy)
    with tarfile.open(archive) as tar:
        for member in tar:
            if content := tar.extractfile(member):
                target = _place(folder, member.name)
                with target.open("xb") as file:
                    shutil.copyfileobj(content, file)
                target.chmod(member.mode)
    for name, destination in links.items():
        _place(folder, name).symlink_to(destination)


def _place(folder: Path, name: str) -> Path:
    """A free path. What a repository has there may be a link, which must not be written through."""
    path = folder / name
    if not path.parent.resolve().is_relative_to(folder.resolve()):
        raise TaskError(f"{name} would land outside the release.")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.unlink(missing_ok=True)
    return path


def _describe(folder: Path, manifest: dict[str, str], parts: list[str]) -> None:
    """A digest for each part lets a service restart for its own part alone."""
    (folder / paths.MANIFEST).write_text(json.dumps(manifest, indent=0, sort_keys=True))
    (folder / ".digests").mkdir()
    # A folder inside a part, such as dags/examples, counts towards that part.
    for part in {name.partition("/")[0] for name in parts}:
        (folder / part).mkdir(exist_ok=True)
        own = {name: checksum for name, checksum in manifest.items() if name.startswith(f"{part}/")}
        (folder / ".digests" / part).write_text(digest(own))


def _protect(folder: Path, group: str | None) -> None:
    gid = grp.getgrnam(group).gr_gid if group else -1
    for path in (*folder.rglob("*"), folder):
        if not path.is_symlink():
            mode = 0o755 if path.is_dir() or path.stat().st_mode & 0o100 else 0o644
            os.chown(path, -1, gid)
            path.chmod(mode & 0o770 if group else mode)
