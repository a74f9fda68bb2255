"""The relays of a producing host."""

from __future__ import annotations

import json
from typing import Any

from ...module_utils.host.task import SYSTEM_TRUST
from .. import registry
from ..inventory import addresses
from ..inventory.hosts import Host, Stack
from ..model import aliases, connections, secrets
from ..registry import Needs, Port
from . import stack_host

# The relays are not among them: tasks/retire.yml removes one once it has delivered its backlog.
UNITS = ("lineage-intake-*",)
# A relay or an intake, as one pattern. Ports pass between them, and an earlier relay holds the engines' too.
_PORT_HOLDERS = "lineage-[ri][en][lt]a[yk]*"
_AGENT = "/usr/local/bin/lineage-agent"
_AGENT_FILES = ["/opt/lineage-agent/env", "/opt/lineage-agent/src"]
_LEAST_KEEP_DAYS = 2
_FOLDER = "/etc/lineage-stack/relays"
# A running engine keeps the port that it started with, so each has its own, where an intake listens for it.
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


def retirement(host: Host) -> dict[str, Any]:
    """The connections that keep their relay, and how long the spool of any other stays. For any host."""
    return {
        "wanted": [relay["name"] for relay in relays(host)] if applies(host) else [],
        "keep_days": _keep_days(host),
        "drop_backlog": "drop_backlog" in host["stack_allow"],
    }


def resend(host: Host) -> dict[str, Any]:
    """The spools whose relays deliver to the stack's own Marquez, and that Marquez's first host. For any host."""
    spools = [relay["spool"] for relay in relays(host) if _is_own(host, relay)] if applies(host) else []
    return {"spools": spools, "marquez_host": host.stack.topology.marquez[0] if spools else None}


def _is_own(host: Host, relay: dict[str, Any]) -> bool:
    """On Marquez's host, any connection to its loopback port is one."""
    local = host.name in host.stack.topology.marquez
    own_url = addresses.url("http", addresses.LOOPBACK, host["marquez_port"]) if local else None
    return bool(relay["through_gateway"] or relay["url"] == own_url)


def needs(host: Host) -> Needs:
    found = relays(host)
    numbers = [port for relay in found for port in (relay["port"], *relay["engine_ports"])]
    ports = [Port(number, "openlineage_relay_port", _PORT_HOLDERS) for number in numbers]
    if (highest := max((port.number for port in ports), default=0)) > 65535:
        host.fault(f"openlineage_relay_port is too high: the relays would need port {highest}. Write a lower one.")
    return Needs(ports, memory_mb=50 * len(found) + 25 * (len(ports) - len(found)))


def settings(host: Host) -> dict[str, Any]:
    connections.declared(host)
    remote = any(connection["through_gateway"] for connection in (*used(host), *relays(host)))
    _limits(host)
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
    units, files, found = [], [], relays(host)
    intakes = [_intake(relay, port) for relay in found for port in relay["engine_ports"]]
    for relay in found:
        relay = connections.with_gateway_access(host, relay, gateway)
        folder = f"{_FOLDER}/{relay['name']}"
        command = [_AGENT, "relay", "--name", relay["name"], "--spool", relay["spool"]]
        command += ["--listen", f"{addresses.LOOPBACK}:{relay['port']}", "--url", relay["url"]]
        command += ["--endpoint", relay["endpoint"], *(["--allow-http"] if relay["allow_http"] else [])]
        command += ["--backend", relay["type"], "--timeout", relay["timeout"], *_limits(host)]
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
                "watch": [folder, f"{_FOLDER}/proxy.env", *_AGENT_FILES],
                "sockets": [intake["socket"] for intake in intakes],
            }
        )
    return {
        "units": units,
        "files": files,
        "proxy": stack_host.proxy(host),
        "intakes": intakes,
        "intake_units": [unit for intake in intakes for unit in ({"name": intake["socket"]}, intake)],
        # The intakes that go before the relays start: all if none is wanted, else those on a relay's port.
        "in_the_way": [f"lineage-intake-{relay['port']}.*" for relay in found] if intakes else list(UNITS),
        "wanted": [relay["name"] for relay in found],
        "own_spools": resend(host)["spools"],
    }


def _intake(relay: dict[str, Any], port: int) -> dict[str, Any]:
    return {
        "name": f"lineage-intake-{port}.service",
        "socket": f"lineage-intake-{port}.socket",
        "address": f"{addresses.LOOPBACK}:{port}",
        "spool": relay["spool"],
        "command": [_AGENT, "intake", "--spool", relay["spool"]],
        "watch": list(_AGENT_FILES),
    }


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


def _limits(host: Host) -> list[str | int]:
    options: list[str | int] = ["--keep-days", _keep_days(host)]
    for option, variable in (("--max-bytes", "openlineage_spool_max_mb"), ("--keep-bytes", "openlineage_keep_max_mb")):
        if megabytes := host.positive(variable):
            options += [option, megabytes * 2**20]
    return options


def _keep_days(host: Host) -> int:
    days = int(host["openlineage_keep_days"])
    if not _LEAST_KEEP_DAYS <= days <= 36500:
        host.fault(
            f"openlineage_keep_days is {days}. Write {_LEAST_KEEP_DAYS} to 36500: a restore of last night's backup "
            "needs the events since then."
        )
    return days
