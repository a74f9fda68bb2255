"""The OpenLineage listener, for a Trino coordinator that someone else installed."""

import re
from typing import TypedDict

from ..inventory import addresses
from ..inventory.hosts import Host
from ..inventory.schema import Block, nearest, shown
from ..model import engines, lineage, secrets
from ..model.connections import Connection
from ..model.producers import BY_ROLE
from ..model.role import Document, Role

PRODUCER = BY_ROLE["trino_lineage"]
VARIABLE = PRODUCER.variable
_PREFIX = "openlineage-event-listener."
_WRITES = ("ALTER_TABLE_EXECUTE", "DATA_DEFINITION", "DELETE", "INSERT", "MERGE", "UPDATE")
_QUERY_TYPES = (*_WRITES, "ANALYZE", "DESCRIBE", "EXPLAIN", "SELECT")
_FACETS = ("trino_metadata", "trino_query_context", "trino_query_statistics")
_MANAGED = {
    "event-listener.name": "enabled",
    "namespace": "namespace",
    "trino.uri": "dataset_uri",
    "trino.include-query-types": "query_types",
    **{f"transport.{key}": "connection" for key in ("type", "url", "endpoint", "api-key")},
}
_FREE = (
    "disabled-facets",
    "job.name-format",
    *(f"transport.{key}" for key in ("compression", "headers", "timeout", "url-params")),
)
_AIRFLOWS_PORT = 8080
_POSTGRESQL_PORT = 5432


class Service(TypedDict):
    unit: str
    restart: bool
    timeout: int
    url: str | None
    ca_cert: str | None


class Access(TypedDict):
    listener: Document | None
    service: Service
    unread: bool


class Settings(engines.Summary, Access):
    pass


def applies(host: Host) -> bool:
    return host.is_in(PRODUCER.group)


def settings(host: Host) -> Settings:
    _canary(host)
    return {**engines.summary(host, PRODUCER), **with_access(host, {})}


def with_access(host: Host, gateway: secrets.Fetched) -> Access:
    """The options of trino_listener, given what was read from Marquez's host."""
    block = lineage.of(host, PRODUCER)
    if not block["enabled"]:
        return {"listener": None, "service": service(host), "unread": False}
    targets = engines.targets(host, PRODUCER, gateway)
    shared = {"namespace": block["namespace"], "trino.include-query-types": ",".join(_query_types(host))}
    files = [shared | _transport(target) | _overrides(host) for target in targets]
    listener: Document = {
        "place": _place(host),
        "java_home": engines.path(host, VARIABLE, "java_home"),
        "dataset_uri": _dataset_uri(host),
        "address": addresses.bracketed(host.address),
        "files": [{_PREFIX + key: value for key, value in file.items()} for file in files],
        "servers": _servers(host) if block["delivery"] == "relay" and host[VARIABLE]["join_catalogs"] else None,
        "ca_certs": engines.ca_certs(host, targets),
    }
    return {"listener": listener, "service": service(host), "unread": lineage.is_unread(host, block, gateway)}


def service(host: Host) -> Service:
    """How Trino is restarted, and seen to be back."""
    block, client = host[VARIABLE], _client(host)
    unit = host.require(f"{VARIABLE}.unit", block["unit"], r"\w[\w:.@-]*", "Write the name of a systemd service.")
    if block["restart_timeout"] < 1:
        host.fault(f"{VARIABLE}.restart_timeout is {block['restart_timeout']}. Write 1 or more seconds.")
    return {
        "unit": f"{unit.removesuffix('.service')}.service",
        "restart": block["restart"],
        "timeout": block["restart_timeout"],
        "url": client["url"],
        "ca_cert": client["ca_cert"],
    }


def proof(host: Host, marquez: secrets.Fetched) -> engines.Proof:
    return engines.proof(host, PRODUCER, _canary(host), marquez)


def _place(host: Host) -> Document:
    return {key: engines.path(host, VARIABLE, key) for key in ("home", "config_dir")}


def _canary(host: Host) -> Document:
    schema = host[VARIABLE]["canary_schema"]
    if schema:
        host.require(f"{VARIABLE}.canary_schema", schema, r"[^.]+\.[^.]+", "Write catalog.schema.")
    found: Document = {"place": _place(host), "client": _client(host), "query_types": _query_types(host)}
    return found | {"schema": schema.split(".") if schema else None}


def _client(host: Host) -> Block:
    client, where = host[VARIABLE]["client"], f"{VARIABLE}.client"
    if client["url"] and (not addresses.parse(client["url"]) or re.search("[@?#]", client["url"])):
        host.fault(f"{where}.url is {shown(client['url'])}. Write http:// or https://, a host and a port.")
    if (client["password"] or client["token"]) and not (client["url"] or "").startswith("https:"):
        host.fault(f"{where} has a login, which Trino takes over HTTPS only. Give an https URL as {where}.url.")
    host.require(f"{where}.user", client["user"], r"[!-9;-~]+", "Write a name in ASCII, with no space or colon.")
    return dict(client) | {"ca_cert": host.certificates(f"{where}.ca_cert", client["ca_cert"])}


