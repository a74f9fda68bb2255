"""uninstall.yml. No host has this role in site.yml."""

from typing import TypedDict

from ...module_utils.host import paths
from ..inventory.hosts import Host
from ..model import components, databases
from ..model.producers import ATTACHED
from ..model.role import Document, Role
from . import backup
from .airflow import examples


class Settings(TypedDict):
    archived: list[str]
    jobs: dict[str, Document]
    at_stake: dict[str, list[str]]
    copies_folder: str
    environment: str
    remove: list[str]
    airflow: bool
    grouped: bool
    databases: Document | None
    marquez_data: str | None
    backup_folder: str
    turns: list[list[str]]
    engines: list[str]
    restart: bool
    drain: components.Drain


def settings(host: Host) -> Settings:
    topology, remove = host.stack.topology, host["uninstall_remove"]
    if "secrets" in remove and "databases" not in remove:
        host.stack.fault(
            "uninstall_remove has secrets without databases, which would lock the data away. Add databases."
        )
    local: Document | None = None
    if host.name == topology.database:
        block = databases.airflow(host)
        names, users = [block["name"], block["canary_name"]], [block["user"], "lineage_canary"]
        if examples.enabled(host):
            warehouse = examples.login(host, {})
            names, users = [*names, warehouse["dbname"]], [*users, warehouse["user"]]
        local = {"port": block["port"], "names": names, "users": users}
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
        "grouped": host.name in components.members(host) or any(host.is_in(one.group) for one in ATTACHED),
        "databases": local,
        "marquez_data": host.host_path("marquez_data_dir", host["marquez_data_dir"]) if marquez else None,
        "backup_folder": backup.folder(host),
        "turns": components.turns(host, ["airflow"]),
        "engines": [producer.role for producer in ATTACHED if producer.port_offset and host.is_in(producer.group)],
        "restart": host["airflow_existing_restart"],
        "drain": components.drain(host),
    }


def _at_stake(host: Host, component: str) -> list[str]:
    """An external database stays, but Airflow's is of little use without its Fernet key."""
    remove = host["uninstall_remove"]
    if components.is_external(host, component):
        return [f"{paths.SECRETS}/{component}_*"] if "secrets" in remove else []
    return components.data_files(host, component) if "databases" in remove else []


ROLE = Role()
