"""The OpenLineage listener, for a Spark that someone else installed."""

import os
import re
from typing import Any, TypedDict

from ..inventory import addresses
from ..inventory.hosts import Host
from ..model import engines, lineage, network, secrets
from ..model.connections import Connection
from ..model.producers import BY_ROLE
from ..model.role import Document, Role

PRODUCER = BY_ROLE["spark_lineage"]
VARIABLE = PRODUCER.variable
_PREFIX = "spark.openlineage."
_SHA256 = {
    "1.53.0": {
        "2.12": "9fe28ee2e5b2cb535cd51b6572394bddeb684bf0c58650a698cf7724ce62d94d",
        "2.13": "5d84b0ae7e72909b5aae7ed87df878bf06b28d9ac3005765c3529d0a66dbae6f",
    }
}
_MANAGED = {"namespace": "namespace", "appName": "app_name"}
_PER_RUN = re.compile(r"(parent|rootParent)(Job|Run).*|applicationRunId|context")
_TRANSPORT_KEYS = re.compile(r"transport\.(timeoutInMillis|compression|(headers|urlParams)\.(?!(?i:authorization)$).+)")


class Access(TypedDict):
    listener: Document | None
    source: str | None
    unread: bool


class Settings(engines.Summary, Access):
    pass


def applies(host: Host) -> bool:
    return host.is_in(PRODUCER.group)


def settings(host: Host) -> Settings:
    return {**engines.summary(host, PRODUCER), **with_access(host, {})}


def with_access(host: Host, gateway: secrets.Fetched) -> Access:
    """The options of spark_listener, given what was read from Marquez's host."""
    block, given = lineage.of(host, PRODUCER), host[VARIABLE]
    if not block["enabled"]:
        return {"listener": None, "source": None, "unread": False}
    targets, overrides = engines.targets(host, PRODUCER, gateway), _overrides(host)
    for_transport = {key: overrides.pop(key) for key in list(overrides) if key.startswith("transport.")}
    transports = {target["name"]: _http(target, for_transport) for target in targets}
    own = {"namespace": block["namespace"], **({"appName": given["app_name"]} if given["app_name"] else {})}
    listener = _canary(host) | {
        "jar": _jar(host),
        "network": network.proxy(host),
        "settings": {_PREFIX + key: value for key, value in (own | overrides).items()},
        "transport": transports[targets[0]["name"]]
        if len(targets) == 1
        else {"type": "composite", "transports": transports},
        "secret": any(target["token"] for target in targets),
        "ca_certs": engines.ca_certs(host, targets),
    }
    if given["jar"] and not os.path.isfile(given["jar"]):
        host.fault(f"{VARIABLE}.jar names {given['jar']}, which is no file on the controller.")
    return {"listener": listener, "source": given["jar"], "unread": lineage.is_unread(host, block, gateway)}


def proof(host: Host, marquez: secrets.Fetched) -> engines.Proof:
    return engines.proof(host, PRODUCER, _canary(host), marquez)


def _canary(host: Host) -> Document:
    block = host[VARIABLE]
    place = {key: engines.path(host, VARIABLE, key) for key in ("home", "conf_dir")} | {"user": block["user"]}
    return {"place": place, "group": block["group"], "java_home": engines.path(host, VARIABLE, "java_home")}


def _http(target: Connection, overrides: dict[str, str]) -> Document:
    transport: dict[str, Any] = {"type": "http", "url": target["url"], "endpoint": target["endpoint"]}
    transport["timeoutInMillis"] = target["timeout"] * 1000
    if target["token"]:
        transport["auth"] = {"type": "api_key", "apiKey": target["token"]}
    for key, value in overrides.items():
        name, _, inner = key.removeprefix("transport.").partition(".")
        transport[name] = transport.get(name, {}) | {inner: value} if inner else value
    return transport


def _overrides(host: Host) -> dict[str, str]:
    found = {}
    for key, value in engines.overrides(host, VARIABLE, _PREFIX).items():
        where = f"{VARIABLE}.overrides.{key}"
        if key.startswith("spark."):
            host.fault(f"{where} is not a setting of the listener. Write it in spark-defaults.conf: your lines stay.")
        elif key in _MANAGED:
            host.fault(f"{where} is set by this role. Use {VARIABLE}.{_MANAGED[key]}.")
        elif _PER_RUN.fullmatch(key):
            host.fault(f"{where} belongs to one run, and here every job would have it. Pass it to spark-submit.")
        elif key.partition(".")[0] == "transport" and not _TRANSPORT_KEYS.fullmatch(key):
            host.fault(
                f"{where} is set by this role. Use {VARIABLE}.connection. Of the transport, overrides take "
                "timeoutInMillis, compression, headers and urlParams."
            )
        else:
            found[key] = f"[{';'.join(value)};]" if isinstance(value, list) else value
    return found


def _jar(host: Host) -> Document:
    block = host[VARIABLE]
    advice = "Write a release of openlineage-spark, such as 1.53.0."
    version = host.require(f"{VARIABLE}.version", block["version"], r"\d+\.\d+\.\d+[\w.-]*", advice)
    sums = dict(_SHA256.get(version, {}))
    if given := block["checksum"]:
        advice = 'Write Scala\'s version: "2.12" or "2.13".'
        for scala, text in (given if isinstance(given, dict) else {"2.12": given, "2.13": given}).items():
            host.require(f"A key of {VARIABLE}.checksum", scala, r"2\.1[23]", advice)
            sums[scala] = str(text).strip().lower().removeprefix("sha256:")
            host.require(f"{VARIABLE}.checksum", sums[scala], r"[0-9a-f]{64}", "Write the jar's SHA-256, in hex.")
    elif not sums:
        host.fault(
            f"{VARIABLE}.version is {version}, and this collection knows the checksums of {', '.join(_SHA256)} only. "
            f"Give the jar's SHA-256 as {VARIABLE}.checksum."
        )
    if not addresses.parse(block["repository"]) or re.search("[?#]", block["repository"]):
        host.fault(f"{VARIABLE}.repository is no URL. Write a Maven repository's, with http:// or https://.")
    return {"version": version, "sha256": sums, "repository": block["repository"].rstrip("/")}


ROLE = Role(applies, settings)
