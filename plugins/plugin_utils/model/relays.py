"""The relays of a host: one for each connection, with the ports at which engines hand it their events."""

from ...module_utils.host import paths
from ..inventory import addresses
from ..inventory.hosts import Host
from . import lineage
from .connections import Connection
from .producers import BY_ROLE, Producer


class Relay(Connection):
    unit: str
    spool: str
    port: int
    engine_ports: list[int]
    status_url: str


def has_left_airflow(host: Host) -> bool:
    """Such a host keeps its relay, which may still have events to deliver."""
    topology = host.stack.topology
    return host.is_in("airflow") and host.name not in (topology.database, *topology.airflow)


def _relayed(host: Host) -> dict[Producer, list[Connection]]:
    """Airflow's come first, so an engine never moves their ports."""
    blocks = lineage.on(host)
    if has_left_airflow(host):
        blocks = {BY_ROLE["airflow"]: lineage.resolved(host, "airflow_lineage")} | blocks
    return {producer: lineage.relayed(block) for producer, block in blocks.items()}


def engine_ports(host: Host, producer: Producer) -> dict[str, int]:
    """Where an engine posts, by connection. No other producer or connection has a part in these."""
    if producer.port_offset is None:
        return {}
    first = host["openlineage_relay_port"] + producer.port_offset
    return {connection["name"]: port for port, connection in enumerate(_relayed(host).get(producer, []), first)}


def on(host: Host) -> list[Relay]:
    relayed = _relayed(host)
    chosen: dict[str, Connection] = {}
    for connection in (connection for found in relayed.values() for connection in found):
        if chosen.setdefault(connection["name"], connection) != connection:
            host.fault(f"Two producers have different connections named {connection['name']}. Give each its own name.")
    engines = [engine_ports(host, producer) for producer in relayed]
    return [
        {
            **connection,
            "unit": f"lineage-relay-{name}.service",
            "spool": f"{paths.SPOOLS}/{name}",
            "port": port,
            "engine_ports": [ports[name] for ports in engines if name in ports],
            "status_url": addresses.loopback_url(port),
        }
        for port, (name, connection) in enumerate(chosen.items(), host["openlineage_relay_port"])
    ]
