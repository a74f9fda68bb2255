"""Keeps units running on their current inputs.

A handler is lost when a play ends between a change and its restart. So each unit has a stamp instead: the fingerprint
of the inputs with which it last started. Any later play sees that a restart is pending.
"""

from __future__ import annotations

import os
import time
from pathlib import Path
from typing import Any

from . import drain, files, paths, systemd
from .task import TaskError

_KINDS = (".service", ".socket", ".timer", ".path", ".target")
_CRASHES = 3

Unit = dict[str, Any]


def reconcile(
    units: list[Unit],
    exclusive: list[str],
    pending: list[str],
    restart: bool,
    timeout: int,
    check_mode: bool,
    drain_timeout: int = drain.TIMEOUT,
    kill_tasks: bool = False,
) -> dict[str, Any]:
    names = [unit["name"] for unit in units]
    claimed = {path.name for pattern in exclusive for path in paths.UNITS.glob(pattern) if path.is_file()}
    removed = sorted(name for name in claimed if name not in names and name.endswith(_KINDS))
    # A timer's service is of no use without it.
    orphans = [name.removesuffix(".timer") + ".service" for name in removed if name.endswith(".timer")]
    removed += [name for name in orphans if name not in (*names, *removed) and (paths.UNITS / name).is_file()]
    states = systemd.show(names)
    enabled = [name for name in names if states[name]["UnitFileState"] in ("disabled", "")]
    plan: dict[str, list[Unit]] = {"start": [], "restart": [], "reload": []}
    for unit in units:
        if action := _pending_action(unit, states[unit["name"]], pending if check_mode else [], restart):
            plan[action].append(unit)
    stale = [unit["name"] for unit in plan["restart"]]
    if not restart:
        plan["restart"] = []

    warnings: list[str] = []
    if not check_mode:
        ending = removed + [unit["name"] for unit in plan["start"] + plan["restart"]]
        with drain.stopped(ending, drain_timeout, kill_tasks) as warnings:
            _remove(removed)
            if removed or any(state["NeedDaemonReload"] == "yes" for state in states.values()) or plan["start"]:
                systemd.reload()
            if enabled:
                systemd.control("enable", *enabled, failure=f"Cannot enable {', '.join(enabled)}:")
            _apply(plan, timeout)
        for unit in units:
            if unit["name"] not in stale or restart:
                _stamp(unit)
    done = {f"{action}ed": [unit["name"] for unit in chosen] for action, chosen in plan.items()}
    changed = bool(removed or enabled or any(done.values()))
    return {"changed": changed, **done, "removed": removed, "stale": [] if restart else stale, "warnings": warnings}


def _inputs(unit: Unit) -> list[str]:
    return [str(paths.UNITS / unit["name"]), *(unit.get("watch") or [])]


def _fingerprints(unit: Unit) -> list[str]:
    return [files.fingerprint(_inputs(unit), unit.get("digest") or ""), files.fingerprint(unit.get("reload_on") or [])]


def _pending_action(unit: Unit, state: dict[str, str], pending: list[str], restart: bool) -> str | None:
    if state["ActiveState"] not in systemd.RUNNING:
        return "start"
    stamp = paths.STAMPS / unit["name"]
    current = _fingerprints(unit)
    last = stamp.read_text().split() if stamp.exists() else ["", ""]
    # Something else may have started it: its package, or an admin who made the restart that a play left pending.
    if not (stamp.exists() and restart) and _started_after_its_files(unit, state, absent_too=stamp.exists()):
        last = current
    if unit["name"].endswith(".target"):  # restarting a target would restart all of its units
        return None
    if last[0] != current[0] or _touches(pending, _inputs(unit)):
        return "restart"
    if last[1] != current[1] or _touches(pending, unit.get("reload_on") or []):
        return "reload"
    return None


def _started_after_its_files(unit: Unit, state: dict[str, str], absent_too: bool) -> bool:
    """A file's removal shows in the time of its folder."""
    started = time.time() - time.monotonic() + int(state["InactiveExitTimestampMonotonic"]) / 1e6
    watched = [*_inputs(unit), *(unit.get("reload_on") or [])]
    folders = [Path(path).parent for path in unit.get("watch") or [] if absent_too and not os.path.lexists(path)]
    found = [*files.walk(watched), *filter(Path.exists, folders)]
    return not unit.get("digest") and all(path.lstat().st_mtime <= started for path in found)


def _touches(changed: list[str], watched: list[str]) -> bool:
    return any(Path(path).is_relative_to(parent) for path in changed for parent in watched)


def _stamp(unit: Unit) -> None:
    stamp, content = paths.STAMPS / unit["name"], "\n".join(_fingerprints(unit)) + "\n"
    if files.read(stamp) != content:
        paths.STAMPS.mkdir(mode=0o700, parents=True, exist_ok=True)
        files.write(stamp, content, 0o600)


def _remove(names: list[str]) -> None:
    systemd.retire(names)
    for name in names:
        (paths.UNITS / name).unlink(missing_ok=True)
        (paths.STAMPS / name).unlink(missing_ok=True)


def _apply(plan: dict[str, list[Unit]], timeout: int) -> None:
    # One transaction lets systemd order the units. A unit that waits to be restarted after a crash needs "restart".
    units = plan["start"] + plan["restart"]
    services = [unit["name"] for unit in units if not unit["name"].endswith(".target")]
    targets = [unit["name"] for unit in units if unit["name"].endswith(".target")]
    for action, names in (("restart", services), ("start", targets), ("reload", [u["name"] for u in plan["reload"]])):
        if names and (done := systemd.control(action, *names)).returncode:
            states = systemd.show(names)
            broken = next((name for name in names if states[name]["ActiveState"] not in systemd.RUNNING), names[0])
            raise TaskError(f"{broken} did not {action}. {done.stderr.strip()}\n{systemd.journal(broken)}")
    _await(units, timeout)


def _await(units: list[Unit], timeout: int) -> None:
    names = [unit["name"] for unit in units]
    deadline = time.monotonic() + timeout
    crashes: dict[str, set[str]] = {name: set() for name in names}
    waiting = [unit for unit in units if unit.get("url")]
    while units:
        waiting = [unit for unit in waiting if not _answers(unit["url"])]
        down = {
            name: state for name, state in systemd.show(names).items() if state["ActiveState"] not in systemd.RUNNING
        }
        for name, state in down.items():
            # systemd mends a single crash, such as that of two DAG processors that store the same new DAG.
            if state["SubState"] == "auto-restart":
                crashes[name].add(state["InvocationID"])
            if len(crashes[name]) >= _CRASHES or state["ActiveState"] == "failed" or time.monotonic() > deadline:
                raise TaskError(f"{name} stopped right after its start. Its log ends:\n{systemd.journal(name)}")
        if not (waiting or down):
            return
        if time.monotonic() > deadline:
            name, url = waiting[0]["name"], waiting[0]["url"]
            raise TaskError(f"{name} did not answer at {url} in {timeout} s. Its log ends:\n{systemd.journal(name)}")
        time.sleep(0.5)


def _answers(url: str) -> bool:
    from . import http  # slow to import, and a play with nothing to change has no use for it

    try:
        return http.request(url, timeout=5, proxies={}).status < 400
    except http.HttpError:
        return False
