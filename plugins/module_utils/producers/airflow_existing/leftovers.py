"""Removes the relays and the agent from a host on which nothing needs them any more. No event is deleted."""

from __future__ import annotations

import grp
import pwd
import time
from collections.abc import Callable
from pathlib import Path

from ...host import files, services, system_trust, systemd
from ...host.task import STATE, run
from ...lifecycle.retired_relays import AGEING
from ...lifecycle.uninstall import own_units
from . import owners
from .additions import SPOOLS
from .session import SPOOL_GROUP

_DRAIN_SECONDS = 20
_RELAYS = Path("/etc/lineage-stack/relays")
_CA = Path("/usr/local/share/ca-certificates/lineage-stack.crt")
_AGENT = ("opt/lineage-agent", "usr/local/bin/lineage-agent", "opt/lineage-stack/uv-*", "var/cache/lineage-stack/uv")
_CLAIM = {"environment", "installation", "inventory.json", "trusted"}
_SHARED_FOLDERS = ["/etc/lineage-stack", "/opt/lineage-stack", "/var/cache/lineage-stack", str(services.STAMPS)]


def _events(spool: Path, shelf: str) -> bool:
    return any((spool / shelf).glob("*.json"))


def remove_relays(check_mode: bool) -> tuple[list[str], list[str]]:
    """Returns what was done, and warnings about what stays."""
    done, warnings, kept = [], [], False
    for spool in sorted(path for path in Path(SPOOLS).glob("[!.]*") if path.is_dir()):
        unit = f"lineage-relay-{spool.name}.service"
        deadline = time.monotonic() + (_DRAIN_SECONDS if not check_mode and systemd.is_active(unit) else 0)
        while _events(spool, "queue") and time.monotonic() < deadline:
            time.sleep(0.5)
        if _events(spool, "queue") or _events(spool, "set-aside"):
            kept = True
            warnings.append(
                f"{spool} holds events that were not delivered, so it stays, with its relay and the agent. "
                "lineage-agent status says why. Run the play again when it is empty, or delete that folder first."
            )
        else:
            done += _remove_units([unit], check_mode) + _remove([_RELAYS / spool.name, spool], check_mode)
    if not kept:
        done += _remove_units(["lineage-relay-*.service", "lineage-intake-*"], check_mode)
        done += _remove([_RELAYS, Path(SPOOLS), AGEING], check_mode)
        done += _remove_account(pwd.getpwnam, "userdel", "lineage-relay", check_mode)
        if not any(SPOOL_GROUP in unit.read_text() for unit in _other_units()):
            done += _remove_account(grp.getgrnam, "groupdel", SPOOL_GROUP, check_mode)
    return list(dict.fromkeys(done)), warnings


def remove_agent(check_mode: bool) -> list[str]:
    if _other_units():
        return []
    done = _remove([path for pattern in _AGENT for path in Path("/").glob(pattern)], check_mode)
    if not check_mode:
        owners.prune(_SHARED_FOLDERS)
    # Whatever else is there, such as the secrets of an earlier role, still belongs to this environment.
    if {path.name for path in STATE.glob("*")} <= _CLAIM and STATE.exists():
        done += _remove([_CA], check_mode)
        system_trust.update(str(_CA), {}, check_mode)
        done += _remove([STATE], check_mode)
    return done


def _other_units() -> list[Path]:
    return [unit for unit in own_units(Path("/")) if not unit.name.startswith(("lineage-relay-", "lineage-intake-"))]


def _remove_account(find: Callable[[str], object], command: str, name: str, check_mode: bool) -> list[str]:
    try:
        find(name)
    except KeyError:
        return []
    if not check_mode:
        run([command, name], f"Cannot remove {name}:")
    return [f"{command} {name}"]


def _remove_units(patterns: list[str], check_mode: bool) -> list[str]:
    return [f"remove {name}" for name in services.reconcile([], patterns, [], True, 0, check_mode)["removed"]]


def _remove(paths: list[Path], check_mode: bool) -> list[str]:
    removed = files.reconcile([{"path": str(path), "state": "absent"} for path in paths], check_mode)
    return [f"remove {path}" for path in removed["paths"]]
