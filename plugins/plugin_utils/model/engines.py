"""What the settings of Spark and Trino share."""

from __future__ import annotations

import re
from typing import Any
from urllib.parse import unquote, urlsplit

from ..inventory.hosts import Host
from ..inventory.schema import setting_text
from ..roles import openlineage
from . import connections, coverage, secrets

_UNSAFE_TLS = re.compile(r"(?i)insecure|verif|trust|ssl|tls")


def path(host: Host, variable: str, key: str) -> str | None:
    value = host[variable][key]
    return host.host_path(f"{variable}.{key}", value) if value else None


def overrides(host: Host, variable: str, prefix: str) -> dict[str, Any]:
    """Without the listener's prefix, which users may write or leave out. Nested mappings become dotted keys."""
    found: dict[str, Any] = {}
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


def targets(host: Host, variable: str, gateway: dict[str, Any]) -> list[dict[str, Any]]:
    """Where the engine posts. The Java client wants the path apart from the URL, and encodes it itself."""
    relays = openlineage.engine_urls(host, variable)
    found = []
    for connection in connections.lineage(host, variable)["connections"]:
        target: dict[str, Any]
        if connection["name"] in relays:
            # Neither the backend's timeout nor its name: a change of connection leaves the engine's files alone.
            target = {"url": relays[connection["name"]], "endpoint": connections.ENDPOINT, "timeout": 10}
            target |= {"token": None, "ca_cert": None}
        else:
            target = connections.with_gateway_access(host, connection, gateway)
        parts = urlsplit(target.get("post_url", target["url"]))
        found.append(
            {
                "name": connection["name"],
                "url": f"{parts.scheme}://{parts.netloc}",
                "endpoint": unquote(parts.path + target["endpoint"]),
                "timeout": target["timeout"],
                "token": target["token"],
                "ca_cert": target["ca_cert"],
            }
        )
    return found


def ca_certs(host: Host, chosen: list[dict[str, Any]]) -> list[str]:
    """Only Debian's own JVMs follow the system's store, so stack_ca_cert stands in for a connection without a CA."""
    secure = [target for target in chosen if target["url"].startswith("https:")]
    found = [target["ca_cert"] or host.certificates("stack_ca_cert", host["stack_ca_cert"]) for target in secure]
    return list(dict.fromkeys(filter(None, found)))


def is_unread(host: Host, variable: str, gateway: dict[str, Any]) -> bool:
    """Whether the engine needs a token from Marquez's host, which did not give it."""
    block = connections.lineage(host, variable)
    direct = block["connections"] if block["delivery"] == "direct" else []
    return any(c["through_gateway"] and not connections.with_gateway_access(host, c, gateway)["token"] for c in direct)


def proof(host: Host, variable: str, marquez: dict[str, Any]) -> dict[str, Any]:
    """The options of engine_verify that say where to look, given what was read from Marquez's host."""
    block = connections.lineage(host, variable)
    chosen = [connections.with_gateway_access(host, connection, marquez) for connection in coverage.provable(block)]
    names = [connection["name"] for connection in chosen if block["delivery"] == "relay"]
    stores = [{"name": c["name"], **connections.read_access(c)} for c in chosen if c["type"] == "marquez"]
    return {
        "namespace": block["namespace"],
        "marquez": stores,
        "relays": [{"name": r["name"], "url": r["status_url"]} for r in openlineage.relays(host) if r["name"] in names],
        "timeout": host.positive("lineage_verify_timeout"),
        "lineage_timeout": host["lineage_verify_event_timeout"],
    }


def summary(host: Host, variable: str) -> dict[str, Any]:
    """What a role's tasks branch on."""
    block = connections.lineage(host, variable)
    remote = any(connection["through_gateway"] for connection in block["connections"])
    return {
        "enabled": block["enabled"],
        "marquez_host": secrets.marquez(host)["host"] if remote else None,
        "coverage": coverage.of(host, variable, block, f"{variable.removesuffix('_lineage').title()} on {host.name}"),
    }
