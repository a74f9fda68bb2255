"""How Airflow reaches its databases and its broker."""

from __future__ import annotations

from typing import Any
from urllib.parse import quote, urlencode

from ...inventory import addresses
from ...inventory.hosts import Host
from ...model import paths
from ...model.databases import database, tls


def metadata(host: Host) -> dict[str, Any]:
    topology = host.stack.topology
    block = database(topology.first_scheduler, "airflow_database")
    if block["name"] == block["canary_name"]:
        host.fault("airflow_database.canary_name is the metadata database's name. The canary needs one of its own.")
    if topology.database is None:
        return block | {"tls": tls(block, paths.TRUST)}
    server = host.stack.host(topology.database)
    if block["port"] not in (5432, server["postgresql_port"]):
        host.fault("airflow_database.port is for an external server. Set postgresql_port instead.")
    block["port"] = server["postgresql_port"]
    if topology.multi_host:
        return block | {"host": server.address, "tls": {"sslmode": "verify-full", "sslrootcert": paths.TRUST}}
    return block | {"host": addresses.LOOPBACK, "tls": {"sslmode": "disable"}}


def logins(host: Host, values: dict[str, str]) -> dict[str, dict[str, Any]]:
    """libpq's parameters for the metadata database and the canary's."""
    block = metadata(host)
    server = {"host": block["host"], "port": block["port"], **block["tls"]}
    own = server | {"dbname": block["name"], "user": block["user"], "password": values["airflow_db_password"]}
    canary = own | {"dbname": block["canary_name"]}
    if not block["external"]:
        canary |= {"user": "lineage_canary", "password": values["airflow_canary_password"]}
    return {"metadata": own, "canary": canary}


def to_create(host: Host, values: dict[str, str]) -> list[dict[str, str]]:
    found = logins(host, values).values()
    return [{"name": login["dbname"], "user": login["user"], "password": login["password"]} for login in found]


def url(scheme: str, login: dict[str, Any]) -> str:
    query = urlencode({key: value for key, value in login.items() if key.startswith("ssl")})
    credentials = f"{quote(login['user'], safe='')}:{quote(login['password'], safe='')}"
    server = f"{addresses.bracketed(login['host'])}:{login['port']}"
    return f"{scheme}://{credentials}@{server}/{login['dbname']}?{query}"


def broker_url(host: Host, password: str) -> str:
    topology = host.stack.topology
    server = host.stack.host(topology.secrets_host)
    scheme, address = ("rediss", server.address) if topology.multi_host else ("redis", addresses.LOOPBACK)
    return f"{scheme}://:{quote(password, safe='')}@{addresses.bracketed(address)}:{server['redis_port']}/0"
