"""Airflow and Marquez as backups, restores and upgrades see them: a database, its secrets host, and the units on it."""

from typing import TypedDict

from ...module_utils.host import platform
from ..inventory.hosts import Host
from . import databases, secrets
from .role import Document

NAMES = ("airflow", "marquez")
VERSION_VARIABLES = {"airflow": "airflow_version", "marquez": "marquez_image"}
# Units stop in these turns, on all hosts at once. Running tasks report to the webserver until they end.
_TURNS = {
    "airflow": [
        [f"airflow-{name}.service" for name in ("scheduler", "dag-processor", "worker", "triggerer", "lineage-runs")],
        ["airflow-webserver.service"],
    ],
    "marquez": [["marquez.service", "marquez-web.service"]],
}


class Drain(TypedDict):
    """The options of the modules that may stop a unit which runs tasks."""

    drain_timeout: int
    kill_tasks: bool


def drain(host: Host) -> Drain:
    return {"drain_timeout": host.positive("airflow_drain_timeout"), "kill_tasks": "kill_tasks" in host["stack_allow"]}


def hosts(host: Host, component: str) -> list[str]:
    """The hosts whose processes use the database."""
    topology = host.stack.topology
    return list(topology.airflow if component == "airflow" else topology.marquez)


def secrets_host(host: Host, component: str) -> str | None:
    """The host of the secrets, which also has the database unless that is external."""
    if not hosts(host, component):
        return None
    return host.stack.topology.secrets_host if component == "airflow" else host.stack.topology.marquez[0]


def kept(host: Host) -> list[str]:
    return [component for component in NAMES if secrets_host(host, component) == host.name]


def secrets_hosts(host: Host) -> list[str]:
    return list(dict.fromkeys(name for component in NAMES if (name := secrets_host(host, component))))


def members(host: Host) -> list[str]:
    return list(dict.fromkeys([*secrets_hosts(host), *hosts(host, "airflow"), *hosts(host, "marquez")]))


def turns(host: Host, components: list[str]) -> list[list[str]]:
    """Every host gets two turns, so that the turns of all hosts stay in step."""
    mine = [_TURNS[component] for component in components if host.name in hosts(host, component)]
    return [[unit for each in mine for turn in each[index : index + 1] for unit in turn] for index in (0, 1)]


def require_all(host: Host, names: list[str], in_play: list[str], operation: str) -> None:
    if missing := [name for name in dict.fromkeys(names) if name not in in_play]:
        host.stack.fault(
            f"{operation} needs {', '.join(missing)} too, or a process would go on using the database as it changes. "
            "Run the play without --limit, when every host answers."
        )


def owner(host: Host, component: str) -> Host:
    """The host whose variables describe the component, seen from its secrets host."""
    return host.stack.topology.first_scheduler if component == "airflow" else host


def is_external(host: Host, component: str) -> bool:
    return bool(owner(host, component)[f"{component}_database"]["host"])


def password(host: Host, component: str) -> str:
    """Of an external database."""
    return str(owner(host, component)[f"{component}_database"]["password"] or "")


def database(host: Host, component: str) -> databases.Database:
    return databases.airflow(host) if component == "airflow" else databases.marquez(host)


def data_files(host: Host, component: str) -> list[str]:
    return (secrets.airflow(host) if component == "airflow" else secrets.marquez(host))["data"]


def connection(host: Host, component: str) -> Document:
    """How psql and pg_dump reach the database from its secrets host. A local one needs no password."""
    db = database(host, component)
    found: Document = {"name": db["name"], "owner": db["user"]}
    if db["external"]:
        return found | {
            "login": [f"--host={db['host']}", f"--port={db['port']}", f"--username={db['user']}"],
            # Without PGHOST, Debian's wrapper picks the programs of a local server's version, however old.
            "environment": {"PGHOST": db["host"]}
            | databases.environment(db, password(host, component), platform.TRUST_STORE),
            # The agent writes it to a file of its own, which takes the place of the system's CAs.
            "ca_cert": db["ca_cert"],
        }
    if component == "airflow":
        return found | {"through": ["runuser", "-u", "postgres", "--"], "login": [f"--port={db['port']}"]}
    return found | {"through": list(databases.IN_MARQUEZ_DB), "login": [f"--username={db['user']}"]}
