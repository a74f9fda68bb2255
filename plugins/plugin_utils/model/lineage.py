"""Each producer's lineage block, with its connections resolved."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import chain
from typing import TypedDict, cast

from ..inventory.hosts import Host, Stack
from ..inventory.schema import boolean
from . import connections, secrets
from .connections import Connection
from .producers import PRODUCERS, Producer

OFF_SWITCHES = ("AIRFLOW__OPENLINEAGE__DISABLED", "OPENLINEAGE_DISABLED")
_IMPORT_PATH = r"[A-Za-z_]\w*(\.[A-Za-z_]\w*)+"


class Lineage(TypedDict):
    enabled: bool
    namespace: str
    delivery: str
    connections: list[Connection]


class AirflowLineage(Lineage):
    console: bool
    file: str | None
    source_code: bool
    extractors: list[str]
    custom_run_facets: list[str]
    disabled_operators: list[str]


def of(host: Host, producer: Producer) -> Lineage:
    return of_airflow(host) if producer.variable == "airflow_lineage" else resolved(host, producer.variable)


def on(host: Host) -> dict[Producer, Lineage]:
    """The blocks of the producers that run on the host."""
    installed = host.name in host.stack.topology.airflow
    return {each: of(host, each) for each in PRODUCERS if (installed if each.installed else host.is_in(each.group))}


def used(host: Host) -> list[Connection]:
    return [connection for block in on(host).values() for connection in block["connections"]]


@lru_cache
def resolved(host: Host, variable: str) -> Lineage:
    given, chosen = host[variable], connections.chosen_by(host, variable)
    namespace = host.require(
        f"{variable}.namespace",
        given["namespace"] or host.environment,
        r"[A-Za-z0-9_.-]{1,255}",
        "Marquez would rename it, or fail to parse its job ids. Use letters, digits, dots, hyphens and underscores.",
    )
    enabled = given["enabled"] and bool(chosen or given.get("console") or given.get("file"))
    return Lineage(
        enabled=enabled, namespace=namespace, delivery=given["delivery"], connections=chosen if enabled else []
    )


@lru_cache
def of_airflow(host: Host) -> AirflowLineage:
    given = {key: value for key, value in host["airflow_lineage"].items() if key != "connection"}
    block = cast(AirflowLineage, {**given, **resolved(host, "airflow_lineage")})
    for key in ("extractors", "custom_run_facets", "disabled_operators"):
        for path in block[key]:
            host.require(f"airflow_lineage.{key}", path, _IMPORT_PATH, "Write an import path: module.Name.")
    if block["file"]:
        host.host_path("airflow_lineage.file", block["file"])
    return block | {"enabled": False, "connections": []} if is_disabled_by_environment(host) else block


def is_disabled_by_environment(host: Host) -> bool:
    return any(boolean(host["airflow_env"].get(name)) for name in OFF_SWITCHES)


def relayed(block: Lineage) -> list[Connection]:
    return block["connections"] if block["delivery"] == "relay" else []


def direct(block: Lineage) -> list[Connection]:
    return block["connections"] if block["delivery"] == "direct" else []


def is_unread(host: Host, block: Lineage, gateway: secrets.Fetched) -> bool:
    """Whether the producer needs a token from Marquez's host, which did not give it."""
    found = (connections.with_gateway_access(host, connection, gateway) for connection in direct(block))
    return any(connection["through_gateway"] and not connection["token"] for connection in found)


def destination(airflow: Host) -> tuple[str, list[str]]:
    block = of_airflow(airflow)
    return block["namespace"], [connection["name"] for connection in block["connections"]]


def readable(stack: Stack) -> Iterator[tuple[Host, connections.Connection]]:
    """Each Marquez with a host that reaches it directly. Marquez's own host comes first, since it needs no login."""
    own = ((server, connections.declared(server)["marquez"]) for server in map(stack.host, stack.topology.marquez))
    others = ((host, connection) for host in stack.members() for connection in used(host))
    return (pair for pair in chain(own, others) if connections.is_readable(pair[1]))
