"""The relays of a producing host."""

import json
from typing import TypedDict

from ...module_utils.host import paths, platform
from ..inventory import addresses
from ..inventory.hosts import Host, Stack
from ..model import aliases, connections, lineage, network, relays, secrets
from ..model.listeners import AGENT_FILES
from ..model.role import Document, File, Needs, Port, Role

# The relays are not among them: tasks/retire.yml removes one once it has delivered its backlog.
UNITS = ("lineage-intake-*",)
# A relay or an intake, as one pattern. Ports pass between them, and an earlier relay holds the engines' too.
_PORT_HOLDERS = "lineage-[ri][en][lt]a[yk]*"
_AGENT = str(paths.AGENT_COMMAND)
_LEAST_KEEP_DAYS = 2


class Retirement(TypedDict):
    wanted: list[str]
    keep_days: int
    drop_backlog: bool


class Resend(TypedDict):
    spools: list[str]
    marquez_host: str | None


class Deployment(TypedDict):
    units: list[Document]
    files: list[File]
    proxy: dict[str, str]
    intakes: list[Document]
    intake_units: list[Document]
    in_the_way: list[str]


def applies(host: Host) -> bool:
    if host.name in host.stack.topology.airflow or relays.has_left_airflow(host):
        return True
    return any(block["enabled"] for block in lineage.on(host).values())


def retirement(host: Host) -> Retirement:
    """The connections that keep their relay, and how long the spool of any other stays. For any host."""
    return {
        "wanted": [relay["name"] for relay in relays.on(host)] if applies(host) else [],
        "keep_days": _keep_days(host),
        "drop_backlog": "drop_backlog" in host["stack_allow"],
    }


def resend(host: Host) -> Resend:
    """The spools whose relays deliver to the stack's own Marquez, and that Marquez's first host. For any host."""
    spools = [relay["spool"] for relay in relays.on(host) if connections.is_own(host, relay)] if applies(host) else []
    return {"spools": spools, "marquez_host": host.stack.topology.marquez[0] if spools else None}


def needs(host: Host) -> Needs:
    found = relays.on(host)
    numbers = [port for relay in found for port in (relay["port"], *relay["engine_ports"])]
    ports = [Port(number, "openlineage_relay_port", _PORT_HOLDERS) for number in numbers]
    if (highest := max((port.number for port in ports), default=0)) > 65535:
        host.fault(f"openlineage_relay_port is too high: the relays would need port {highest}. Write a lower one.")
    return Needs(ports, memory_mb=50 * len(found) + 25 * (len(ports) - len(found)))


def settings(host: Host) -> None:
    """Only reports faults. The tasks read the other views."""
    connections.declared(host)
    relays.on(host)
    _limits(host)


def check(stack: Stack) -> None:
    hosts = [host for host in stack.members() if host[aliases.VARIABLE]]
    aliases.check_together(hosts)
    for host in hosts:
        for producer, block in lineage.on(host).items():
            if lineage.direct(block):
                stack.warn(
                    f"{aliases.VARIABLE} does not apply to the events of {producer.tag}: "
                    "it has delivery: direct, and only a relay renames datasets. Set delivery: relay."
                )


def with_access(host: Host, gateway: secrets.Fetched) -> Deployment:
    """The relays and their secret files, given what was read from Marquez's host."""
    units: list[Document] = []
    files: list[File] = []
    found = relays.on(host)
    intakes = [_intake(relay, port) for relay in found for port in relay["engine_ports"]]
    for relay in found:
        access = connections.with_gateway_access(host, relay, gateway)
        folder = f"{paths.RELAYS}/{relay['name']}"
        command: list[str | int] = [_AGENT, "relay", "--name", relay["name"], "--spool", relay["spool"]]
        command += ["--listen", f"{addresses.LOOPBACK}:{relay['port']}", "--url", relay["url"]]
        command += ["--endpoint", relay["endpoint"], *(["--allow-http"] if relay["allow_http"] else [])]
        command += ["--backend", relay["type"], "--timeout", relay["timeout"], *_limits(host)]
        command += ["--trino-catalogs", str(paths.TRINO_CATALOGS)] if host.is_in("trino_coordinator") else []
        for option, name, file in (
            ("--token-file", "token", _token(access)),
            ("--ca-cert", "ca.pem", _ca(host, access)),
            ("--aliases", "aliases.json", _aliases(host)),
        ):
            command += [option, f"{folder}/{name}"] if file else []
            files.append((file or File(state="absent")) | {"path": f"{folder}/{name}"})
        units.append(
            {
                "name": relay["unit"],
                "connection": relay["name"],
                "command": command,
                "spool": relay["spool"],
                # The stack's own hosts are never behind the proxy.
                "uses_proxy": not relay["through_gateway"],
                "watch": [folder, f"{paths.RELAYS}/proxy.env", *AGENT_FILES],
                "sockets": [intake["socket"] for intake in intakes],
            }
        )
    return {
        "units": units,
        "files": files,
        "proxy": network.proxy(host),
        "intakes": intakes,
        "intake_units": [unit for intake in intakes for unit in [{"name": intake["socket"]}, intake]],
        # The intakes that go before the relays start: all if none is wanted, else those on a relay's port.
        "in_the_way": [f"lineage-intake-{relay['port']}.*" for relay in found] if intakes else list(UNITS),
    }


def _intake(relay: relays.Relay, port: int) -> Document:
    return {
        "name": f"lineage-intake-{port}.service",
        "socket": f"lineage-intake-{port}.socket",
        "address": f"{addresses.LOOPBACK}:{port}",
        "spool": relay["spool"],
        "command": [_AGENT, "intake", "--spool", relay["spool"]],
        "watch": list(AGENT_FILES),
    }


# With Marquez's host unread, the last play's token and CA stay. A new relay gets stand-ins, and spools until the next.
def _token(relay: connections.Connection) -> File | None:
    if relay["token"]:
        return {"content": relay["token"]}
    return {"content": "unknown", "keep": True} if relay["through_gateway"] else None


def _ca(host: Host, relay: connections.Connection) -> File | None:
    if relay["ca_cert"]:
        return {"content": relay["ca_cert"]}
    if relay["through_gateway"] and not host.stack.topology.first_marquez["gateway_tls"]["cert"]:
        return {"state": "link", "target": platform.TRUST_STORE, "keep": True}
    return None


def _aliases(host: Host) -> File | None:
    aliases.of(host)  # reading them reports their faults
    return {"content": json.dumps(host[aliases.VARIABLE], indent=2) + "\n"} if host[aliases.VARIABLE] else None


def _limits(host: Host) -> list[str | int]:
    options: list[str | int] = ["--keep-days", _keep_days(host)]
    for option, variable in (("--max-bytes", "openlineage_spool_max_mb"), ("--keep-bytes", "openlineage_keep_max_mb")):
        if megabytes := host.positive(variable):
            options += [option, megabytes * 2**20]
    if senders := host.positive("openlineage_max_senders"):
        options += ["--max-senders", senders]
    return options


def _keep_days(host: Host) -> int:
    days = int(host["openlineage_keep_days"])
    if not _LEAST_KEEP_DAYS <= days <= 36500:
        host.fault(
            f"openlineage_keep_days is {days}. Write {_LEAST_KEEP_DAYS} to 36500: a restore of last night's backup "
            "needs the events since then."
        )
    return days


ROLE = Role(applies, settings, needs, check=check, units=UNITS)
