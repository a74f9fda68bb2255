"""The monitor: its timers, its socket, and the table checks."""

import json
from typing import TypedDict

from ....module_utils.host import paths
from ...inventory.hosts import Host, Stack
from ...inventory.schema import COLLECTION
from ...model.role import Document, Environment, File, Role
from .. import gateway, openlineage
from . import alerts, checks, flow, placement, report, tags, watched
from .alerts import channel_notice as channel_notice
from .files import FOLDER
from .flow import marquez_files as marquez_files
from .placement import applies as applies

UNITS = ("lineage-monitor*", "lineage-check-*", report.UNIT, *gateway.guard.units(report.NAME))
_PULSE_MINUTES = 5


class Settings(TypedDict):
    files: list[File]
    jobs: list[Document]
    triggers: list[dict[str, str]]
    duckdb: bool
    report: Document | None
    guards: list[Document]


class Software(TypedDict):
    units: list[str]
    files: list[File]


def check(stack: Stack) -> None:
    checks.check_stack(stack)
    alerts.check_stack(stack)
    tags.check_stack(stack)


def settings(host: Host) -> Settings:
    declared, duty = checks.on(host), flow.duty(host)
    config = watched.config(host, declared)
    wanted = [*alerts.files(host), *(entry for check in declared for entry in check.files)]
    wanted += [{"path": str(paths.MONITOR_CONFIG), "content": json.dumps(config, indent=2) + "\n"}, tags.file(host)]
    jobs = [_requests(host), _timer("lineage-monitor-pulse", "what cannot wait", ["monitor", "pulse"], _PULSE_MINUTES)]
    jobs.append(_problems())
    if served := report.is_served(host):
        jobs.append(report.maker())
    if duty.timer:
        health = _timer("lineage-monitor", "that lineage flows", ["monitor", "health"], watched.health_minutes(host))
        jobs.append(health | {"first_minutes": 15, "timeout": "3h"})
    for check in declared:
        if minutes := check.entry["every_minutes"]:
            job = _timer(f"lineage-check-{check.name}", check.name, ["check", check.name], minutes)
            jobs.append(
                job | {"times": check.times, "timeout": check.entry["settings"].get("timeout_seconds", 60) * 5 + 900}
            )
    return {
        "files": list({entry["path"]: entry for entry in wanted}.values()),
        "jobs": jobs,
        "triggers": [{"name": f"{job['name']}.{job['trigger']}"} for job in jobs],
        "duckdb": bool(environments(host)),
        "report": {"server": report.server(host), "logins": report.logins(host)} if served else None,
        "guards": report.guards(host) if served else [],
    }


def environments(host: Host) -> list[Environment]:
    mine = (check for check in host["lineage_checks"] if placement.has_check(host, check))
    needed = host["lineage_monitor_duckdb"] or any(check["database"].get("path") for check in mine)
    lock = COLLECTION / "roles/lineage_monitor/files/locks/duckdb.txt"
    return [{"lock_file": str(lock)}] if needed else []


def software(host: Host) -> Software:
    """What goes when the monitor is switched off. Its results and baselines stay."""
    metrics = f"{watched.metrics_dir(host)}/lineage-monitor.prom"
    gone = [str(paths.MONITOR_CONFIG), FOLDER, f"{paths.AGENT}/duckdb", f"{paths.MONITOR_STATE}/board", metrics]
    gone += [tags.PATH, str(paths.REPORT_CONFIG), f"{paths.MONITOR_STATE}/report.html"]
    return {"units": list(UNITS), "files": [{"path": path} for path in gone]}


def _timer(name: str, subject: str, arguments: list[str], minutes: int) -> Document:
    return {
        "name": name,
        "trigger": "timer",
        "description": f"Check {subject}",
        "command": [str(paths.AGENT_COMMAND), *arguments],
        "first_minutes": _PULSE_MINUTES,
        "every_minutes": minutes,
        "times": [],
        "timeout": "15min",
    }


def _problems() -> Document:
    return {
        "name": "lineage-monitor-problems",
        "trigger": "path",
        "description": "Fail while the monitor has an open critical problem",
        "command": [str(paths.AGENT_COMMAND), "monitor", "problems"],
        "watched": f"{paths.MONITOR_STATE}/board/latest.json",
    }


def _requests(host: Host) -> Document:
    producers = "lineage-spool" if openlineage.applies(host) else "root"
    return {
        "name": "lineage-monitor-requests",
        "trigger": "socket",
        "description": "Run checks for Airflow's tasks",
        "command": [str(paths.AGENT_COMMAND), "monitor", "serve"],
        "socket": "/run/lineage-monitor.sock",
        "group": "airflow" if host.name in host.stack.topology.airflow else producers,
    }


ROLE = Role(applies, settings, report.needs, environments=environments, check=check, units=UNITS)
