"""Installs system packages. Unlike ansible.builtin.apt, it needs no python3-apt, so check mode works on a bare host."""

from __future__ import annotations

import time
from pathlib import Path
from typing import Any

from . import systemd
from .task import TaskError, run, tail

_APT = ["apt-get", "--quiet", "--yes", "-o", "DPkg::Lock::Timeout=300", "-o", "Acquire::Retries=3"]
_LOCK_SECONDS = 300
# One play installs packages several times, and needs to read apt's lists only once.
_UPDATED = Path("/run/lineage-stack-apt-updated")
_FRESH_SECONDS = 600


def install(names: list[str], mask: list[str], network: dict[str, str], check_mode: bool) -> dict[str, Any]:
    present = installed() if names else set()
    missing = [name for name in dict.fromkeys(names) if name not in present]
    if missing and not check_mode:
        env = {**network, "DEBIAN_FRONTEND": "noninteractive", "NEEDRESTART_SUSPEND": "1"}
        # A unit that is there already may be somebody's, such as an nginx in front of Airflow.
        if mask := [unit for unit in mask if unit not in systemd.unit_files([unit])]:
            systemd.control("mask", *mask, failure=f"Cannot mask {', '.join(mask)}:")
        # A killed play can leave dpkg half-way. If it is still at work, this fails, and apt waits for its lock.
        run(["dpkg", "--configure", "--pending"], env=env)
        _install(missing, env)
    diff = {"prepared": f"install {', '.join(missing)}"} if missing else {}
    return {"changed": bool(missing), "installed": missing, "diff": diff}


def _install(names: list[str], env: dict[str, str]) -> None:
    command = [*_APT, "install", "--no-install-recommends", "--no-remove", "--", *names]
    fresh = _UPDATED.exists() and time.time() - _UPDATED.stat().st_mtime < _FRESH_SECONDS
    if fresh and not run(command, env=env).returncode:
        return
    complaints = _update(env)
    if (done := run(command, env=env)).returncode:
        advice = "Check the names, the host's apt sources and stack_proxy."
        raise TaskError(f"Cannot install {', '.join(names)}. {advice}\n{tail(complaints + done.stderr)}")
    _UPDATED.touch()


def installed() -> set[str]:
    """The packages, and the names that they provide."""
    present: set[str] = set()
    for line in run(
        ["dpkg-query", "--show", "--showformat=${db:Status-Status},${Package},${Provides}\n"]
    ).stdout.splitlines():
        status, *provided = line.split(",")
        if status == "installed":
            present.update(name.split()[0] for name in provided if name.strip())
    return present


def _update(env: dict[str, str]) -> str:
    """Returns the complaints. One broken source does not matter if the packages come from another."""
    deadline = time.monotonic() + _LOCK_SECONDS
    # apt's own timeout does not cover this lock, which a new VM's first unattended update holds.
    while (
        "Could not get lock" in (complaints := run([*_APT, "update"], env=env).stderr) and time.monotonic() < deadline
    ):
        time.sleep(2)
    return complaints
