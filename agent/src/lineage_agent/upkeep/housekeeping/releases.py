"""Removes the release folders that nothing needs, and uv's cache of their packages."""

import os
import re
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from lineage_agent.base.files import try_lock
from lineage_agent.base.folder import Folder
from lineage_agent.base.paths import AGENT, AIRFLOW, STATE, UV_CACHE, under
from lineage_agent.upkeep.housekeeping import usage

_DAY = 86400
_CODE = AIRFLOW / "code"
_ENVIRONMENTS = (AIRFLOW / "releases", AGENT / "releases", AIRFLOW / "dbt")
# The code comes first: git's exports and dbt's environments stay for as long as any code that needs them.
_FOLDERS = (_CODE, *_ENVIRONMENTS, AGENT / "sources", AIRFLOW / "git", AIRFLOW / "follower")
_LIVE = (AIRFLOW / "current", _CODE / "current", AGENT / "env", AGENT / "src", AIRFLOW / "follower/current")
_TRASH = ".removing"


def prune(root: Path, keep: int, now: float, dry_run: bool = False, foreign_airflow: bool = False) -> Iterator[str]:
    """Yields a line for each thing that it does. ``root`` is the top of the file system."""
    environment_removed = False
    for name in _FOLDERS:
        if foreign_airflow and name.parent == AIRFLOW:
            continue
        with _unless_building(under(root, name)) as free:
            if not free:
                yield f"Skipped {under(root, name)}: a play is building there."
                continue
            for path in _unneeded(root, name, keep, now):
                yield _remove(path, dry_run)
                environment_removed |= name in _ENVIRONMENTS
    # Environments hold hard links into the cache. They do not need it, and their space is free only once it is gone.
    cache = under(root, UV_CACHE)
    with ExitStack() as locks:
        if all(locks.enter_context(_unless_building(under(root, name))) for name in _ENVIRONMENTS) and cache.is_dir():
            changes = [path.lstat().st_mtime for path in cache.iterdir()]
            if changes and (environment_removed or max(changes) < now - 7 * _DAY):
                yield _remove(cache, dry_run)


@contextmanager
def _unless_building(folder: Path) -> Iterator[bool]:
    """Takes the lock that a play holds while it builds in the folder."""
    if not folder.is_dir():
        yield True
        return
    with closing(Folder.open(folder)) as opened:
        yield try_lock(opened.fd, 0)


def _unneeded(root: Path, name: Path, keep: int, now: float) -> list[Path]:
    found = sorted(_subfolders(under(root, name)), key=lambda path: path.stat().st_mtime, reverse=True)
    # What a killed build left must not push a whole release out of the newest.
    whole = [p for p in found if p.name[0] != "." and (name not in _ENVIRONMENTS or (p / ".complete").exists())]
    old = [p for p in found if p not in whole[:keep] and p.name != _TRASH and p.stat().st_mtime < now - _DAY]
    used = _references(root) if old else ""
    return [p for p in found if p.name == _TRASH] + [p for p in old if not _is_named(p, used)]


def _subfolders(folder: Path) -> list[Path]:
    return [path for path in folder.glob("*") if path.is_dir() and not path.is_symlink() and path.name != "lost+found"]


def _references(root: Path) -> str:
    found = [os.path.realpath(under(root, link)) for link in _LIVE]
    found += usage.link_targets(under(root, STATE / "rollback"))
    found += (
        source for code in _subfolders(under(root, _CODE)) if code.name[0] != "." for source in usage.sources(code)
    )
    return "\n".join([*found, *usage.of_processes()])


def _is_named(path: Path, text: str) -> bool:
    return any(re.search(rf"{re.escape(str(form))}(?![\w.-])", text) for form in {path, path.resolve()})


def _remove(path: Path, dry_run: bool) -> str:
    if dry_run:
        return f"Would remove {path}"
    # A play takes a folder of the right name for a whole one, so the name goes first.
    trash = path.with_name(_TRASH)
    if path != trash:
        shutil.rmtree(trash, ignore_errors=True)
        path.rename(trash)
    shutil.rmtree(trash)
    return f"Removed {path}"
