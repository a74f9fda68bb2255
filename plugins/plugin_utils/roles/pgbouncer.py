"""PgBouncer, on Airflow's secrets host. A cluster already depends on that host, for its broker."""

from typing import TypedDict

from ...module_utils.host import paths
from ..inventory import addresses
from ..inventory.hosts import Host, Stack
from ..model import databases
from ..model.role import Document, Needs, Port, Role
from .airflow import pooling

UNIT = "lineage-pgbouncer.service"
_SERVER_CA = f"{paths.SETTINGS}/pgbouncer/server-ca.pem"
# Below the unit's limit on open files.
_LEAST_CLIENTS, _MOST_CLIENTS = 1000, 15_000


class Settings(TypedDict):
    port: int
    remote: bool
    certificate: str
    size: int
    clients: int
    server: Document
    ca_cert: str | None


def applies(host: Host) -> bool:
    return bool(pooling.pool(host.stack)) and host.name == host.stack.topology.secrets_host


def needs(host: Host) -> Needs:
    return Needs([Port(host.stack.topology.first_scheduler["pgbouncer_port"], "pgbouncer_port", UNIT)], memory_mb=20)


def settings(host: Host) -> Settings | None:
    topology, pool = host.stack.topology, pooling.pool(host.stack)
    if not (pool and applies(host)):
        host.fault("PgBouncer runs on Airflow's secrets host, if pgbouncer_enabled is true or the workers need it.")
        return None
    db = databases.airflow(host)
    way = databases.tls(db, _SERVER_CA) if db["external"] else {"sslmode": "disable", "host": addresses.LOOPBACK}
    return {
        "port": topology.first_scheduler["pgbouncer_port"],
        "remote": topology.multi_host,
        "certificate": str(paths.HOST_CERTIFICATE),
        "size": pool.size,
        "clients": min(max(2 * pool.demand, _LEAST_CLIENTS), _MOST_CLIENTS),
        "server": {"name": db["name"], "host": db["host"], "port": db["port"], **way},
        "ca_cert": db["ca_cert"] if db["external"] else None,
    }


def users(host: Host, values: dict[str, str]) -> str:
    """PgBouncer logs in to the server too, so it needs the password itself."""
    password = values["airflow_db_password"].replace('"', '""')
    return f'"{databases.airflow(host)["user"]}" "{password}"\n'


def check(stack: Stack) -> None:
    if not stack.topology.schedulers:
        return
    first = stack.topology.first_scheduler
    for host in map(stack.host, dict.fromkeys([stack.topology.secrets_host, *stack.topology.airflow])):
        for variable in ("pgbouncer_enabled", "pgbouncer_port", "pgbouncer_pool_size"):
            if host.is_set(variable) and host[variable] != first[variable]:
                host.fault(f"{variable} differs from that of {first.name}. Set it once, for all Airflow hosts.")
    if pooling.pool(stack) and "\n" in (first["airflow_database"]["password"] or ""):
        first.fault("airflow_database.password has a line break, which PgBouncer cannot take. Write one line.")


ROLE = Role(applies, settings, needs, check=check, units=(UNIT,))
