"""Lineage backends, and the block with which a producer chooses among them."""

from __future__ import annotations

import re
from typing import Any
from urllib.parse import SplitResult, quote

from ..inventory import addresses
from ..inventory.hosts import Host
from ..inventory.schema import shown
from . import secrets

ENDPOINT = "/api/v1/lineage"
SPOOLS = "/var/spool/lineage"
TOKEN = r"[\x21-\x7e]+"
# The end of a URL that was pasted whole. Any other path, such as /lineage, is a prefix.
_PASTED = re.compile(r"(.*)(/api/v\d+(?:/[^/]+)*/lineage)")
_OF_ANOTHER_BACKEND = ("port", "path", "endpoint", "scheme", "token", "ca_cert", "reader")

CONNECTION = {
    "type": "dict",
    "default": {},
    "options": {
        "name": {"type": "str"},
        "url": {"type": "str"},
        "host": {"type": "str"},
        "port": {"type": "int"},
        "path": {"type": "str"},
        "endpoint": {"type": "str"},
        "scheme": {"type": "str", "choices": ["http", "https"]},
        "type": {"type": "str", "choices": ["marquez", "generic"]},
        "ca_cert": {"type": "path"},
        "token": {"type": "str", "no_log": True},
        "allow_http": {"type": "bool", "default": False},
        "prove": {"type": "bool", "default": True},
        "timeout": {"type": "int", "default": 10},
        "verify": {"type": "raw"},
        "reader": {
            "type": "dict",
            "options": {
                "username": {"type": "str", "required": True},
                "password": {"type": "str", "required": True, "no_log": True},
            },
        },
    },
}


def declared(host: Host) -> dict[str, dict[str, Any]]:
    """Every connection that this host can name."""
    blocks = dict(host["openlineage_connections"])
    if host.stack.topology.marquez:
        blocks.setdefault("marquez", {})
    return {str(name): _connection(host, f"openlineage_connections.{name}", str(name), b) for name, b in blocks.items()}


def lineage(host: Host, variable: str) -> dict[str, Any]:
    """A producer's lineage block, with its connections resolved."""
    block = dict(host[variable])
    chosen = _choose(host, variable, block.pop("connection"))
    block["namespace"] = host.require(
        f"{variable}.namespace",
        block["namespace"] or host.environment,
        r"[A-Za-z0-9_.-]{1,255}",
        "Marquez would rename it, or fail to parse its job ids. Use letters, digits, dots, hyphens and underscores.",
    )
    block["enabled"] = block["enabled"] and bool(chosen or block.get("console") or block.get("file"))
    block["connections"] = chosen if block["enabled"] else []
    return block


def _choose(host: Host, variable: str, choice: Any) -> list[dict[str, Any]]:
    known = declared(host)
    if choice in (None, ""):
        if len(known) > 1 and "marquez" not in known:
            host.fault(f"{variable}.connection is unset. Choose one or more of: {', '.join(known)}.")
        choice = ["marquez"] if "marquez" in known else list(known)[:1]
    chosen: dict[str, dict[str, Any]] = {}
    for index, item in enumerate(choice if isinstance(choice, list) else [choice]):
        if isinstance(item, dict):
            # The name is the spool's. It must outlive a corrected URL, or waiting events would be left behind.
            name = variable.removesuffix("_lineage") + (f"-{index + 1}" if index else "")
            connection = _connection(host, f"{variable}.connection", name, item)
        elif str(item) in known:
            connection = known[str(item)]
        else:
            advice = f"The connections are: {', '.join(known)}." if known else "Declare it in openlineage_connections."
            host.fault(f"{variable}.connection names {shown(item)}, which does not exist. {advice}")
            continue
        if chosen.setdefault(connection["name"], connection) != connection:
            host.fault(f"{variable}.connection has two connections named {connection['name']}. Give each its own name.")
    return list(chosen.values())


def _connection(host: Host, where: str, name: str, given: Any) -> dict[str, Any]:
    block = host.convert(where, given, CONNECTION)
    advice = "Use letters, digits, hyphens and underscores."
    name = host.require(f"The name of {where}", block["name"] or name, r"[A-Za-z0-9][A-Za-z0-9_-]{0,39}", advice)
    if not 0 < block["timeout"] <= 300:
        host.fault(f"{where}.timeout is {block['timeout']}, but the unit is seconds. Write 1 to 300.")
    if block["verify"] is not None:
        host.fault(f"{where}.verify is not a setting: certificates are always checked. Give a private CA as ca_cert.")
    token = (block["token"] or "").strip() or None
    if token and not re.fullmatch(TOKEN, token):
        host.fault(f"{where}.token holds a space or a character outside ASCII. Give the token alone, without Bearer.")
    connection = {
        "name": name,
        "timeout": block["timeout"],
        "token": token,
        "ca_cert": host.certificates(f"{where}.ca_cert", block["ca_cert"]),
        "reader": block["reader"],
        "allow_http": block["allow_http"],
        "prove": block["prove"],
        "endpoint": ENDPOINT,
        "through_gateway": False,
    }
    if name == "marquez" and host.stack.topology.marquez and not (block["url"] or block["host"]):
        if ignored := [key for key in _OF_ANOTHER_BACKEND if block[key]]:
            host.fault(
                f"{where}.{ignored[0]} would be ignored: without a url, this is the group marquez. "
                "Remove it, and use the marquez_ and gateway_ variables."
            )
        own = _own_marquez(host)
        return connection | own | {"post_url": _post_url(host, own["url"])}
    parts = _url(host, where, block)
    if parts is None:
        return connection | {"url": "", "post_url": "", "type": block["type"] or "marquez"}
    secret = "its token" if token else "its reader's password" if block["reader"] else None
    if secret and parts.scheme == "http" and not (addresses.is_loopback(parts.hostname or "") or block["allow_http"]):
        host.fault(
            f"{where} would send {secret} to {parts.hostname} over plain HTTP, unencrypted. "
            "Use an https URL, or set allow_http: true in that connection."
        )
    prefix, endpoint = _paths(host, where, parts.path, block["endpoint"])
    url = f"{parts.scheme}://{parts.netloc}{_encoded(prefix)}"
    looks_like_marquez = endpoint.endswith(ENDPOINT) and ("marquez" in f"{name} {url}".lower() or parts.port == 5000)
    kind = block["type"] or ("marquez" if looks_like_marquez else "generic")
    if kind == "marquez" and block["endpoint"] and endpoint.endswith(ENDPOINT):  # it is read under the same prefix
        url, endpoint = url + _encoded(endpoint.removesuffix(ENDPOINT)), ENDPOINT
    return connection | {"url": url, "post_url": _post_url(host, url), "endpoint": _encoded(endpoint), "type": kind}


