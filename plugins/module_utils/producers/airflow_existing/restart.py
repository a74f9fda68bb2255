"""Restarts the owner's units when that is pending, without ending a task. A unit that is stopped stays stopped."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path

from ...host import drain, systemd
from ...host.task import TaskError
from ...verify.clock import Deadline
from . import units
from .installation import Config
from .record import Record

_ANY_INVOCATION = "*"
_RUNNING = ("active", "activating", "reloading", "deactivating")
_WATCH_SECONDS = 8


class NotBackError(TaskError):
    def __init__(self, unit: str) -> None:
        super().__init__(f"{unit} did not come back after its restart. Its log ends:\n{systemd.journal(unit)}")
        self.unit = unit


def will_change(record: Record, names: Iterable[str]) -> None:
    record.stale |= dict.fromkeys(names, _ANY_INVOCATION)
    record.save()


def has_changed(record: Record) -> None:
    """From here on, any new start has the new settings, also one that the owner makes."""
    if names := [name for name, invocation in record.stale.items() if invocation == _ANY_INVOCATION]:
        systemd.reload()
        record.stale |= {name: state["InvocationID"] for name, state in systemd.show(names).items()}
        record.save()


def pending(record: Record, changing: Iterable[str] = ()) -> list[str]:
    stale = record.stale | dict.fromkeys(changing, _ANY_INVOCATION)
    return [
        name
        for name, state in systemd.show(list(stale)).items()
        if state["ActiveState"] in _RUNNING and stale[name] in (_ANY_INVOCATION, state["InvocationID"])
    ]


def settle(record: Record, allowed: bool, drain_timeout: int, kill_tasks: bool) -> list[str]:
    """Returns the units that were restarted."""
    names = pending(record) if allowed else []
    configs = [Config(units.read(name), record.airflow.get("home")) for name in names]
    # Running tasks report to Airflow 3's API server until they end.
    for config in sorted(configs, key=lambda config: config.unit.service in ("webserver", "api-server")):
        _restart(config, drain_timeout, kill_tasks)
    _watch(names)
    record.stale = {name: record.stale[name] for name in pending(record)}
    record.save()
    return names


def _drains(config: Config) -> bool:
    """Whether the unit's main process, told to stop, takes no new task and waits for those that run."""
    program = [Path(word).name for word in config.unit.command[:1]]
    if program != ["airflow"] or {"-D", "--daemon"} & set(config.unit.command):
        return False
    executor = config.get("core", "executor")
    return config.unit.service == "worker" or (config.unit.service == "scheduler" and "LocalExecutor" in executor)


def _restart(config: Config, drain_timeout: int, kill_tasks: bool) -> None:
    name = config.unit.name
    if _drains(config):
        drain.stop(name, drain_timeout, kill_tasks)
    else:
        _await_no_tasks(name, drain_timeout, kill_tasks)
    if systemd.control("restart", name).returncode:
        raise NotBackError(name)


def _await_no_tasks(name: str, seconds: int, kill_tasks: bool) -> None:
    for _ in Deadline(seconds).polls(longest_pause=0.5):  # a quiet moment may be short
        if not (running := drain.tasks(name)):
            return
    if not kill_tasks:
        raise drain.refusal(name, running, seconds, "It was not restarted.")


def _watch(names: list[str]) -> None:
    started = systemd.show(names)
    for _ in Deadline(_WATCH_SECONDS if names else 0).polls():
        for name, state in systemd.show(names).items():
            if state["ActiveState"] != "active" or state["InvocationID"] != started[name]["InvocationID"]:
                raise NotBackError(name)


def revive(name: str) -> None:
    systemd.reload()
    systemd.control("reset-failed", name)
    systemd.control("restart", name)
