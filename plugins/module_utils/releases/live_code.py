"""Switches Airflow to a release and its code."""

from __future__ import annotations

import configparser
import os
import re
from collections.abc import Iterator
from contextlib import nullcontext
from pathlib import Path
from typing import Any

from ..host import files, paths
from ..host.task import locked
from . import project


def current() -> tuple[str, str]:
    """The live release and code."""
    return os.readlink(paths.AIRFLOW_RELEASE), os.readlink(paths.AIRFLOW_CODE)


def environment() -> dict[str, str]:
    """The live options and variables. They are only read here: a user's variable must not reach root's process."""
    parser = configparser.ConfigParser(delimiters=["="])
    parser.read_string(paths.AIRFLOW_CFG.read_text(encoding="utf-8"))
    options = {
        f"AIRFLOW__{section.replace('.', '_')}__{option}".upper(): value
        for section in parser.sections()
        for option, value in parser.items(section)
    }
    text = (paths.AIRFLOW_CONFIG / "airflow.env").read_bytes().decode()
    quoted = re.findall(r'(\w+)="((?:[^"\\]|\\.)*)"\n', text, re.DOTALL)
    return options | {name: re.sub(r"\\(.)", r"\1", value) for name, value in quoted}


def switch(release: str, code: str, check_mode: bool) -> dict[str, Any]:
    with nullcontext() if check_mode else locked(paths.AIRFLOW_CODE.parent):
        return switch_locked(release, code, check_mode)


def switch_locked(release: str, code: str, check_mode: bool = False) -> dict[str, Any]:
    """The caller has locked the folder of the code's releases, where plays and the follower take turns."""
    home = list(_home_links(Path(code))) if Path(code).is_dir() else []
    taken = [link["path"] for link in home if os.path.lexists(link["path"]) and not _is_ours(Path(link["path"]))]
    links = [link for link in home if link["path"] not in taken]
    links += [_link(paths.AIRFLOW_RELEASE, release), _link(paths.AIRFLOW_CODE, code)]
    result = files.reconcile(links, check_mode)
    if str(paths.AIRFLOW_CODE) in result["paths"] and not check_mode:
        # Airflow parses a file at once only if it is newer than its last parse, and these were staged earlier.
        for path in files.walk([f"{code}/dags"]):
            os.utime(path, follow_symlinks=False)
    return result | {"warnings": [f"{path} exists, so it does not lead to the deployed folder." for path in taken]}


def folders(code: Path) -> list[str]:
    """The user's folders, which DAGs also find in Airflow's home."""
    found = (path for path in sorted(code.iterdir()) if path.is_dir() and any(path.iterdir()))
    return [path.name for path in found if not path.name.startswith(".") and path.name not in project.RESERVED]


def _home_links(code: Path) -> Iterator[dict[str, Any]]:
    names = folders(code)
    yield from (_link(paths.AIRFLOW_HOME / name, paths.AIRFLOW_CODE / name) for name in names)
    former = (path for path in paths.AIRFLOW_HOME.glob("*") if _is_ours(path) and path.name not in names)
    yield from ({"path": str(path), "state": "absent"} for path in former)


def _is_ours(path: Path) -> bool:
    return path.is_symlink() and path.readlink() == paths.AIRFLOW_CODE / path.name


def _link(path: Path, target: str | Path) -> dict[str, Any]:
    return {"path": str(path), "state": "link", "target": str(target)}
