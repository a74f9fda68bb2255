"""Who watches the flow of lineage: a scheduler, which reaches both Airflow and Marquez, or else Marquez's host."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from urllib.parse import quote

from ...inventory.hosts import Host, Stack
from ...model import connections, coverage, lineage, secrets
from ...model.role import File
from ..airflow import code
from . import placement
from .files import file


@dataclass(frozen=True)
class Duty:
    marquez: connections.Connection | None = None  # the connection that it reads
    watches_marquez: bool = False
    lists: bool = False
    canary: bool = False
    timer: bool = False
    has_airflow: bool = False  # whether this host's Airflow sends to that Marquez

    @property
    def graph(self) -> connections.Connection | None:
        """The Marquez whose graph it keeps up to date."""
        return self.marquez if self.lists and self.timer else None


@lru_cache
def duty(host: Host) -> Duty:
    stack, topology = host.stack, host.stack.topology
    home = home_of(stack)
    reading = _stored(home) if home else None
    covered = bool(home and reading and connections.is_own(home, reading))
    # The gateway leads to the first of several Marquez hosts.
    unwatched = host.name in topology.marquez and not (covered and host.name == topology.marquez[0])
    if host is home or (home and placement.runs_tasks(host) and lineage.of_airflow(host)["connections"]):
        stored = _stored(host)
        canary = host["lineage_monitor_canary"] and (not topology.workers or any(code.canary_workers(stack)))
        timer = host is home and bool(stored or canary)
        return Duty(stored, host is home or unwatched, bool(stored), canary, timer, has_airflow=True)
    if unwatched:
        first = next((other for other in placement.candidates(stack) if other.name in topology.marquez), host)
        lists = first is host and not covered
        return Duty(connections.local_marquez(host), watches_marquez=True, lists=lists, timer=lists)
    return Duty()


def marquez_files(host: Host, gateway: secrets.Fetched) -> list[File]:
    """With Marquez's host unread, the last play's login and CA stay."""
    if not (connection := duty(host).marquez):
        return [file(name, None) for name in ("marquez.url", "marquez.token", "marquez-ca.pem")]
    if connection["through_gateway"] and not gateway.get("secrets"):
        return []
    connection = connections.with_gateway_access(host, connection, gateway)
    url, reader = connection["url"], connection["reader"]
    if reader:
        login = ":".join(quote(part or "", safe="") for part in (reader["username"], reader["password"]))
        url = url.replace("://", f"://{login}@", 1)
    return [
        file("marquez.url", url),
        file("marquez.token", None if reader else connection["token"]),
        file("marquez-ca.pem", connection["ca_cert"]),
    ]


def home_of(stack: Stack) -> Host | None:
    ours = (host for host in placement.candidates(stack) if host.name in stack.topology.airflow)
    return next((host for host in ours if lineage.of_airflow(host)["connections"]), None)


def _stored(host: Host) -> connections.Connection | None:
    return coverage.stored(lineage.of_airflow(host)["connections"])


def graph_homes(stack: Stack) -> Iterator[tuple[Host, connections.Connection]]:
    """The hosts whose monitor keeps a graph up to date, each with the Marquez that it reads."""
    for host in placement.monitored(stack):
        if marquez := duty(host).graph:
            yield host, marquez
