"""Marquez's containers."""

import re
from pathlib import Path
from typing import TypedDict
from urllib.parse import urlencode

from ....module_utils.lifecycle import marquez_version
from ....module_utils.releases import bundle_layout as layout
from ...inventory import addresses
from ...inventory.hosts import Host, Stack
from ...model import databases, secrets
from ...model.role import Document, Needs, Port, Role
from .size import own_heap, own_settings
from .size import size as size

_UNITS = {"server": "marquez.service", "web": "marquez-web.service", "db": "marquez-db.service"}
_SERVICE_ACCOUNTS = ("lineage-relay", "lineage-gateway")
_AMD64_ONLY = re.compile(r"((index\.|registry-1\.)?docker\.io/)?marquezproject/marquez(-web)?([:@].*)?")


class Firewall(TypedDict):
    ports: list[int]
    accounts: list[str]
    users: list[str]
    denied: list[str]
    denied_units: list[str]


class Settings(TypedDict):
    images: dict[str, str]
    archive: str | None
    database: Document
    units: list[str]
    data_dir: str
    port: int
    admin_port: int
    web: bool
    web_port: int
    pool_size: int
    log_level: str
    secrets: secrets.Store


def applies(host: Host) -> bool:
    return host.is_in("marquez")


def needs(host: Host) -> Needs:
    return Needs(_ports(host), memory_mb=900, disk_mb={host["marquez_data_dir"]: 4000})


def _ports(host: Host) -> list[Port]:
    ports = [Port(host[variable], variable, "marquez.service") for variable in ("marquez_port", "marquez_admin_port")]
    if host["marquez_web_enabled"]:
        ports.append(Port(host["marquez_web_port"], "marquez_web_port", "marquez-web.service"))
    return ports


def platform_problems(host: Host, machine: str) -> list[str]:
    """An archive may hold one's own build under any name, so its images are checked when they are loaded."""
    if machine == "x86_64" or not applies(host) or _archive(host):
        return []
    images = {"marquez_image": host["marquez_image"]}
    if host["marquez_web_enabled"]:
        images["marquez_web_image"] = _web_image(host)
    return [
        f"{variable} is {image}, which is published for x86_64 only, and this host is {machine}. "
        f"Put Marquez on an x86_64 host, or name an image that was built for {machine}."
        for variable, image in images.items()
        if _AMD64_ONLY.fullmatch(image)
    ]


def firewall(host: Host) -> Firewall:
    """Who may open a connection to Marquez on its host."""
    existing = host.is_in("airflow_existing")
    runs_dags = existing or host.name in host.stack.topology.airflow
    denied = ["airflow", *(host["airflow_run_as_users"] if runs_dags else [])]
    for name in host["marquez_local_users"]:
        host.require("marquez_local_users", name, r"[^\s:/]+", "Write the name of an account.")
        if name in denied:
            host.fault(f"marquez_local_users names {name}, who runs DAGs. Any DAG could delete all lineage. Remove it.")
    return {
        "ports": [port.number for port in _ports(host)],
        "accounts": list(_SERVICE_ACCOUNTS),
        "users": host["marquez_local_users"],
        "denied": denied,
        "denied_units": host["airflow_existing_units"] if existing else [],
    }


def settings(host: Host) -> Settings:
    for part in (firewall, own_heap, own_settings):  # reading them reports their faults
        part(host)
    db = databases.marquez(host)
    images = {"server": _image(host, "marquez_image")}
    if host["marquez_web_enabled"]:
        images["web"] = _web_image(host)
    server, query, trust = "marquez-db:5432", "", None
    if db["external"]:
        secured = databases.tls(db, databases.MARQUEZ_CA)
        server, query = f"{addresses.bracketed(db['host'])}:{db['port']}", f"?{urlencode(secured, safe='/')}"
        trust = secured.get("sslrootcert")
        if addresses.is_loopback(db["host"]):
            host.fault(f"marquez_database.host is {db['host']}, which is the container itself. Write another address.")
        elif ":" in db["host"]:
            host.fault(f"marquez_database.host is {db['host']}, and Marquez's container has only IPv4. Use that.")
    else:
        images["db"] = _image(host, "marquez_db_image")
    archive = _archive(host)
    if archive and not Path(archive).is_file():
        host.fault(f"marquez_image_archive names {archive}, which is missing. Make it with docker save.")
    return {
        "images": images,
        "archive": archive,
        "database": {**db, "url": f"jdbc:postgresql://{server}/{db['name']}{query}", "trust": trust},
        "units": ["marquez-firewall.service", "marquez-network.service", *(_UNITS[part] for part in images)],
        "data_dir": host.host_path("marquez_data_dir", host["marquez_data_dir"]),
        "port": host["marquez_port"],
        "admin_port": host["marquez_admin_port"],
        "web": host["marquez_web_enabled"],
        "web_port": host["marquez_web_port"],
        "pool_size": host.positive("marquez_pool_size"),
        "log_level": host["marquez_log_level"],
        "secrets": secrets.marquez(host),
    }


def _archive(host: Host) -> str | None:
    bundled = Path(host["stack_bundle"] or "", layout.IMAGES)
    return host["marquez_image_archive"] or (str(bundled) if host["stack_bundle"] and bundled.is_file() else None)


def _web_image(host: Host) -> str:
    """Unless it is named, the UI goes to the fork and back with the server."""
    web, server = _image(host, "marquez_web_image"), marquez_version.published(host["marquez_image"])
    installed = marquez_version.published(web)
    if host.is_set("marquez_web_image") or not (server and installed) or server.publisher == installed.publisher:
        return web
    return f"{server.registry}{server.publisher}/marquez-web:{server.tag or 'latest'}"


def _image(host: Host, variable: str) -> str:
    return host.require(variable, host[variable], r"[a-z0-9][A-Za-z0-9_./:@-]*", "Write an image as name:tag.")


def check(stack: Stack) -> None:
    hosts = [stack.host(name) for name in stack.topology.marquez]
    if len(hosts) > 1 and not all(
        host["marquez_database"]["host"] and host["marquez_database"] == hosts[0]["marquez_database"] for host in hosts
    ):
        stack.fault(
            f"The group marquez has {len(hosts)} hosts, which would each hold a part of the lineage. "
            "Keep one, or give all the same marquez_database with a host."
        )


ROLE = Role(applies, settings, needs, check=check, units=("marquez.service", "marquez-*"))
