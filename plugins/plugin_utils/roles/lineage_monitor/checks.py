"""The table checks of the inventory."""

import dataclasses
import hashlib
from collections import Counter
from contextlib import suppress
from typing import TypedDict
from urllib.parse import quote, urlencode

from ....module_utils.host import paths, platform
from ...inventory import addresses
from ...inventory.hosts import Host, Stack
from ...inventory.schema import Block, shown
from ...model import agent
from ...model.databases import Tls
from ...model.role import Document, File
from . import placement
from .files import file

_OWN_KEYS = ("kind", "database", "every_minutes", "at", "host")
_SOURCES = ("host", "connection", "url_file", "path")
_MONITORS_OWN = ("scheduler", "marquez", "store", "jobs", "datasets", "stale-datasets", "canary")
_DAY_MINUTES = 1440


class Entry(TypedDict):
    kind: str
    settings: Block
    database: Document
    every_minutes: int


@dataclasses.dataclass(frozen=True)
class Declared:
    name: str
    entry: Entry  # as the agent reads it
    owner: str
    times: list[str]
    files: list[File]


def on(host: Host) -> list[Declared]:
    """Validates every check that the host sees, and returns those that it has."""
    for name, count in Counter(placement.names(host)).items():
        if count > 1:
            host.fault(f"lineage_checks has the name {shown(name)} {count} times. Give each check its own.")
    found = [(check, _declared(host, f"lineage_checks[{n}]", check)) for n, check in enumerate(host["lineage_checks"])]
    return [declared for check, declared in found if placement.has_check(host, check)]


def check_stack(stack: Stack) -> None:
    first: dict[str, tuple[Host, Block]] = {}
    for host in stack.members():
        on(host)
        for check in host["lineage_checks"]:
            name = shown(check["name"])
            other, same = first.setdefault(check["name"], (host, check))
            if other is not host and same != check:
                stack.fault(f"The check {name} differs between {other.name} and {host.name}. Give each its own name.")
            owner = placement.owner(host, check)
            if owner not in stack.topology.members or check["name"] not in placement.names(stack.host(owner)):
                stack.fault(
                    f"The check {name} has host {shown(owner)}, which is not in the stack's groups or does not see it. "
                    "Write the inventory name of a host whose lineage_checks has this check."
                )
            elif stack.host(owner)["lineage_monitor_enabled"] is False:
                stack.warn(f"The check {name} does not run, as lineage_monitor_enabled is false on {owner}.")


def _declared(host: Host, where: str, check: Block) -> Declared:
    advice = "It names a unit: use up to 64 letters, digits, hyphens, dots and underscores."
    name = host.require(f"{where}.name", check["name"], r"[A-Za-z0-9][A-Za-z0-9_.-]{0,63}", advice)
    if name in _MONITORS_OWN:
        host.fault(f"{where}.name is {name}, which is one of the monitor's own checks. Choose another.")
    minutes, times = _schedule(host, where, check)
    owner = placement.owner(host, check)
    database, files = _database(host, f"{where}.database", check["database"])
    entry: Entry = {
        "kind": check["kind"],
        "settings": _settings(host, where, check),
        "database": database,
        "every_minutes": minutes if owner == host.name else 0,
    }
    return Declared(name, entry, owner, times, files)


def _settings(host: Host, where: str, check: Block) -> Block:
    given = {key: value for key, value in check.items() if value is not None and key not in _OWN_KEYS}
    for key, value in given.items():
        if key.endswith("_percent") and isinstance(value, str):  # from a template or an INI file
            with suppress(ValueError):
                given[key] = float(value.removesuffix("%"))
    if not (shape := agent.module("monitoring.checks.definitions").KINDS.get(check["kind"])):
        return given
    fields = {field.name: field.default for field in dataclasses.fields(shape)}
    faults = [f".{key} has no effect on a {shape.kind} check. Remove it." for key in given if key not in fields]
    needed = (key for key, default in fields.items() if default is dataclasses.MISSING and key not in given)
    faults += [f".{key} is missing. A {shape.kind} check needs it." for key in needed]
    if not faults and given["table"] and given["name"]:
        try:
            shape(**given)
        except ValueError as error:
            faults.append(f": {error}")
    for fault in faults:
        host.fault(where + fault)
    return given


def _schedule(host: Host, where: str, check: Block) -> tuple[int, list[str]]:
    minutes = check["every_minutes"]
    if check["at"]:
        if minutes is not None:
            host.fault(f"{where} has both at and every_minutes. Keep one.")
        return _DAY_MINUTES, host.times_of_day(f"{where}.at", check["at"])
    if minutes is not None and not 0 <= minutes <= 31 * _DAY_MINUTES:
        host.fault(f"{where}.every_minutes is {minutes}. Write 1 to {31 * _DAY_MINUTES}, or 0 for no timer.")
    return 60 if minutes is None else minutes, []


