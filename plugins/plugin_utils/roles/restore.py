"""restore.yml. No host has this role in site.yml."""

from pathlib import Path
from typing import TypedDict

from ..inventory.hosts import Host
from ..model import components, network
from ..model.components import Drain
from ..model.role import Document, Role
from . import backup
from .airflow import release


class Settings(TypedDict):
    components: list[str]
    jobs: dict[str, Document]
    wanted: dict[str, Document]
    local: list[str]
    packages: list[str]
    network: dict[str, str]
    turns: list[list[str]]
    drain: Drain


def settings(host: Host, in_play: list[str]) -> Settings:
    chosen = [component for component in components.NAMES if host[f"restore_{component}"]]
    if not chosen:
        host.stack.fault("No backup is named. Add -e restore_airflow=ARCHIVE, -e restore_marquez=ARCHIVE, or both.")
    for component in chosen:
        if first := components.secrets_host(host, component):
            components.require_all(host, [first, *components.hosts(host, component)], in_play, "A restore")
        else:
            host.stack.fault(f"restore_{component} is set, but the inventory has no host for {component}.")
    kept = [component for component in components.kept(host) if component in chosen]
    wanted = {component: _wanted(host, component) for component in kept}
    return {
        "components": kept,
        "jobs": {component: backup.job(host, component) for component in kept},
        "wanted": wanted,
        "local": [component for component in kept if not components.is_external(host, component)],
        "packages": backup.packages(host, kept) + (["age"] if host["restore_identity_file"] else []),
        "network": network.environment(host),
        "turns": components.turns(host, chosen),
        "drain": components.drain(host),
    }


def marquez(host: Host) -> dict[str, int]:
    return {"port": host["marquez_port"], "admin_port": host["marquez_admin_port"]}


def _wanted(host: Host, component: str) -> Document:
    variable, identity = f"restore_{component}", host["restore_identity_file"]
    source, _, file = host[variable].partition(":")
    copy = _copy(host, variable, file) if source == "peer" else None
    if copy:
        path = host[variable]
    elif host["restore_on_host"]:
        path = host.host_path(variable, host[variable])
    else:
        path = str(host.folder / Path(host[variable]).expanduser())
        if not Path(path).is_file():
            host.fault(
                f"{variable} names {path}, which is no file on the controller. A relative path starts at the "
                "inventory. For an archive on the host, add -e restore_on_host=true."
            )
    return {
        "path": path,
        "name": path,
        "holder": copy,
        "on_host": host["restore_on_host"] and not copy,
        "identity": host.read("restore_identity_file", identity) if identity else None,
        "version": release.version(host) if component == "airflow" else host["marquez_image"],
        "data": components.data_files(host, component),
        "confirm": host["restore_confirm"],
        "pause": host["restore_pause_dags"],
        "resend": host["restore_resend_events"],
        **{word: word in host["stack_allow"] for word in ("other_installation", "no_archive")},
    }


def _copy(host: Host, variable: str, file: str) -> Document:
    if not (name := backup.peer(host)):
        host.fault(f"{variable} asks for the peer's copy, but {host.name} has no peer. Set backup_peer to its holder.")
    if not host["restore_identity_file"]:
        host.fault(f"{variable} asks for the peer's copy, which is encrypted. Set restore_identity_file to its key.")
    return {
        "host": name,
        "folder": backup.copies_of(host.stack.host(name or host.name), host.name),
        "name": file or None,
    }


ROLE = Role()
