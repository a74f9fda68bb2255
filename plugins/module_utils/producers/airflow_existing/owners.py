"""Work in folders that belong to Airflow's owner. It is done with that account's rights, and never with root's."""

from __future__ import annotations

import glob
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from ..accounts import Account


def identity(path: Path) -> dict[str, Any]:
    """subprocess's options for the owner of a path, or of the nearest folder above it."""
    found = next(place for place in (path, *path.parents) if place.exists()).stat()
    return Account(found.st_uid, found.st_gid).identity


@contextmanager
def owner_of(path: Path) -> Iterator[None]:
    owner = identity(path)
    if not owner:
        yield
        return
    group, groups = os.getegid(), os.getgroups()
    os.setgroups(owner["extra_groups"])
    os.setegid(owner["group"])
    os.seteuid(owner["user"])
    try:
        yield
    finally:
        os.seteuid(0)
        os.setegid(group)
        os.setgroups(groups)


def delete(paths: Iterable[str]) -> None:
    """Deletes files with their bytecode, and with what a killed write left beside them."""
    for path in map(Path, paths):
        patterns = [f".{glob.escape(path.name)}.????????"]
        if path.suffix == ".py":
            patterns.append(f"__pycache__/{glob.escape(path.stem)}.cpython-*.pyc*")
        with owner_of(path.parent):
            for file in [*(found for pattern in patterns for found in path.parent.glob(pattern)), path]:
                file.unlink(missing_ok=True)


def prune(folders: Iterable[str]) -> list[str]:
    """Removes the folders that are empty, and returns the others."""
    for folder in map(Path, sorted(folders, reverse=True)):
        with owner_of(folder.parent), suppress(OSError):
            folder.rmdir()
    return [folder for folder in folders if os.path.isdir(folder)]
