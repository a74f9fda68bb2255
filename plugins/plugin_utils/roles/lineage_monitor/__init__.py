"""The monitor: its timers, its socket, and the table checks."""

from __future__ import annotations

import json
from typing import Any

from ...inventory.hosts import Host, Stack
from ...inventory.schema import COLLECTION
from ...model import secrets
from .. import openlineage
from . import agent, alerts, checks, flow, placement, watched

UNITS = ("lineage-monitor*", "lineage-check-*")
_CONFIG = "/etc/lineage-stack/monitor.json"
_AGENT = "/usr/local/bin/lineage-agent"
_PULSE_MINUTES = 5


def applies(host: Host) -> bool:
    return placement.has_monitor(host)


def check(stack: Stack) -> None:
    checks.check_stack(stack)
    alerts.check_stack(stack)


def channel_notice(host: Host) -> str | None:
    """One sentence if the host has the monitor, and its alerts reach no person."""
    return alerts.channel_notice(host) if applies(host) else None


def settings(host: Host) -> dict[str, Any]:
    declared, duty = checks.on(host), flow.duty(host)
    config = watched.config(host, declared)
    files = [*alerts.files(host), *(file for check in declared for file in check.files)]
    files.append({"path": _CONFIG, "content": json.dumps(config, indent=2) + "\n"})
    jobs = [_requests(host), _timer("lineage-monitor-pulse", "what cannot wait", ["monitor", "pulse"], _PULSE_MINUTES)]
    jobs.append(_problems())
    if duty.timer:
        health = _timer("lineage-monitor", "that lineage flows", ["monitor", "health"], config["health_minutes"])
        jobs.append(health | {"first_minutes": 15, "timeout": "3h"})
    for check in declared:
        if minutes := check.entry["every_minutes"]:
            job = _timer(f"lineage-check-{check.name}", check.name, ["check", check.name], minutes)
            jobs.append(
                job | {"times": check.times, "timeout": check.entry["settings"].get("timeout_seconds", 60) * 5 + 900}
            )
    return {
        "files": list({file["path"]: file for file in files}.values()),
        "jobs": jobs,
        "triggers": [{"name": f"{job['name']}.{job['trigger']}"} for job in jobs],
        "duckdb": bool(environments(host)),
        "gateway_secrets": _gateway_secrets(host) if duty.marquez and duty.marquez["through_gateway"] else None,
    }


def marquez_files(host: Host, gateway: dict[str, Any]) -> list[dict[str, Any]]:
    return flow.files(host, gateway)


def environments(host: Host) -> list[dict[str, Any]]:
    mine = (check for check in host["lineage_checks"] if placement.has_check(host, check))
    needed = host["lineage_monitor_duckdb"] or any(check["database"].get("path") for check in mine)
    lock = COLLECTION / "roles/lineage_monitor/files/locks/duckdb.txt"
    return [{"lock_file": str(lock), "packages": []}] if needed else []


def software(host: Host) -> dict[str, Any]:
    """What goes when the monitor is switched off. Its results and baselines stay."""
    metrics = f"{watched.metrics_dir(host)}/lineage-monitor.prom"
    paths = [_CONFIG, agent.FOLDER, "/opt/lineage-agent/duckdb", f"{agent.STATE}/board", metrics]
    return {"units": list(UNITS), "files": [{"path": path} for path in paths]}


def _timer(name: str, subject: str, arguments: list[str], minutes: int) -> dict[str, Any]:
    return {
        "name": name,
        "trigger": "timer",
        "description": f"Check {subject}",
        "command": [_AGENT, *arguments],
        "first_minutes": _PULSE_MINUTES,
        "every_minutes": minutes,
        "times": [],
        "timeout": "15min",
    }


def _problems() -> dict[str, Any]:
    return {
        "name": "lineage-monitor-problems",
        "trigger": "path",
        "description": "Fail while the monitor has an open critical problem",
        "command": [_AGENT, "monitor", "problems"],
        "watched": f"{agent.STATE}/board/latest.json",
    }


def _requests(host: Host) -> dict[str, Any]:
    producers = "lineage-spool" if openlineage.applies(host) else "root"
    return {
        "name": "lineage-monitor-requests",
        "trigger": "socket",
        "description": "Run checks for Airflow's tasks",
        "command": [_AGENT, "monitor", "serve"],
        "group": "airflow" if host.name in host.stack.topology.airflow else producers,
    }


def _gateway_secrets(host: Host) -> dict[str, Any]:
    found = secrets.marquez(host)
    return found | {"wanted": [item for item in found["wanted"] if item["name"] == "gateway_verify_password"]}
