"""What the settings of Spark and Trino share."""

import re
from typing import TypedDict
from urllib.parse import unquote, urlsplit

from ..inventory import addresses
from ..inventory.hosts import Host
from ..inventory.schema import setting_text
from . import connections, coverage, lineage, relays, secrets
from .connections import Connection
from .coverage import Coverage
from .producers import Producer
from .role import Document

_UNSAFE_TLS = re.compile(r"(?i)insecure|verif|trust|ssl|tls")


class Summary(TypedDict):
    enabled: bool
    marquez_host: str | None
    coverage: Coverage


class Proof(TypedDict):
    engine: str
    canary: Document
    namespace: str
    marquez: list[Document]
    relays: list[Document]
    timeout: int
    lineage_timeout: int


def path(host: Host, variable: str, key: str) -> str | None:
    value = host[variable][key]
    return host.host_path(f"{variable}.{key}", value) if value else None


def overrides(host: Host, variable: str, prefix: str) -> dict[str, str | list[str]]:
    """Without the listener's prefix, which users may write or leave out. Nested mappings become dotted keys."""
    found: dict[str, str | list[str]] = {}
    waiting = list(host[variable]["overrides"].items())
    while waiting:
        key, value = waiting.pop(0)
        if isinstance(value, dict):
            waiting[:0] = [(f"{key}.{name}", item) for name, item in value.items()]
            continue
        key, where = key.removeprefix(prefix), f"{variable}.overrides"
        host.require(f"A key of {where}", key, r"[\w-]+(\.[\w-]+)*", "Write a setting's name, with its dots.")
        parts = value if isinstance(value, list) else [value]
        if any(part is None or isinstance(part, dict | list) for part in parts):
            host.fault(f"{where}.{key} is no value. Write text, a number, true or false, or a list of those.")
        elif key.startswith("transport.") and _UNSAFE_TLS.search(key.split(".")[1]):
            host.fault(
                f"{where}.{key} is refused: certificates are always checked. "
                "Give a private CA as the connection's ca_cert."
            )
        else:
            texts = [setting_text(host, f"{where}.{key}", part) for part in parts]
            found[key] = texts if isinstance(value, list) else texts[0]
    return found


def targets(host: Host, producer: Producer, gateway: secrets.Fetched) -> list[Connection]:
    """Where the engine posts. The Java client wants the path apart from the URL, and encodes it itself."""
    ports = relays.engine_ports(host, producer)
    found = []
    for connection in lineage.of(host, producer)["connections"]:
        if port := ports.get(connection["name"]):
            # Neither the backend's timeout nor its name: a change of connection leaves the engine's files alone.
            target = connection | {"post_url": addresses.loopback_url(port), "endpoint": connections.ENDPOINT}
            target |= {"timeout": 10, "token": None, "ca_cert": None}
        else:
            target = connections.with_gateway_access(host, connection, gateway)
        parts = urlsplit(target["post_url"])
        target = target | {"url": f"{parts.scheme}://{parts.netloc}"}
        found.append(target | {"endpoint": unquote(parts.path + target["endpoint"])})
    return found


def ca_certs(host: Host, chosen: list[Connection]) -> list[str]:
    """Only Debian's own JVMs follow the system's store, so stack_ca_cert stands in for a connection without a CA."""
    secure = [target for target in chosen if target["url"].startswith("https:")]
    found = [target["ca_cert"] or host.certificates("stack_ca_cert", host["stack_ca_cert"]) for target in secure]
    return list(dict.fromkeys(filter(None, found)))


def proof(host: Host, producer: Producer, canary: Document, marquez: secrets.Fetched) -> Proof:
    """The options of engine_verify, given what was read from Marquez's host."""
    block = lineage.of(host, producer)
    chosen = [connections.with_gateway_access(host, connection, marquez) for connection in coverage.provable(block)]
    names = [connection["name"] for connection in chosen if block["delivery"] == "relay"]
    return {
        "engine": producer.tag,
        "canary": canary,
        "namespace": block["namespace"],
        "marquez": [{"name": c["name"], **connections.read_access(c)} for c in chosen if c["type"] == "marquez"],
        "relays": [{"name": r["name"], "url": r["status_url"]} for r in relays.on(host) if r["name"] in names],
        "timeout": host.positive("lineage_verify_timeout"),
        "lineage_timeout": host["lineage_verify_event_timeout"],
    }


def summary(host: Host, producer: Producer) -> Summary:
    """What a role's tasks branch on."""
    block = lineage.of(host, producer)
    store = connections.gateway_secrets(host, block["connections"])
    return {
        "enabled": block["enabled"],
        "marquez_host": store["host"] if store else None,
        "coverage": coverage.of(host, producer.variable, block, f"{producer.title} on {host.name}"),
    }
