"""Lineage backends, and a producer's choice among them."""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Any, TypedDict
from urllib.parse import SplitResult, quote

from ..inventory import addresses
from ..inventory.hosts import Host
from ..inventory.schema import Block, shown
from . import secrets
from .role import Document

ENDPOINT = "/api/v1/lineage"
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


class Reader(TypedDict):
    username: str
    password: str | None


class Connection(TypedDict):
    name: str
    type: str
    url: str
    post_url: str  # where a producer without a relay posts
    endpoint: str
    timeout: int
    token: str | None
    ca_cert: str | None
    reader: Reader | None
    allow_http: bool
    prove: bool
    through_gateway: bool  # to the stack's own Marquez, from another host


@lru_cache
def declared(host: Host) -> dict[str, Connection]:
    """Every connection that this host can name."""
    blocks = dict(host["openlineage_connections"])
    if host.stack.topology.marquez:
        blocks.setdefault("marquez", {})
    return {str(name): _connection(host, f"openlineage_connections.{name}", str(name), b) for name, b in blocks.items()}


def chosen_by(host: Host, variable: str) -> list[Connection]:
    known, choice = declared(host), host[variable]["connection"]
    if choice in (None, ""):
        if len(known) > 1 and "marquez" not in known:
            host.fault(f"{variable}.connection is unset. Choose one or more of: {', '.join(known)}.")
        choice = ["marquez"] if "marquez" in known else list(known)[:1]
    chosen: dict[str, Connection] = {}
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


def _connection(host: Host, where: str, name: str, given: Any) -> Connection:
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
    connection: Connection = {
        "name": name,
        "type": block["type"] or "marquez",
        "url": "",
        "post_url": "",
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
        return _own_marquez(host, connection)
    parts = _url(host, where, block)
    if parts is None:
        return connection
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
    return {**connection, "url": url, "post_url": _post_url(host, url), "endpoint": _encoded(endpoint), "type": kind}


def _post_url(host: Host, url: str) -> str:
    """On Marquez's host, a producer's own account cannot reach the API. The gateway's intake passes its posts on."""
    parts = addresses.parse(url) if host.is_in("marquez") else None
    if parts and addresses.is_loopback(parts.hostname or "") and parts.port == host["marquez_port"]:
        return addresses.loopback_url(host["marquez_intake_port"])
    return url


def local_marquez(host: Host) -> Connection:
    """The Marquez on this host, whatever the inventory calls marquez."""
    return _connection(host, "The group marquez", "marquez", {})


def _own_marquez(host: Host, connection: Connection) -> Connection:
    if host.is_in("marquez"):
        url = addresses.loopback_url(host["marquez_port"])
    else:
        server = host.stack.topology.first_marquez
        url = gateway_url(server, server["gateway_marquez_port"])
        ca_cert = server.certificates("gateway_tls.ca_cert", server["gateway_tls"]["ca_cert"])
        connection |= {"through_gateway": True, "ca_cert": ca_cert}
    return connection | {"type": "marquez", "url": url, "post_url": _post_url(host, url)}


def gateway_name(host: Host) -> str:
    return host.hostname("gateway_hostname", host["gateway_hostname"]) if host["gateway_hostname"] else host.address


def gateway_url(host: Host, port: int) -> str:
    return addresses.url("https", gateway_name(host), port)


def _url(host: Host, where: str, block: Block) -> SplitResult | None:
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


def is_own(host: Host, connection: Connection) -> bool:
    """Whether it leads to the stack's Marquez. On that one's host, any connection to its loopback port does."""
    local = host.is_in("marquez") and connection["url"] == addresses.loopback_url(host["marquez_port"])
    return local or connection["through_gateway"]


def is_readable(connection: Connection) -> bool:
    return connection["type"] == "marquez" and not connection["through_gateway"]


def read_access(connection: Connection) -> Document:
    """How the proof reads a Marquez."""
    login: Mapping[str, object] = connection["reader"] or {"token": connection["token"]}
    return {"url": connection["url"], "ca_cert": connection["ca_cert"], "allow_http": connection["allow_http"], **login}


def with_gateway_access(host: Host, connection: Connection, found: secrets.Fetched) -> Connection:
    """Adds what was read from Marquez's host. What could not be read stays None."""
    if not connection["through_gateway"]:
        return connection
    server = host.stack.topology.first_marquez
    values = found.get("secrets") or {}
    reader: Reader = {"username": secrets.VERIFIER, "password": values.get("gateway_verify_password")}
    return connection | {
        "token": values.get(secrets.token_name(server)),
        "ca_cert": connection["ca_cert"] if server["gateway_tls"]["cert"] else found.get("ca_cert"),
        "reader": reader,
    }


def gateway_secrets(host: Host, chosen: list[Connection]) -> secrets.Store | None:
    """What must be read from Marquez's host to use these connections."""
    return secrets.marquez(host) if any(connection["through_gateway"] for connection in chosen) else None