def _database(host: Host, where: str, block: Block) -> tuple[Document, list[File]]:
    given = {key: value for key, value in block.items() if value is not None}
    sources = [key for key in _SOURCES if key in given]
    if len(sources) != 1:
        host.fault(
            f"{where} has {' and '.join(sources) or 'no source'}. "
            "Give one of host, connection and url_file for PostgreSQL, or path for DuckDB."
        )
        return {}, []
    (source,) = sources
    allowed = {"host": given.keys(), "path": (source,)}.get(source, (source, "sslmode", "ca_cert"))
    for key in sorted(given.keys() - allowed):
        host.fault(f"{where}.{key} has no effect beside {source}. Remove it.")
    for key in sorted(given.keys() & {"path", "url_file", "password_file"}):
        host.require(f"{where}.{key}", given[key], r"/.*[^/\n]", "Write the absolute path of a file on the host.")
    if source == "path":
        return {source: given[source]}, []
    if source == "url_file":
        tls, files = _tls(host, where, given)
        # Only the host knows the URL. Its own options come first, and a local server needs none unless it is asked for.
        return {source: given[source], "tls": tls, "tls_if_local": len(given) > 1}, files
    if source == "connection":
        return (
            _server(host, where, {**found, **given}) if (found := _connection(host, where, given[source])) else ({}, [])
        )
    for key in ("name", "user"):
        if key not in given:
            host.fault(f"{where}.{key} is missing. A PostgreSQL server needs name and user.")
    if "password" in given and "password_file" in given:
        host.fault(f"{where} has both password and password_file. Keep one.")
    return _server(host, where, {"name": "", "user": "", **given})


def _connection(host: Host, where: str, name: str) -> Block | None:
    topology = host.stack.topology
    entries = [
        *(topology.first_scheduler["airflow_connections"] if topology.schedulers else ()),
        *host["airflow_connections"],
    ]
    known = {entry["id"]: entry for entry in entries if entry["type"] == "postgres"}
    if not (entry := known.get(name)):
        advice = f"Those are: {', '.join(known)}." if known else "Declare it there, or give host, name and user."
        host.fault(f"{where}.connection is {shown(name)}, which is no postgres entry of airflow_connections. {advice}")
        return None
    if not (entry["host"] and entry["schema"] and entry["login"]):
        host.fault(f"{where}.connection is {shown(name)}, which lacks host, schema or login in airflow_connections.")
        return None
    tls = {key: str(value) for key, value in (entry["extra"] or {}).items() if key in ("sslmode", "sslrootcert")}
    return {key: entry[key] for key in ("host", "port", "password")} | {
        "name": entry["schema"],
        "user": entry["login"],
        **tls,
    }


def _server(host: Host, where: str, given: Block) -> tuple[Document, list[File]]:
    tls, files = _tls(host, where, given)
    server = {"host": host.hostname(f"{where}.host", given["host"]), "port": given.get("port") or 5432}
    return {"url": url({**given, **server}, tls), "password_file": given.get("password_file")}, files


def _tls(host: Host, where: str, given: Block) -> tuple[Tls, list[File]]:
    pem = host.certificates(f"{where}.ca_cert", given.get("ca_cert"))
    files = [file(f"database-{hashlib.sha256(pem.encode()).hexdigest()[:12]}.pem", pem)] if pem else []
    ca_file = files[0]["path"] if files else given.get("sslrootcert")
    local = addresses.is_loopback(given.get("host", "")) and not ca_file
    mode = given.get("sslmode", "prefer" if local else "verify-full")
    mode = "verify-ca" if mode == "require" and ca_file else mode
    if not mode.startswith("verify"):
        return {"sslmode": mode}, []
    topology = host.stack.topology
    ours = topology.multi_host and topology.database and given.get("host") == host.stack.host(topology.database).address
    return {"sslmode": mode, "sslrootcert": ca_file or (str(paths.HOST_CA) if ours else platform.TRUST_STORE)}, files


def url(server: Block, tls: Tls) -> str:
    login = ":".join(quote(part, safe="") for part in (server["user"], server.get("password")) if part)
    address = f"{addresses.bracketed(server['host'])}:{server['port']}"
    return f"postgresql://{login}@{address}/{quote(server['name'], safe='')}?{urlencode(tls, quote_via=quote)}"
