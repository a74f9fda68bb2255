"""The one way to systemd and its journal."""

from __future__ import annotations

import subprocess
from collections.abc import Sequence
from pathlib import Path

from . import files, paths
from .task import run

RUNNING = ("active", "reloading")
STOPPED = ("inactive", "failed")
OUR_UNITS = ("airflow*", "marquez*", "lineage-*")
_STATE = (
    "Id,ActiveState,SubState,UnitFileState,NeedDaemonReload,InvocationID,FragmentPath,InactiveExitTimestampMonotonic"
)


def control(action: str, *names: str, failure: str | None = None) -> subprocess.CompletedProcess[str]:
    """``action`` is a verb with its options, such as "stop --no-block". With ``failure``, a failure raises that."""
    return run(["systemctl", *action.split(), "--", *names], failure)


def reload() -> None:
    control("daemon-reload", failure="systemd cannot read its units:")


def retire(names: Sequence[str]) -> None:
    """Stops and disables units whose files are about to go."""
    if names:
        control("disable --now", *names, failure=f"Cannot stop {', '.join(names)}:")
        control("reset-failed", *names)


def show(names: Sequence[str]) -> dict[str, dict[str, str]]:
    if not names:
        return {}
    output = control(f"show --property={_STATE}", *names, failure="systemd does not answer:").stdout
    blocks = [dict(line.split("=", 1) for line in block.splitlines()) for block in output.strip().split("\n\n")]
    return dict(zip(names, blocks))  # noqa: B905 - the host check runs this on Python 3.9, to refuse it


def properties(name: str, wanted: str, failure: str | None = None) -> dict[str, list[str]]:
    """``wanted`` has commas between the names. Some, such as EnvironmentFiles, have several values."""
    found: dict[str, list[str]] = {}
    for line in control(f"show --property={wanted}", name, failure=failure).stdout.splitlines():
        key, _, value = line.partition("=")
        found.setdefault(key, []).append(value)
    return found


def user(name: str) -> str | None:
    """The account that a unit runs as. None if there is no such unit."""
    found = properties(name, "LoadState,User")
    return (found.get("User", [""])[0] or "root") if found.get("LoadState") == ["loaded"] else None


def loaded(patterns: Sequence[str]) -> dict[str, str]:
    """The units that systemd has in memory, each with its ActiveState. This is much quicker than unit_files."""
    rows = map(str.split, control("list-units --all --no-legend --plain", *patterns).stdout.splitlines())
    return {row[0]: row[2] for row in rows if row[1:2] == ["loaded"]}


def unit_files(patterns: Sequence[str]) -> list[str]:
    if not patterns:
        return []
    output = control("list-unit-files --no-legend --plain", *patterns).stdout
    return [line.split()[0] for line in output.splitlines() if line.strip()]


def own_units(patterns: Sequence[str] = OUR_UNITS, root: Path = paths.ROOT) -> list[Path]:
    """Someone else's Airflow can have units of these names, so only the files that this collection wrote count."""
    return sorted(set(filter(files.is_ours, paths.matching(root, *(paths.UNITS / name for name in patterns)))))


def is_active(pattern: str) -> bool:
    return control("is-active --quiet", pattern).returncode == 0


def journal(name: str, lines: int = 30) -> str:
    return run(["journalctl", "--no-pager", "--output=cat", f"--lines={lines}", f"--unit={name}"]).stdout
