"""Removes the relays and the agent from a host on which nothing needs them any more. No event is deleted."""

from __future__ import annotations

from pathlib import Path

from ...host import accounts, files, paths, platform, services, system_trust, systemd
from ...verify.clock import Deadline
from . import owners, reconciler
from .session import SPOOL_GROUP

_DRAIN_SECONDS = 20
_AGENT = (paths.AGENT, paths.AGENT_COMMAND, paths.TOOLS / "uv-*", paths.UV_CACHE, paths.MONITOR_STATE / "graphs")
_CLAIM = {paths.CLAIM, paths.INSTALLATION, paths.INVENTORY, paths.TRUSTED}
_SHARED_FOLDERS = (paths.SETTINGS, paths.TOOLS, paths.CACHE, paths.STAMPS, paths.MONITOR_STATE)


def _is_drained(spool: Path, seconds: int) -> bool:
    emptied = Deadline(seconds).until(lambda: not any(spool.glob("queue/*.json")))
    return emptied and not any(spool.glob("set-aside/*.json"))


def remove_relays(check_mode: bool) -> tuple[list[str], list[str]]:
    """Returns what was done, and warnings about what stays."""
    done, warnings = [], []
    for spool in sorted(path for path in paths.SPOOLS.glob("[!.]*") if path.is_dir()):
        unit = f"lineage-relay-{spool.name}.service"
        if _is_drained(spool, _DRAIN_SECONDS if not check_mode and systemd.is_active(unit) else 0):
            done += _remove_units([unit], check_mode) + _remove([paths.RELAYS / spool.name, spool], check_mode)
        else:
            warnings.append(
                f"{spool} holds events that were not delivered, so it stays, with its relay and the agent. "
                "lineage-agent status says why. Run the play again when it is empty, or delete that folder first."
            )
    if not warnings:
        done += _remove_units(["lineage-relay-*.service", "lineage-intake-*"], check_mode)
        done += _remove([paths.RELAYS, paths.SPOOLS, paths.SPOOL_AGEING], check_mode)
        done += accounts.remove("user", "lineage-relay", check_mode)
        if not any(SPOOL_GROUP in unit.read_text() for unit in _other_units()):
            done += accounts.remove("group", SPOOL_GROUP, check_mode)
    return list(dict.fromkeys(done)), warnings


def remove_agent(check_mode: bool) -> list[str]:
    if _other_units():
        return []
    done = _remove(paths.matching(paths.ROOT, *_AGENT), check_mode)
    if not check_mode:
        owners.prune(list(map(str, _SHARED_FOLDERS)))
    # Whatever else is there, such as the secrets of an earlier role, still belongs to this environment.
    if set(paths.STATE.glob("*")) <= _CLAIM and paths.STATE.exists():
        done += _remove([Path(platform.OUR_CAS)], check_mode)
        system_trust.update(platform.OUR_CAS, {}, check_mode)
        done += _remove([paths.STATE], check_mode)
    return done


def _other_units() -> list[Path]:
    ours = ("lineage-relay-", "lineage-intake-", reconciler.UNIT)
    return [unit for unit in systemd.own_units() if not unit.name.startswith(ours)]


def _remove_units(patterns: list[str], check_mode: bool) -> list[str]:
    return [f"remove {name}" for name in services.reconcile([], patterns, [], True, 0, check_mode)["removed"]]


def _remove(places: list[Path], check_mode: bool) -> list[str]:
    removed = files.reconcile([{"path": str(path), "state": "absent"} for path in places], check_mode)
    return [f"remove {path}" for path in removed["paths"]]
