"""What the examples add to Airflow: a database beside its own, a connection, and a folder of DAGs."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from ...inventory.hosts import Host
from ...inventory.schema import COLLECTION
from . import database

SOURCE = COLLECTION / "examples"
CONNECTION = "shop_warehouse"
SECRET = "airflow_examples_password"
_VARIABLE = "lineage_examples_database"


def enabled(host: Host) -> bool:
    topology = host.stack.topology
    return bool(topology.schedulers and topology.first_scheduler["lineage_examples_enabled"])


def folders(host: Host) -> dict[str, str]:
    found = {"dags/lineage_examples": str(SOURCE / "dags"), "lineage_examples": str(SOURCE / "scripts")}
    return found if enabled(host) else {}


def wanted_secrets(host: Host) -> list[dict[str, Any]]:
    return (
        [{"name": SECRET, "value": host.stack.topology.first_scheduler[_VARIABLE]["password"]}] if enabled(host) else []
    )


def login(host: Host, values: dict[str, str]) -> dict[str, Any]:
    """libpq's parameters for the warehouse."""
    server, own = database.metadata(host), host.stack.topology.first_scheduler[_VARIABLE]
    address = {"host": server["host"], "port": server["port"], **server["tls"]}
    return address | {"dbname": own["name"], "user": own["user"], "password": values.get(SECRET)}


def to_create(host: Host, values: dict[str, str]) -> list[dict[str, str]]:
    if not enabled(host):
        return []
    found = login(host, values)
    return [{"name": found["dbname"], "user": found["user"], "password": found["password"]}]


def connections(host: Host, values: dict[str, str]) -> list[dict[str, Any]]:
    if not enabled(host):
        return []
    found = login(host, values)
    return [
        {
            "id": CONNECTION,
            "type": "postgres",
            "host": found["host"],
            "port": found["port"],
            "schema": found["dbname"],
            "login": found["user"],
            "password": found["password"],
            "extra": {key: value for key, value in found.items() if key.startswith("ssl")},
            "description": "The warehouse of the lineage examples",
        }
    ]


def check(lead: Host) -> None:
    server, own = database.metadata(lead), lead[_VARIABLE]
    taken = {
        "name": (server["name"], server["canary_name"], "postgres", "template0", "template1"),
        "user": (server["user"], "lineage_canary", "postgres", "public", "none"),
    }
    for key, names in taken.items():
        # A dot in the database's name would make the datasets' names ambiguous.
        advice = "Use up to 63 lower-case letters, digits and underscores, and do not start with pg_."
        lead.require(f"{_VARIABLE}.{key}", own[key], r"(?!pg_)[a-z_][a-z0-9_]{0,62}", advice)
        if own[key] in names:
            lead.fault(f"{_VARIABLE}.{key} is {own[key]}, which Airflow or PostgreSQL uses. Choose another.")
    if server["external"] and not own["password"]:
        lead.fault(
            f"airflow_database.host names an external server, so {_VARIABLE}.password is needed too. "
            f"Create the login {own['user']} and its database {own['name']} there."
        )
    if any(connection["id"] == CONNECTION for connection in lead["airflow_connections"]):
        lead.fault(f"airflow_connections has {CONNECTION}, which is the examples' connection. Give yours another id.")
    if (dags := lead["airflow_dags"]["path"]) and Path(dags, "lineage_examples").exists():
        lead.fault(f"{dags} has lineage_examples, which is where the examples go. Rename yours.")
