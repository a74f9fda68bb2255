"""Takes away the relay of a connection that was renamed or removed, once it has delivered its backlog."""

from __future__ import annotations

import grp
import json
import os
import re
import shutil
import time
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

from ..host import files, paths, services, systemd
from ..host.task import run
from ..producers.airflow_existing.record import Record

_RETIRED = ".retired"
_OUR_AIRFLOW = paths.AIRFLOW_CONFIG / "openlineage.yml"
_EXISTING_AIRFLOW = paths.EXISTING_CONFIG / "openlineage.yml"
# Longer than a relay's longest pause between attempts, and than its test of an event that keeps failing.
_STALL_SECONDS = 30
_START_SECONDS = 60


def reconcile(wanted: list[str], state: str, keep_days: int, drop_backlog: bool, check_mode: bool) -> dict[str, Any]:
    units = systemd.own_units([_unit("*")])
    names = [name for unit in units if (name := unit.stem.removeprefix("lineage-relay-")) not in wanted]
    if state == "draining":
        return _give_up_ports(names, check_mode)
    removed, problems, notices = [], [], []
    for name in names:
        if name in Record.load().spools and not _EXISTING_AIRFLOW.exists():
            continue  # Switching its lineage off, airflow_existing has kept it, and has said why.
        if reason := _still_written(name):
            notices.append(f"The relay for {name} stays for now, because {reason}.")
            continue
        if not check_mode:
            _drain(name)
        # Check mode cannot tell whether it would drain.
        if (waiting := len(_events(name, "queue"))) and not (drop_backlog or check_mode):
            problems.append(
                f"The connection {name} is gone from the inventory, and its relay cannot deliver the {waiting} events "
                f"that wait in {paths.SPOOLS / name}{_last_error(name)}. It runs on; run the play again when they are "
                "delivered. Removing it would give them up. To allow it, add -e stack_allow=drop_backlog."
            )
            continue
        if (left := waiting + len(_events(name, "set-aside"))) and not check_mode:
            notices.append(
                f"{left} undelivered events of {name} stay in {paths.SPOOLS / _RETIRED} for {keep_days} days."
            )
        removed.append(name)
        if not check_mode:
            _remove(name, keep_days)
    return {"changed": bool(removed), "removed": removed, "problems": problems, "notices": notices}


def _unit(name: str) -> str:
    return f"lineage-relay-{name}.service"


def _give_up_ports(names: list[str], check_mode: bool) -> dict[str, Any]:
    found = [paths.UNITS / _unit(name) for name in names]
    rewritten = [{"path": str(path), "content": without_ports(path.read_text())} for path in found]
    written = files.reconcile(rewritten, check_mode)
    units = [{"name": _unit(name)} for name in names]
    restarted = services.reconcile(units, [], written["paths"], True, _START_SECONDS, check_mode)
    return {"changed": written["changed"] or restarted["changed"], "diff": written["diff"]}


def without_ports(unit: str) -> str:
    unit = re.sub(r"(?m)^(?:(?:Wants|Before)=lineage-intake-|# A port ).*\n| --listen \S+", "", unit)
    # The inventory can no longer say so for this connection, which has been sending its token this way.
    return unit if " --allow-http" in unit else re.sub(r' --url "?http://', r" --allow-http\g<0>", unit)


def _still_written(name: str) -> str | None:
    mention = re.compile(re.escape(str(paths.SPOOLS / name)) + r"(?![\w-])")
    # A host that no longer runs the stack's Airflow keeps its configuration.
    ours = [_OUR_AIRFLOW] if paths.AIRFLOW_TARGET.exists() else []
    for config in (*ours, _EXISTING_AIRFLOW):
        if config.exists() and mention.search(config.read_text()):
            return f"{config} still names its spool"
    if _EXISTING_AIRFLOW.exists() and any(start < _EXISTING_AIRFLOW.stat().st_mtime for start in _producers_starts()):
        return f"Airflow has not been restarted since {_EXISTING_AIRFLOW} changed"
    return None


def _producers_starts() -> Iterator[float]:
    """When each process started that may write to the spools, other than the agent's own."""
    group = str(grp.getgrnam("lineage-spool").gr_gid)
    booted = time.time() - time.clock_gettime(time.CLOCK_BOOTTIME)
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            groups = (process / "status").read_text(errors="replace").partition("\nGroups:")[2].partition("\n")[0]
            units = re.findall(r"/([^/\n]+\.service)", (process / "cgroup").read_text())
            if group in groups.split() and units and not units[-1].startswith(("lineage-", "user@")):
                ticks = (process / "stat").read_text(errors="replace").rpartition(")")[2].split()[19]
                yield booted + int(ticks) / os.sysconf("SC_CLK_TCK")


def _events(name: str, folder: str) -> list[str]:
    return [path.name for path in (paths.SPOOLS / name / folder).glob("*.json")]


def _drain(name: str) -> None:
    """Waits for as long as events leave the queue."""
    waiting, deadline = set(_events(name, "queue")), time.monotonic() + _STALL_SECONDS
    if waiting and not systemd.is_active(_unit(name)):
        systemd.control("start", _unit(name))
    while waiting and time.monotonic() < deadline:
        time.sleep(0.5 + len(waiting) / 20_000)
        before, waiting = waiting, set(_events(name, "queue"))
        if len(waiting) < len(before) or (waiting and min(waiting) not in before):
            deadline = time.monotonic() + _STALL_SECONDS


def _last_error(name: str) -> str:
    """Through the agent, which reads with care what producers can write."""
    done = run([paths.AGENT_COMMAND, "status", "--json", "--spool", paths.SPOOLS / name])
    with suppress(ValueError, LookupError, TypeError):
        kind = json.loads(done.stdout)["spools"][0]["last_error"]["kind"]
        if re.fullmatch(r"[a-z_]{1,20}", kind):
            return f" ({kind}; lineage-agent status says more)"
    return ""


def _remove(name: str, keep_days: int) -> None:
    """The unit file goes last, so that the next play finishes what an interrupted one began."""
    systemd.control("stop", _unit(name), failure=f"Cannot stop {_unit(name)}:")
    retired = paths.SPOOLS / _RETIRED
    if (paths.SPOOLS / name).is_dir():
        ageing = {"path": str(paths.SPOOL_AGEING), "content": f"{files.MARK}.\ne {retired} - - - {keep_days}d\n"}
        files.reconcile([{"path": str(retired), "state": "directory"}, ageing], False)
        if (retired / name).is_dir():
            _take_over(retired / name, paths.SPOOLS / name)
        (paths.SPOOLS / name).rename(retired / name)
    services.reconcile([], [_unit(name)], [], True, 0, False)
    files.remove(paths.RELAYS / name)


def _take_over(earlier: Path, spool: Path) -> None:
    """Keeps the events of an earlier connection of the same name. Producers can plant links, so none is followed."""
    flags = os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW
    for folder in ("delivered", "queue", "set-aside"):
        with suppress(OSError), ExitStack() as opened:
            source = os.open(earlier / folder, flags)
            opened.callback(os.close, source)
            if not os.path.lexists(spool / folder):
                (earlier / folder).rename(spool / folder)
                continue
            target = os.open(spool / folder, flags)
            opened.callback(os.close, target)
            for file in set(os.listdir(source)) - set(os.listdir(target)):
                os.rename(file, file, src_dir_fd=source, dst_dir_fd=target)
    shutil.rmtree(earlier)
