"""Airflow's PostgreSQL."""

from collections.abc import Sequence
from typing import TypedDict

from ...module_utils.host import paths, platform
from ..inventory import schema
from ..inventory.hosts import Host
from ..model.databases import NewDatabase, max_connections, server_settings
from ..model.role import Document, Needs, Port, Role

_MANAGED = {"port": "postgresql_port", "listen_addresses": "the inventory's groups"}
_DATABASE: schema.Spec = {
    "type": "dict",
    "required": True,
    "options": {
        "name": {"type": "str", "required": True},
        "user": {"type": "str", "required": True},
        "password": {"type": "str", "required": True, "no_log": True},
    },
}


class Settings(TypedDict):
    port: int
    remote: bool
    config: Document
    databases: list[NewDatabase]


def applies(host: Host) -> bool:
    return host.name == host.stack.topology.database


def needs(host: Host) -> Needs:
    port = Port(host["postgresql_port"], "postgresql_port", platform.POSTGRESQL_UNITS)
    return Needs([port], memory_mb=300, disk_mb={"/var/lib/postgresql": 1000})


def expectations(host: Host) -> Document:
    scheduler = host.stack.topology.first_scheduler
    return {"name": scheduler["airflow_database"]["name"], "adopt": scheduler["airflow_adopt"]}


def settings(host: Host, managed: Sequence[NewDatabase] = ()) -> Settings:
    remote = applies(host) and host.stack.topology.multi_host
    config: Document = {
        "port": host["postgresql_port"],
        "listen_addresses": "*" if remote else "localhost",
        "max_connections": max_connections(host),
    }
    if remote:
        config |= {"ssl": "on", **dict.fromkeys(("ssl_cert_file", "ssl_key_file"), str(paths.HOST_CERTIFICATE))}
    config |= server_settings(host, "postgresql_config", _MANAGED)
    return {
        "port": host["postgresql_port"],
        "remote": remote,
        "config": config,
        "databases": _databases(host, list(managed)),
    }


def _databases(host: Host, needed: list[NewDatabase]) -> list[NewDatabase]:
    """Those that site.yml needs for Airflow, and the inventory's own."""
    found = []
    given = host["postgresql_databases"] or []
    for index, entry in enumerate(given if isinstance(given, list) else [given]):
        where = f"postgresql_databases[{index}]"
        # Other PostgreSQL roles have a variable of this name, with other keys.
        if applies(host) and not (isinstance(entry, dict) and entry.keys() == _DATABASE["options"].keys()):
            host.stack.warn(f"{where} does not have just name, user and password, so it is left to another role.")
            continue
        database = host.convert(where, entry, _DATABASE)
        if database and applies(host):
            _check_apart(host, where, database, needed)
        found.append(database)
    return needed + found


def _check_apart(host: Host, where: str, database: NewDatabase, needed: list[NewDatabase]) -> None:
    """A second password for one login would lock Airflow out."""
    taken = (host.stack.topology.first_scheduler["airflow_database"], *needed)
    for key in ("name", "user"):
        if any(database[key] == other[key] for other in taken):
            host.fault(f"{where}.{key} is {schema.shown(database[key])}, which Airflow uses. Choose another.")


ROLE = Role(applies, settings, needs)