def _post_url(host: Host, url: str) -> str:
    """On Marquez's host, a producer's own account cannot reach the API. The gateway's intake passes its posts on."""
    parts = addresses.parse(url) if host.name in host.stack.topology.marquez else None
    if parts and addresses.is_loopback(parts.hostname or "") and parts.port == host["marquez_port"]:
        return addresses.url("http", addresses.LOOPBACK, host["marquez_intake_port"])
    return url


def _own_marquez(host: Host) -> dict[str, Any]:
    hosts = host.stack.topology.marquez
    if host.name in hosts:
        return {"type": "marquez", "url": addresses.url("http", addresses.LOOPBACK, host["marquez_port"])}
    server = host.stack.host(hosts[0])
    name = server.hostname("gateway_hostname", server["gateway_hostname"]) if server["gateway_hostname"] else None
    return {
        "type": "marquez",
        "url": addresses.url("https", name or server.address, server["gateway_marquez_port"]),
        "through_gateway": True,
        "ca_cert": server.certificates("gateway_tls.ca_cert", server["gateway_tls"]["ca_cert"]),
    }


def _url(host: Host, where: str, block: dict[str, Any]) -> SplitResult | None:
    if block["url"]:
        text = block["url"].strip()
        if any(block[key] for key in ("host", "port", "path", "scheme")):
            host.fault(f"{where} has both url and host, port, path or scheme. Keep the url alone, or drop it.")
    elif block["host"]:
        name = block["host"].strip().strip("[]")
        if not addresses.is_host(name):
            host.fault(f"{where}.host is {shown(name)}. host takes a bare name, beside port; write a whole URL as url.")
            return None
        secure = block["ca_cert"] or block["token"] or block["port"] == 443
        scheme = block["scheme"] or ("https" if secure else "http")
        port = block["port"] or (443 if scheme == "https" else 5000)
        text = f"{addresses.url(scheme, name, port)}/{(block['path'] or '').lstrip('/')}"
    else:
        host.fault(f"{where} has neither url nor host. Give one of them.")
        return None
    parts = addresses.parse(text)
    if parts is None:
        host.fault(f"{where}.url is {shown(text)}. url starts with http:// or https://; write a bare name as host.")
    elif "@" in parts.netloc or re.search("[?#]", text):
        host.fault(f"{where}.url holds a login or a query. Write the URL without it, and give a token as token.")
    elif parts.port == 3000:
        host.stack.warn(f"{where}.url has port 3000, which is Marquez's UI. Its API is at 5000.")
    return parts


def _paths(host: Host, where: str, path: str, given: str | None) -> tuple[str, str]:
    """The prefix of the backend's URL, and the path below it to which events are posted."""
    path = path.rstrip("/")
    if given := (given or "").strip():
        advice = "Write a path alone, such as /api/v1/openlineage/lineage, with no host, query or space."
        host.require(f"{where}.endpoint", given, r"(?!.*://|//|(.*/)?\.\.?(/|$))[^?#\s]+", advice)
        endpoint = f"/{given.removeprefix('/')}"
        return path.removesuffix(endpoint.rstrip("/")).rstrip("/"), endpoint
    if pasted := _PASTED.fullmatch(path):
        return pasted[1].rstrip("/"), pasted[2]
    return path.removesuffix("/api/v1").rstrip("/"), ENDPOINT


def _encoded(path: str) -> str:
    return quote(path, safe="/%:@+=,;")


def read_access(connection: dict[str, Any]) -> dict[str, Any]:
    """How the proof reads a Marquez."""
    login = connection["reader"] or {"token": connection["token"]}
    return {key: connection[key] for key in ("url", "ca_cert", "allow_http")} | login


def with_gateway_access(host: Host, connection: dict[str, Any], found: dict[str, Any]) -> dict[str, Any]:
    """Adds what was read from Marquez's host. What could not be read stays None."""
    if not connection["through_gateway"]:
        return connection
    server = host.stack.host(host.stack.topology.marquez[0])
    values = found.get("secrets") or {}
    reader = {"username": secrets.VERIFIER, "password": values.get("gateway_verify_password")}
    return connection | {
        "token": values.get(secrets.token_name(server)),
        "ca_cert": connection["ca_cert"] if server["gateway_tls"]["cert"] else found.get("ca_cert"),
        "reader": reader,
    }
