"""The relays of a producing host."""

from __future__ import annotations

from typing import Any

from .. import addresses, connections, registry, secrets
from ..inventory import Host
from ..registry import Needs, Port
from . import stack_host

UNITS = ("lineage-relay-*",)
_FOLDER = "/etc/lineage-stack/relays"


def applies(host: Host) -> bool:
    # A host that has left its last Airflow job keeps its relay, which may still have events to deliver.
    topology = host.stack.topology
    retired = host.name in host.stack.group("airflow") and host.name != topology.database
    return host.name in topology.airflow or retired or bool(_producers(host))


def _producers(host: Host) -> list[dict[str, Any]]:
    """The lineage blocks of the roles that emit on this host."""
    modules = [module for module in registry.roles().values() if hasattr(module, "lineage")]
    return [module.lineage(host) for module in modules if module.applies(host)]


def used(host: Host) -> list[dict[str, Any]]:
    return [connection for block in _producers(host) for connection in block["connections"]]


def relays(host: Host) -> list[dict[str, Any]]:
    blocks = _producers(host) or ([connections.lineage(host, "airflow_lineage")] if applies(host) else [])
    chosen = {c["name"]: c for block in blocks if block["delivery"] == "relay" for c in block["connections"]}
    return [
        connection
        | {
            "unit": f"lineage-relay-{name}.service",
            "spool": f"{connections.SPOOLS}/{name}",
            "port": port,
            "status_url": addresses.url("http", addresses.LOOPBACK, port),
        }
        for port, (name, connection) in enumerate(chosen.items(), host["openlineage_relay_port"])
    ]


def needs(host: Host) -> Needs:
    ports = [Port(relay["port"], "openlineage_relay_port", UNITS[0]) for relay in relays(host)]
    return Needs(ports, memory_mb=50 * len(ports))


def settings(host: Host) -> dict[str, Any]:
    connections.declared(host)
    remote = any(connection["through_gateway"] for connection in (*used(host), *relays(host)))
    _max_bytes(host)
    return {"gateway_secrets": secrets.marquez(host) if remote else None}


def with_access(host: Host, gateway: dict[str, Any]) -> dict[str, Any]:
    """The relays and their secret files, given what was read from Marquez's host."""
    units, files = [], []
    for relay in relays(host):
        relay = connections.with_gateway_access(host, relay, gateway)
        folder = f"{_FOLDER}/{relay['name']}"
        command = ["/usr/local/bin/lineage-agent", "relay", "--name", relay["name"], "--spool", relay["spool"]]
        command += ["--listen", f"{addresses.LOOPBACK}:{relay['port']}", "--url", relay["url"]]
        command += ["--backend", relay["type"], "--timeout", relay["timeout"], "--max-bytes", _max_bytes(host)]
        for option, name, file in (("--token-file", "token", _token(relay)), ("--ca-cert", "ca.pem", _ca(host, relay))):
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
        return {"state": "link", "target": "/etc/ssl/certs/ca-certificates.crt", "keep": True}
    return None


def _max_bytes(host: Host) -> int:
    return int(host.positive("openlineage_spool_max_mb")) * 2**20
