"""Who watches the flow of lineage: a scheduler, which reaches both Airflow and Marquez, or else Marquez's host."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any
from urllib.parse import quote

from ...inventory import addresses
from ...inventory.hosts import Host, Stack
from ...model import connections
from ..airflow import code
from ..airflow.provider import lineage
from . import agent, placement


@dataclass(frozen=True)
class Duty:
    marquez: dict[str, Any] | None = None  # the connection that it reads
    watches_marquez: bool = False
    lists: bool = False
    canary: bool = False
    timer: bool = False
    has_airflow: bool = False  # whether this host's Airflow sends to that Marquez


def duty(host: Host) -> Duty:
    stack, topology = host.stack, host.stack.topology
    home = _home(stack)
    reading = _stored(home) if home else None
    covered = bool(home and reading and (reading["through_gateway"] or reading["url"] == _loopback(home)["url"]))
    # The gateway leads to the first of several Marquez hosts.
    unwatched = host.name in topology.marquez and not (covered and host.name == topology.marquez[0])
    if host is home or (home and placement.runs_tasks(host) and lineage(host)["connections"]):
        stored = _stored(host)
        canary = host["lineage_monitor_canary"] and (not topology.workers or bool(code.canary_tasks(stack)))
        timer = host is home and bool(stored or canary)
        return Duty(stored, host is home or unwatched, bool(stored), canary, timer, has_airflow=True)
    if unwatched:
        first = next((other for other in placement.candidates(stack) if other.name in topology.marquez), host)
        lists = first is host and not covered
        return Duty(_loopback(host), watches_marquez=True, lists=lists, timer=lists)
    return Duty()


def files(host: Host, gateway: dict[str, Any]) -> list[dict[str, Any]]:
    """With Marquez's host unread, the last play's login and CA stay."""
    if not (connection := duty(host).marquez):
        return [agent.file(name, None) for name in ("marquez.url", "marquez.token", "marquez-ca.pem")]
    if connection["through_gateway"] and not gateway.get("secrets"):
        return []
    connection = connections.with_gateway_access(host, connection, gateway)
    url, reader = connection["url"], connection["reader"]
    if reader:
        login = ":".join(quote(reader[key] or "", safe="") for key in ("username", "password"))
        url = url.replace("://", f"://{login}@", 1)
    return [
        agent.file("marquez.url", url),
        agent.file("marquez.token", None if reader else connection["token"]),
        agent.file("marquez-ca.pem", connection["ca_cert"]),
    ]


def _home(stack: Stack) -> Host | None:
    ours = (host for host in placement.candidates(stack) if host.name in stack.topology.airflow)
    return next((host for host in ours if lineage(host)["connections"]), None)


def _stored(host: Host) -> dict[str, Any] | None:
    return next((connection for connection in lineage(host)["connections"] if connection["type"] == "marquez"), None)


def _loopback(host: Host) -> dict[str, Any]:
    url = addresses.url("http", addresses.LOOPBACK, host["marquez_port"])
    return {"url": url, "through_gateway": False, "reader": None, "token": None, "ca_cert": None}
