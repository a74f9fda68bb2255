"""The relays of a producing host."""

from __future__ import annotations

import json
from typing import Any

from ....module_utils.task import SYSTEM_TRUST
from .. import addresses, aliases, connections, registry, secrets
from ..inventory import Host, Stack
from ..registry import Needs, Port
from . import stack_host

UNITS = ("lineage-relay-*",)
_FOLDER = "/etc/lineage-stack/relays"
# A running engine keeps the port that it started with, so each has its own, and the relay that serves it listens there.
_ENGINE_PORT_OFFSETS = {"spark_lineage": 100, "trino_lineage": 200}


def applies(host: Host) -> bool:
    if host.name in host.stack.topology.airflow or _has_left_airflow(host):
        return True
    return any(block["enabled"] for block in _producers(host).values())


def _has_left_airflow(host: Host) -> bool:
    """Such a host keeps its relay, which may still have events to deliver."""
    topology = host.stack.topology
    return host.name in host.stack.group("airflow") and host.name not in (topology.database, *topology.airflow)


def _producers(host: Host) -> dict[str, dict[str, Any]]:
    """The lineage blocks of the roles that emit on this host."""
    modules = {role: module for role, module in registry.roles().items() if hasattr(module, "lineage")}
    return {role: module.lineage(host) for role, module in modules.items() if module.applies(host)}


def used(host: Host) -> list[dict[str, Any]]:
    return [connection for block in _producers(host).values() for connection in block["connections"]]


def _relayed(host: Host) -> dict[str, list[dict[str, Any]]]:
    """Each producer's connections that go through a relay. Airflow's come first, so an engine never moves theirs."""
    blocks = _producers(host)
    if _has_left_airflow(host):
        blocks = {"airflow": connections.lineage(host, "airflow_lineage")} | blocks
    return {role: block["connections"] for role, block in blocks.items() if block["delivery"] == "relay"}


def _engine_ports(host: Host, role: str, chosen: list[dict[str, Any]]) -> dict[str, int]:
    first = host["openlineage_relay_port"] + _ENGINE_PORT_OFFSETS[role]
    return {connection["name"]: port for port, connection in enumerate(chosen, first)}


def engine_urls(host: Host, role: str) -> dict[str, str]:
    """Where an engine posts, by connection. No other producer or connection has a part in these."""
    ports = _engine_ports(host, role, _relayed(host).get(role, []))
    return {name: addresses.url("http", addresses.LOOPBACK, port) for name, port in ports.items()}


def relays(host: Host) -> list[dict[str, Any]]:
    relayed = _relayed(host)
    chosen: dict[str, dict[str, Any]] = {}
    for connection in (connection for found in relayed.values() for connection in found):
        if chosen.setdefault(connection["name"], connection) != connection:
            host.fault(f"Two producers have different connections named {connection['name']}. Give each its own name.")
    engines = [_engine_ports(host, role, found) for role, found in relayed.items() if role in _ENGINE_PORT_OFFSETS]
    return [
        connection
        | {
            "unit": f"lineage-relay-{name}.service",
            "spool": f"{connections.SPOOLS}/{name}",
            "port": port,
            "engine_ports": [ports[name] for ports in engines if name in ports],
            "status_url": addresses.url("http", addresses.LOOPBACK, port),
        }
        for port, (name, connection) in enumerate(chosen.items(), host["openlineage_relay_port"])
    ]


def _ports(relay: dict[str, Any]) -> list[int]:
    return [relay["port"], *relay["engine_ports"]]


def needs(host: Host) -> Needs:
    found = relays(host)
    ports = [Port(port, "openlineage_relay_port", UNITS[0]) for relay in found for port in _ports(relay)]
    if (highest := max((port.number for port in ports), default=0)) > 65535:
        host.fault(f"openlineage_relay_port is too high: the relays would need port {highest}. Write a lower one.")
    return Needs(ports, memory_mb=50 * len(found))


def settings(host: Host) -> dict[str, Any]:
    connections.declared(host)
    remote = any(connection["through_gateway"] for connection in (*used(host), *relays(host)))
    _max_bytes(host)
    return {"gateway_secrets": secrets.marquez(host) if remote else None}


def check(stack: Stack) -> None:
    hosts = [host for host in map(stack.host, stack.topology.members) if host[aliases.VARIABLE]]
    aliases.check_together(hosts)
    for host in hosts:
        for role, block in _producers(host).items():
            if block["delivery"] == "direct" and block["connections"]:
                stack.warn(
                    f"{aliases.VARIABLE} does not apply to the events of {role.removesuffix('_lineage')}: "
                    "it has delivery: direct, and only a relay renames datasets. Set delivery: relay."
                )


def with_access(host: Host, gateway: dict[str, Any]) -> dict[str, Any]:
    """The relays and their secret files, given what was read from Marquez's host."""
    units, files = [], []
    for relay in relays(host):
        relay = connections.with_gateway_access(host, relay, gateway)
        folder = f"{_FOLDER}/{relay['name']}"
        command = ["/usr/local/bin/lineage-agent", "relay", "--name", relay["name"], "--spool", relay["spool"]]
        command += [part for port in _ports(relay) for part in ("--listen", f"{addresses.LOOPBACK}:{port}")]
        command += ["--url", relay["url"]]
        command += ["--backend", relay["type"], "--timeout", relay["timeout"], "--max-bytes", _max_bytes(host)]
        for option, name, file in (
            ("--token-file", "token", _token(relay)),
            ("--ca-cert", "ca.pem", _ca(host, relay)),
            ("--aliases", "aliases.json", _aliases(host)),
        ):
            command += [option, f"{folder}/{name}"] if file else []
            files.append({"path": f"{folder}/{name}", **(file or {"state": "absent"})})
        units.append(
            {
                "name": relay["unit"],
                "connection": relay["name"],
                "command": command,
                "spool": relay["spool"],
                # The stack's own hosts are never behind the proxy.
                "uses_proxy": not relay["through_gateway"],
                "watch": [folder, f"{_FOLDER}/proxy.env", "/opt/lineage-agent/env", "/opt/lineage-agent/src"],
            }
        )
    return {"units": units, "files": files, "proxy": stack_host.proxy(host)}


# With Marquez's host unread, the last play's token and CA stay. A new relay gets stand-ins, and spools until the next.
def _token(relay: dict[str, Any]) -> dict[str, Any] | None:
    if relay["token"]:
        return {"content": relay["token"]}
    return {"content": "unknown", "keep": True} if relay["through_gateway"] else None


def _ca(host: Host, relay: dict[str, Any]) -> dict[str, Any] | None:
    if relay["ca_cert"]:
        return {"content": relay["ca_cert"]}
    if relay["through_gateway"] and not host.stack.host(host.stack.topology.marquez[0])["gateway_tls"]["cert"]:
        return {"state": "link", "target": SYSTEM_TRUST, "keep": True}
    return None


def _aliases(host: Host) -> dict[str, Any] | None:
    aliases.of(host)  # reading them reports their faults
    return {"content": json.dumps(host[aliases.VARIABLE], indent=2) + "\n"} if host[aliases.VARIABLE] else None


def _max_bytes(host: Host) -> int:
    return int(host.positive("openlineage_spool_max_mb")) * 2**20
