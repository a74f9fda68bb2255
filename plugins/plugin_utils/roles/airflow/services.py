"""Airflow's systemd units on one host."""

import posixpath
from typing import NotRequired, TypedDict

from ....module_utils.host import paths
from ...inventory import addresses
from ...inventory.hosts import Host, slug
from ...inventory.schema import as_typed, nearest
from ...model import lineage, relays
from ...model.role import File, Port
from . import code, config, pooling, release

NAMES = ("webserver", "scheduler", "dag-processor", "triggerer", "worker")
RECONCILER = "lineage-runs"
_PYTHON = (f"{paths.AIRFLOW_RELEASE}/bin/python", "-P", "-m")


class Unit(TypedDict):
    service: str
    name: str
    command: list[str]
    environment: list[str]
    runs_tasks: bool
    stop_timeout: str | int
    sudo: bool
    writable: list[str]
    protect_home: str
    overrides: list[str]
    url: str | None
    watch: NotRequired[list[str]]  # with the digest of its options, the causes of a restart
    digest: NotRequired[str]


def names(host: Host) -> list[str]:
    topology = host.stack.topology
    found = ["webserver"] if host.name in topology.webservers else []
    if host.name in topology.schedulers:
        # Airflow 2's scheduler parses the DAGs itself.
        found += ["scheduler", "dag-processor", "triggerer"] if release.major(host) == 3 else ["scheduler", "triggerer"]
    return found + (["worker"] if host.name in topology.workers else [])


def _runs_tasks(host: Host, name: str) -> bool:
    return name == ("worker" if host.stack.topology.celery else "scheduler")


def _port(host: Host, section: str, option: str, default: int, unit: str) -> Port:
    where = f"airflow_config.{section}.{option}"
    number = host.convert(where, config.user_options(host).get((section, option)), {"type": "int", "default": default})
    return Port(number, where, f"airflow-{unit}.service", _may_bind_low_ports(host, unit))


def _may_bind_low_ports(host: Host, name: str) -> bool:
    """The capability must be given to the unit, and be inside the bounds that the sandbox empties."""
    overrides = _overrides(host)
    held = {"AmbientCapabilities": False, "CapabilityBoundingSet": _uses_sudo(host, name)}
    for line in [*overrides.get("all", []), *overrides.get(name, [])]:
        key, _, value = line.partition("=")
        named = "CAP_NET_BIND_SERVICE" in value.upper().replace("~", " ").split()
        if key in held:
            # To systemd, an empty value takes all away, and ~ names what is not held.
            held[key] = not named if value.startswith("~") else bool(value) and (named or held[key])
    return all(held.values())


def _uses_sudo(host: Host, name: str) -> bool:
    return _runs_tasks(host, name) and bool(run_as_users(host))


def _health_port(host: Host) -> Port:
    return _port(host, "scheduler", "scheduler_health_check_server_port", config.SCHEDULER_HEALTH_PORT, "scheduler")


def serves_logs(host: Host) -> bool:
    return len(host.stack.topology.airflow) > 1


def ports(host: Host) -> list[Port]:
    found = []
    for name in names(host):
        if name == "webserver":
            low = _may_bind_low_ports(host, name)
            found.append(Port(host["airflow_port"], "airflow_port", "airflow-webserver.service", low))
        if name == "scheduler":
            found.append(_health_port(host))
        if serves_logs(host) and _runs_tasks(host, name):
            found.append(_port(host, "logging", "worker_log_server_port", 8793, name))
        if serves_logs(host) and name == "triggerer":
            found.append(_port(host, "logging", "trigger_log_server_port", 8794, name))
    return found


def writable_paths(host: Host) -> list[str]:
    found = [host.host_path("airflow_writable_paths", path) for path in host["airflow_writable_paths"]]
    if file := lineage.of_airflow(host)["file"]:
        found.append(posixpath.dirname(file))
    ours = (f"{paths.AIRFLOW_HOME}/", f"{paths.AIRFLOW_LOGS}/")
    found += [path for path in config.log_folders(host) if not f"{path}/".startswith(ours) and path not in found]
    for path in found:
        if f"{path}/".startswith(("/tmp/", "/var/tmp/")):
            host.fault(f"{path} cannot be shared: each Airflow unit has a /tmp of its own. Use a folder under /srv.")
    return found


def run_notes(host: Host) -> File:
    """Tasks write there as any account of Airflow's group, and the monitor reads the reconciler's status."""
    if not lineage.of_airflow(host)["enabled"]:
        return {"path": str(paths.RUN_NOTES), "state": "absent"}
    return {"path": str(paths.RUN_NOTES), "state": "directory", "owner": "airflow", "group": "airflow", "mode": "2775"}


