"""Reconciles a list of files, folders and links. Whatever replaces a path in one step is here."""

from __future__ import annotations

import grp
import hashlib
import json
import os
import pwd
import shutil
import stat
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from .task import TaskError, run

MARK = "# Managed by lineage.stack"


def reconcile(files: list[dict[str, Any]], check_mode: bool) -> dict[str, Any]:
    paths, diffs = [], []
    for item in files:
        path = Path(item["path"])
        if item.get("keep") and os.path.lexists(path):
            continue
        if diff := _STATES[item.get("state", "file")](path, item, check_mode):
            paths.append(str(path))
            diffs.append({"before_header": str(path), "after_header": str(path), "before": diff[0], "after": diff[1]})
    return {"changed": bool(paths), "paths": paths, "diff": diffs}


def write(path: Path, content: str | bytes, mode: int, owner: tuple[int, int] = (-1, -1), validate: Any = None) -> None:
    """Readers see the old file or the whole new one, also after a crash, and never with wider permissions."""
    descriptor, temporary = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name}.")
    try:
        with os.fdopen(descriptor, "wb") as file:
            file.write(content.encode() if isinstance(content, str) else content)
            os.fchown(descriptor, *owner)
            os.fchmod(descriptor, mode)
            file.flush()
            os.fsync(descriptor)
        if validate:
            run([temporary if part == "%s" else part for part in validate], f"The new {path} is not valid:")
        os.replace(temporary, path)
    finally:
        Path(temporary).unlink(missing_ok=True)
    folder = os.open(path.parent, os.O_RDONLY)
    try:
        os.fsync(folder)
    finally:
        os.close(folder)


def switch(link: Path, target: str) -> None:
    temporary = link.with_name(f".{link.name}.new")
    temporary.unlink(missing_ok=True)
    temporary.symlink_to(target)
    os.replace(temporary, link)


def copy(source: Path, target: Path) -> None:
    """Replaces ``target`` with a file, link or folder, with its owners and modes."""
    temporary = target.with_name(f".{target.name}.new")
    target.parent.mkdir(parents=True, exist_ok=True)
    remove(temporary)
    # systemd notices a unit's new content by its time, so that is not preserved.
    run(["cp", "--archive", "--no-preserve=timestamps", "--", source, temporary], f"Cannot copy {source}:")
    if target.is_dir() and not target.is_symlink():
        shutil.rmtree(target)
    os.replace(temporary, target)


@contextmanager
def staged(folder: Path) -> Iterator[Path]:
    """Gives a private folder to fill, which then becomes ``folder``. So that one is whole or absent."""
    temporary = folder.with_name(".partial")
    remove(temporary)
    temporary.mkdir(mode=0o700)
    yield temporary
    sync(temporary)
    os.replace(temporary, folder)


def sync(path: Path) -> None:
    """One call for the whole file system is quicker than one for each of many files."""
    run(["sync", "--file-system", path])


def remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def read(path: Path) -> str:
    """The text, which is empty if there is no such file."""
    return path.read_text(encoding="utf-8", errors="replace") if path.is_file() else ""


def read_json(path: Path) -> Any:
    return json.loads(read(path) or "null")


def walk(paths: list[str]) -> Iterator[Path]:
    for path in map(Path, paths):
        if path.is_dir() and not path.is_symlink():
            yield from walk(sorted(map(str, path.iterdir())))
        elif os.path.lexists(path):
            yield path


def fingerprint(paths: list[str], digest: str = "") -> str:
    total = hashlib.sha256(digest.encode())
    for path in walk(paths):
        content = os.readlink(path).encode() if path.is_symlink() else path.read_bytes()
        total.update(os.fsencode(path) + hashlib.sha256(content).digest())
    return total.hexdigest()


def is_ours(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open(errors="replace") as file:
        return MARK in file.read(200)


def _owner(item: dict[str, Any], check_mode: bool) -> tuple[int, int]:
    user, group = str(item.get("owner", os.geteuid())), str(item.get("group", os.getegid()))
    try:
        return (
            int(user) if user.isdigit() else pwd.getpwnam(user).pw_uid,
            int(group) if group.isdigit() else grp.getgrnam(group).gr_gid,
        )
    except KeyError:
        if check_mode:  # an earlier task would have created the account
            return -1, -1
        raise TaskError(f"{item['path']} is to belong to {user}:{group}, and that account does not exist.") from None


def _permissions(path: Path, mode: int, owner: tuple[int, int], check_mode: bool) -> tuple[str, str] | None:
    found = path.stat()
    before, after = (stat.S_IMODE(found.st_mode), found.st_uid, found.st_gid), (mode, *owner)
    if before == after:
        return None
    if not check_mode:
        os.chown(path, *owner)
        path.chmod(mode)
    return "mode {:o}, owner {}:{}\n".format(*before), "mode {:o}, owner {}:{}\n".format(*after)


def _file(path: Path, item: dict[str, Any], check_mode: bool) -> tuple[str, str] | None:
    mode, owner = int(item.get("mode", "0644"), 8), _owner(item, check_mode)
    if item.get("secret") and mode & 0o007:
        raise TaskError(f"{path} holds a secret, so its mode must give others nothing.")
    content = item["content"]
    before = path.read_bytes().decode(errors="replace") if path.is_file() else None
    if before == content:
        return _permissions(path, mode, owner, check_mode)
    if not check_mode:
        path.parent.mkdir(parents=True, exist_ok=True)
        write(path, content, mode, owner, item.get("validate"))
    if item.get("secret") or item.get("quiet"):
        return "" if before is None else "(hidden)\n", "(hidden, new)\n"
    return before or "", content


def _directory(path: Path, item: dict[str, Any], check_mode: bool) -> tuple[str, str] | None:
    mode, owner = int(item.get("mode", "0755"), 8), _owner(item, check_mode)
    if path.exists():
        return _permissions(path, mode, owner, check_mode)
    if not check_mode:
        path.mkdir(mode=0o700, parents=True)
        _permissions(path, mode, owner, check_mode)
    return "", "folder\n"


def _link(path: Path, item: dict[str, Any], check_mode: bool) -> tuple[str, str] | None:
    before = os.readlink(path) if path.is_symlink() else None
    if before == item["target"]:
        return None
    if not check_mode:
        switch(path, item["target"])
    return f"link to {before}\n" if before else "", f"link to {item['target']}\n"


def _absent(path: Path, item: dict[str, Any], check_mode: bool) -> tuple[str, str] | None:
    if not os.path.lexists(path):
        return None
    if not check_mode:
        remove(path)
    return "present\n", ""


_STATES: dict[str, Callable[[Path, dict[str, Any], bool], tuple[str, str] | None]] = {
    "file": _file,
    "directory": _directory,
    "link": _link,
    "absent": _absent,
}
