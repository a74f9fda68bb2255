"""Airflow and Marquez as backups, restores and upgrades see them: a database, its secrets host, and the units on it."""

from __future__ import annotations

from typing import Any

from ...module_utils.host.task import SYSTEM_TRUST
from ..inventory.hosts import Host
from ..roles.airflow import database as airflow_database
from .databases import database, tls

NAMES = ("airflow", "marquez")
# Units stop in these turns, on all hosts at once. Running tasks report to the webserver until they end.
_TURNS = {
    "airflow": [
        [f"airflow-{name}.service" for name in ("scheduler", "dag-processor", "worker", "triggerer")],
        ["airflow-webserver.service"],
    ],
    "marquez": [["marquez.service", "marquez-web.service"]],
}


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


def members(host: Host) -> list[str]:
    """Every host of Airflow or Marquez, those of the secrets first."""
    first = [name for component in NAMES if (name := secrets_host(host, component))]
    return list(dict.fromkeys([*first, *hosts(host, "airflow"), *hosts(host, "marquez")]))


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


def is_external(host: Host, component: str) -> bool:
    owner = host.stack.topology.first_scheduler if component == "airflow" else host
    return bool(owner[f"{component}_database"]["host"])


def connection(host: Host, component: str) -> dict[str, Any]:
    """How psql and pg_dump reach the database from its secrets host, ``host``. A local one needs no password."""
    block = airflow_database.metadata(host) if component == "airflow" else database(host, "marquez_database")
    found = {"name": block["name"], "owner": block["user"]}
    if block["external"]:
        owner = host.stack.topology.first_scheduler if component == "airflow" else host
        # Without PGHOST, Debian's wrapper picks the programs of a local server's version, however old.
        environment = {"PGHOST": block["host"], "PGPASSWORD": owner[f"{component}_database"]["password"]}
        # The agent writes ca_cert to a file of its own, which takes the place of the system's CAs.
        environment |= {f"PG{name.upper()}": value for name, value in tls(block, SYSTEM_TRUST).items()}
        return found | {
            "login": [f"--host={block['host']}", f"--port={block['port']}", f"--username={block['user']}"],
            "environment": environment,
            "ca_cert": block["ca_cert"],
        }
    if component == "airflow":
        return found | {"through": ["runuser", "-u", "postgres", "--"], "login": [f"--port={block['port']}"]}
    through = ["docker", "exec", "--interactive", "marquez-db"]
    return found | {"through": through, "login": [f"--username={block['user']}"]}