def run_as_users(host: Host) -> list[str]:
    advice = "Write the name of an account other than root."
    users = host["airflow_run_as_users"]
    return [host.require("airflow_run_as_users", user, r"(?!root$)[a-z_][a-z0-9_-]*", advice) for user in users]


def restart_turn(host: Host) -> str:
    """Hosts with the same turn restart together."""
    if names(host) != ["worker"]:
        return host.name
    batch = host.stack.topology.first_scheduler.positive("airflow_restart_batch")
    return f"workers, batch {host.stack.topology.workers.index(host.name) // batch + 1}"


def units(host: Host) -> list[Unit]:
    overrides = _overrides(host)
    writable = [str(paths.AIRFLOW_HOME), str(paths.AIRFLOW_LOGS), *writable_paths(host)]
    if relays.on(host):
        writable.append(str(paths.SPOOLS))
    reconciles = lineage.of_airflow(host)["enabled"]
    if reconciles:
        # With "-", a unit that a rollback puts back starts without the folder too.
        writable.append(f"-{paths.RUN_NOTES}")
    found: list[Unit] = []
    for name in [*names(host), *([RECONCILER] if reconciles else [])]:
        tasks = _runs_tasks(host, name)
        found.append(
            {
                "service": name,
                "name": f"airflow-{name}.service",
                "command": _command(host, name),
                # Migrations and the agent's programs keep a lock or a setting for a session, so they connect directly.
                "environment": [pooling.ENVIRONMENT] if name != RECONCILER and pooling.pool(host.stack) else [],
                "runs_tasks": tasks,
                "stop_timeout": "infinity" if tasks else 45,
                "sudo": _uses_sudo(host, name),
                "writable": writable,
                "protect_home": "read-only" if any(f"{path}/".startswith("/home/") for path in writable) else "yes",
                "overrides": [*overrides.get("all", []), *overrides.get(name, [])],
                "url": health_url(host, name),
            }
        )
    return found


def _command(host: Host, name: str) -> list[str]:
    if name == RECONCILER:
        return [*_PYTHON, "lineage_agent.reconciling.service"]
    return [*_PYTHON, "lineage_agent.airflow_admin.launch", *_arguments(host, name)]


def _arguments(host: Host, name: str) -> list[str]:
    if name == "webserver":
        return ["api-server", "--proxy-headers"] if release.major(host) == 3 else ["webserver", "--pid", "/tmp/pid"]
    if name == "dag-processor":
        return [name]
    # The log servers listen on every interface, and one host reads its logs from disk.
    logs = [] if serves_logs(host) else ["--skip-serve-logs"]
    if name != "worker":
        return [name, *logs]
    advice = "Use letters, digits, dots, hyphens and underscores."
    queues = [
        host.require("airflow_worker_queues", queue, r"\w[\w.-]*", advice) for queue in host["airflow_worker_queues"]
    ]
    queues.append(code.canary_queue(host.name))
    identity = ["--celery-hostname", f"celery@{slug(host.name)}", "--pid", "/tmp/pid"]
    return ["celery", "worker", "--queues", ",".join(queues), *identity, *logs]


def health_url(host: Host, name: str) -> str | None:
    if name == "webserver":
        return config.local_url(host) + ("/api/v2/monitor/health" if release.major(host) == 3 else "/health")
    if name == "scheduler":
        return addresses.loopback_url(_health_port(host).number) + "/health"
    return None


def _overrides(host: Host) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for name, block in host["airflow_unit_overrides"].items():
        where = f"airflow_unit_overrides.{name}"
        if name not in ("all", *NAMES, RECONCILER):
            meant = nearest(str(name), NAMES)
            host.fault(
                f"{where} names no unit. " + (f"Did you mean {meant}?" if meant else f"Write all, {', '.join(NAMES)}.")
            )
        for key, values in host.convert(where, block, {"type": "dict", "default": {}}).items():
            host.require(f"A key of {where}", str(key), r"[A-Z][A-Za-z0-9]*", "Write a [Service] setting: MemoryMax.")
            for value in values if isinstance(values, list) else [values]:
                if isinstance(value, bool):
                    line = str(value).lower()
                else:
                    scalar = isinstance(value, str | int | float)
                    line = as_typed(host, f"{where}.{key}", value) if scalar else config.text(value)
                if isinstance(value, dict) or "\n" in line or "\r" in line or line.endswith("\\"):
                    host.fault(f"{where}.{key} is not one line. Write one value, or a list for a repeated setting.")
                found.setdefault(name, []).append(f"{key}={line}")
    return found
