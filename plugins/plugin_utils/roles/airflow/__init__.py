"""Airflow on one host. The parts are in the package ``airflow`` beside ``roles``."""

from __future__ import annotations

from typing import Any

from ...inventory.hosts import Host, Stack
from ...model import secrets
from ...registry import Needs
from . import code, config, content, database, examples, login, release, services
from .processes import runtime
from .provider import lineage

__all__ = ["lineage", "runtime"]

UNITS = ("airflow.target", "airflow-*")
_SAME_EVERYWHERE = (
    "airflow_version",
    "airflow_executor",
    "airflow_database",
    "airflow_fernet_key",
    "airflow_admin",
    "airflow_dags",
    "airflow_users",
    "airflow_connections",
    "airflow_variables",
    "airflow_pools",
    "lineage_examples_enabled",
    "lineage_examples_database",
    "lineage_examples_run",
    "lineage_examples_scheduled",
)


def applies(host: Host) -> bool:
    return host.name in host.stack.topology.airflow


def needs(host: Host) -> Needs:
    memory = 400 * len(services.names(host))
    return Needs(services.ports(host), memory_mb=memory, disk_mb={"/opt/airflow/current": 2500})


def expectations(host: Host) -> dict[str, Any]:
    """What the check of the host needs to know."""
    return {"version": release.version(host), "adopt": host.stack.topology.first_scheduler["airflow_adopt"]}


def keys(host: Host) -> dict[str, Any]:
    """Where the secrets are. The database's host asks for this too, though it may run no Airflow."""
    found = secrets.airflow(host)
    return found | {"wanted": found["wanted"] + examples.wanted_secrets(host)}


def databases(host: Host, values: dict[str, str]) -> list[dict[str, str]]:
    return database.to_create(host, values) + examples.to_create(host, values)


def settings(host: Host) -> dict[str, Any]:
    topology = host.stack.topology
    # Deriving these reports their faults before any host is reached.
    config.options(host)
    config.user_environment(host)
    database.metadata(host)
    login.flask_settings(host)
    services.units(host)
    keys(host)
    if host.name == topology.first_scheduler.name:
        content.declared(host, {})
    return {
        "release": release.settings(host),
        "code": code.settings(host),
        "first_scheduler": topology.first_scheduler.name,
        "hosts": list(topology.airflow),
        "schedulers": topology.schedulers,
        "api_host": config.api_host(host),
        "lineage": lineage(host)["enabled"],
        "writable_paths": [{"path": path} for path in services.writable_paths(host)],
        "run_as_users": services.run_as_users(host),
        "drain": services.drain(host),
        "restart_turn": services.restart_turn(host),
    }


def check(stack: Stack) -> None:
    if not stack.topology.schedulers:
        return
    lead = stack.topology.first_scheduler
    hosts = [stack.host(name) for name in stack.topology.airflow]
    for host in hosts:
        for variable in _SAME_EVERYWHERE:
            if host[variable] != lead[variable]:
                host.fault(f"{variable} differs from that of {lead.name}. Set it once, for all Airflow hosts.")
    emitting = [(host, block) for host in hosts if (block := lineage(host))["enabled"]]
    for host, block in emitting[1:]:
        if _destination(block) != _destination(emitting[0][1]):
            host.fault(
                f"airflow_lineage has another namespace or connection than on {emitting[0][0].name}, which would "
                "split one DAG run's lineage. A host's own airflow_lineage replaces its group's: repeat them there."
            )


def _destination(block: dict[str, Any]) -> tuple[str, list[str]]:
    return block["namespace"], [connection["name"] for connection in block["connections"]]
