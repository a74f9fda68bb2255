"""uninstall.yml. No host has this role in site.yml."""

from __future__ import annotations

from typing import Any

from ..inventory.hosts import Host
from ..model import components, secrets
from . import backup
from .airflow import database, examples, services

_ENGINE_ROLES = {"spark": "spark_lineage", "trino_coordinator": "trino_lineage"}


def applies(host: Host) -> bool:
    return False


def settings(host: Host) -> dict[str, Any]:
    topology, remove = host.stack.topology, host["uninstall_remove"]
    if "secrets" in remove and "databases" not in remove:
        host.stack.fault(
            "uninstall_remove has secrets without databases, which would lock the data away. Add databases."
        )
    databases = None
    if host.name == topology.database:
        block = database.metadata(host)
        names, users = [block["name"], block["canary_name"]], [block["user"], "lineage_canary"]
        if examples.enabled(host):
            warehouse = examples.login(host, {})
            names, users = [*names, warehouse["dbname"]], [*users, warehouse["user"]]
        databases = {"port": block["port"], "names": names, "users": users}
    marquez = host.name in topology.marquez and not components.is_external(host, "marquez")
    kept = [] if "no_archive" in host["stack_allow"] else components.kept(host)
    return {
        "archived": kept,
        "jobs": {name: backup.job(host, name) for name in kept},
        "at_stake": {name: _at_stake(host, name) for name in kept},
        "copies_folder": backup.copies_folder(host),
        "environment": host.environment,
        "remove": remove,
        "airflow": host.name in topology.airflow,
        "databases": databases,
        "marquez_data": host.host_path("marquez_data_dir", host["marquez_data_dir"]) if marquez else None,
        "backup_folder": backup.folder(host),
        "turns": components.turns(host, ["airflow"]),
        "engines": [role for group, role in _ENGINE_ROLES.items() if host.name in host.stack.group(group)],
        "restart": host["airflow_existing_restart"],
        "drain": services.drain(host),
    }


def _at_stake(host: Host, component: str) -> list[str]:
    """An external database stays, but Airflow's is of little use without its Fernet key."""
    remove = host["uninstall_remove"]
    if components.is_external(host, component):
        return [f"{secrets.FOLDER}/{component}_*"] if "secrets" in remove else []
    return (
        (secrets.airflow if component == "airflow" else secrets.marquez)(host)["data"] if "databases" in remove else []
    )