def _transport(target: Connection) -> dict[str, str]:
    found = {"type": "HTTP", "url": target["url"], "endpoint": target["endpoint"], "timeout": f"{target['timeout']}s"}
    found |= {"api-key": target["token"]} if target["token"] else {}
    return {f"transport.{key}": value for key, value in found.items()}


def _query_types(host: Host) -> list[str]:
    block = host[VARIABLE]
    names = [name.strip().upper() for name in block["query_types"]] + ["SELECT"] * block["include_select"]
    for name in names:
        if name not in _QUERY_TYPES:
            host.fault(f"{VARIABLE}.query_types has {shown(name)}. The types are: {', '.join(sorted(_QUERY_TYPES))}.")
    if not names:
        host.fault(f"{VARIABLE}.query_types is empty, so nothing would be sent. Name some, or set enabled: false.")
    return sorted(set(names))


def _overrides(host: Host) -> dict[str, str]:
    """Trino does not start with a key or a value that its plugin does not know."""
    found = {}
    for key, value in engines.overrides(host, VARIABLE, _PREFIX).items():
        where, text = f"{VARIABLE}.overrides.{key}", ",".join(value) if isinstance(value, list) else value
        if key in _MANAGED:
            host.fault(f"{where} is set by this role. Use {VARIABLE}.{_MANAGED[key]}.")
        elif key not in _FREE and (meant := nearest(key, [*_FREE, *_MANAGED], 0.8)):
            host.fault(f"{where} is not a setting, and Trino would not start with it. Did you mean {meant}?")
        elif key not in _FREE:
            host.stack.warn(f"{where} is unknown to this collection. Trino does not start unless its plugin knows it.")
        elif key == "disabled-facets":
            for facet in text.split(","):
                host.require(where, facet.strip().lower(), "|".join(_FACETS), f"The facets are: {', '.join(_FACETS)}.")
        elif key == "transport.timeout":
            host.require(where, text, r"\d+(\.\d+)? ?(ms|s|m)", "Write a duration with its unit, such as 5s.")
        found[key] = text
    return found


def _dataset_uri(host: Host) -> str | None:
    """None leaves it to the host, which knows Trino's port."""
    given = host[VARIABLE]["dataset_uri"]
    if not given:
        return _as_airflow_names_it(host)
    parts = addresses.parse(given if "://" in given else f"trino://{given}", ("trino", "http", "https"))
    if not parts or not parts.port or parts.path.strip("/") or re.search("[@?#]", given):
        host.fault(f"{VARIABLE}.dataset_uri is {shown(given)}. Write trino://host:port, as clients reach Trino.")
        return None
    return f"trino://{parts.netloc}"


def _as_airflow_names_it(host: Host) -> str | None:
    """Airflow names a table after the host and port of its connection, whatever the server calls itself."""
    stack = host.stack
    declared = stack.topology.first_scheduler["airflow_connections"] if stack.topology.schedulers else []
    uris = {
        addresses.url("trino", c["host"].strip("[]"), c["port"] or _AIRFLOWS_PORT): c["host"].strip("[]")
        for c in declared
        if c["type"] == "trino" and addresses.is_host((c["host"] or "").strip("[]"))
    }
    mine = [uri for uri, name in uris.items() if name in (host.name, host.address) or name.startswith(f"{host.name}.")]
    if not mine and len(stack.group("trino_coordinator")) == 1:
        mine = list(uris)
    if uris and len(mine) != 1:
        stack.warn(
            f"airflow_connections reach Trino at {' and '.join(uris)}, and which of these is {host.name} is unclear. "
            f"Set {VARIABLE}.dataset_uri, or Airflow and Trino may name one table differently."
        )
    return mine[0] if len(mine) == 1 else None


def _servers(host: Host) -> list[Document]:
    """Airflow's name for each PostgreSQL that it connects to, with the hosts that are known to be that server."""
    topology = host.stack.topology
    found = []
    for connection in topology.first_scheduler["airflow_connections"] if topology.schedulers else []:
        name, port = (connection["host"] or "").strip("[]"), connection["port"] or _POSTGRESQL_PORT
        if connection["type"] != "postgres" or not addresses.is_host(name):
            continue
        if addresses.is_loopback(name):
            # With tasks on several hosts, it is another server on each.
            runners = topology.workers or topology.schedulers
            names, machines = [], [host.stack.host(runners[0])] if len(runners) == 1 else []
        else:
            names, machines = [name], [m for m in host.stack.members() if name in (m.name, m.address)]
        names += [known for machine in machines for known in (machine.name, machine.address)]
        found.append(
            {
                "namespace": addresses.url("postgres", name, port),
                "hosts": sorted({addresses.bracketed(known).lower() for known in names}),
                "port": port,
                "database": connection["schema"],
            }
        )
    return found


ROLE = Role(applies, settings)
