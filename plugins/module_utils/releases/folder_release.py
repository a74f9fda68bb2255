"""Unpacks files into a folder named after their content, for a link to switch to."""

from __future__ import annotations

import compileall
import grp
import hashlib
import json
import os
import shutil
import tarfile
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ..host import files, paths
from ..host.task import TaskError, locked
from . import project

_RECIPE = ".recipe.json"


def digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]


def checksum(data: bytes, mode: int) -> str:
    return f"{hashlib.sha256(data).hexdigest()} {mode:o}"


def mode_of(path: Path) -> int:
    return 0o755 if path.stat().st_mode & 0o100 else 0o644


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
    host_project: str | None = None,
    kept_links: Sequence[str] = (),
) -> dict[str, Any]:
    """``manifest`` has the checksum of each file in ``archive``. Without that, this only says whether one is needed."""
    before = files.read_json(Path(live, paths.MANIFEST)) or {}
    links = {name: before[name] for name in kept_links if name in before} | links
    recipe = {"manifest": manifest, "parts": parts, "links": links, "group": group, "bytecode": bytecode}
    of_project = project.files(Path(host_project), follow_links=False) if host_project else {}
    # Each file of a project has its checksum, so that a commit which leaves the plugins alone restarts nothing.
    sources = {"dags/": f"{host_project}/dags"} if host_project else {}
    sources |= {f"{part}/": source for part, source in host_folders.items()}
    manifest = {name: _entry(source) for name, source in of_project.items()} | manifest | sources | links
    path = Path(root) / digest(manifest)
    changed = not path.is_dir()
    if changed and not check_mode:
        if archive is None:
            return {"changed": False, "needs_archive": True}
        path.parent.mkdir(parents=True, exist_ok=True)
        with locked(path.parent):
            if not path.is_dir():
                with files.staged(path) as partial:
                    _fill(partial, archive, host_folders, of_project, links)
                    _describe(partial, manifest, parts)
                    if sources:
                        _place(partial, _RECIPE).write_text(json.dumps(recipe, sort_keys=True))
                    if bytecode:
                        compileall.compile_dir(partial, ddir=str(path), quiet=2)
                    _protect(partial, group)
    if not all(map(os.path.isdir, host_folders.values())) and (earlier := files.read_json(Path(live, _RECIPE))):
        # Check mode has not fetched the commit, and so cannot say which of a project's files go.
        before = {name: entry for name, entry in before.items() if name in manifest or name in earlier["manifest"]}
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


def restage(live: Path, host_folders: dict[str, str], host_project: str | None) -> dict[str, Any]:
    """Stages what a play would with these folders on the host. What came from the controller is taken from ``live``."""
    recipe = files.read_json(live / _RECIPE)
    with tempfile.NamedTemporaryFile() as archive:
        with tarfile.open(archive.name, "w") as tar:
            for name in recipe["manifest"]:
                tar.add(live / name, name)
        sources: dict[str, Any] = {"host_folders": host_folders, "host_project": host_project}
        return stage(str(live.parent), str(live), **recipe, **sources, archive=archive.name, check_mode=False)


def _entry(path: Path) -> str:
    return f"link to {os.readlink(path)}" if path.is_symlink() else checksum(path.read_bytes(), mode_of(path))


def _fill(
    folder: Path, archive: str, host_folders: dict[str, str], host_files: dict[str, Path], links: dict[str, str]
) -> None:
    for part, source in host_folders.items():
        if not Path(source).is_dir():
            raise TaskError(f"{source} is no folder on the host.")
        shutil.copytree(source, folder / part, symlinks=True, copy_function=shutil.copy)
    for name, path in host_files.items():
        shutil.copy(path, _place(folder, name), follow_symlinks=False)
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
        own = {name: entry for name, entry in manifest.items() if name.startswith(f"{part}/")}
        (folder / ".digests" / part).write_text(digest(own))


def _protect(folder: Path, group: str | None) -> None:
    gid = grp.getgrnam(group).gr_gid if group else -1
    for path in (*folder.rglob("*"), folder):
        if not path.is_symlink():
            mode = 0o755 if path.is_dir() else mode_of(path)
            os.chown(path, -1, gid)
            path.chmod(mode & 0o770 if group else mode)
