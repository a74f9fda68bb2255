"""The database that takes a host's results: Airflow's, else Marquez's. The stack backs up both."""

from __future__ import annotations

from typing import Any

from ...inventory import addresses
from ...inventory.hosts import Host
from ...model import paths, secrets
from ...model.databases import MARQUEZ_CA, database, tls
from ..airflow import database as airflow_database
from . import checks, placement

AIRFLOW_ACCESS = {"url_file": f"{paths.SECRETS}/sql_alchemy_conn"}


def component(host: Host) -> str | None:
    topology = host.stack.topology
    if host.name in topology.airflow or host.name == topology.database:
        return "airflow"
    return "marquez" if host.name in topology.marquez else None


def settings(host: Host) -> dict[str, Any] | None:
    if not (name := component(host)):
        return None
    first = next((other for other in placement.monitored(host.stack) if component(other) == name), host)
    others = (other.name for other in placement.monitored(host.stack) if other is not host)
    return {
        "access": _airflow(host) if name == "airflow" else _marquez(host),
        "others": list(others) if first is host else None,
    }


def _airflow(host: Host) -> dict[str, Any]:
    if host.name in host.stack.topology.airflow:
        return AIRFLOW_ACCESS
    block = airflow_database.metadata(host) | {"host": addresses.LOOPBACK}
    return {"url": checks.url(block, {"sslmode": "prefer"}), "password_file": f"{secrets.FOLDER}/airflow_db_password"}


def _marquez(host: Host) -> dict[str, Any]:
    block = database(host, "marquez_database")
    if not block["external"]:
        psql = ["docker", "exec", "--interactive", "marquez-db", "psql"]
        return {
            "psql": [*psql, f"--username={block['user']}", f"--dbname={block['name']}"],
            "unit": "marquez-db.service",
        }
    return {"url": checks.url(block | {"password": host["marquez_database"]["password"]}, tls(block, MARQUEZ_CA))}
