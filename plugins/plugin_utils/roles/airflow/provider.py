"""The provider's options, and openlineage.yml."""

from __future__ import annotations

import json
from typing import Any

from ...inventory.hosts import Host
from ...inventory.schema import boolean
from ...model import connections, paths

_NOTE_PARAMS = "lineage_agent.airflow_lineage.secrets.note_params"
OFF_SWITCHES = ("AIRFLOW__OPENLINEAGE__DISABLED", "OPENLINEAGE_DISABLED")
_IMPORT_PATH = r"[A-Za-z_]\w*(\.[A-Za-z_]\w*)+"


def lineage(host: Host) -> dict[str, Any]:
    block = connections.lineage(host, "airflow_lineage")
    for key in ("extractors", "custom_run_facets", "disabled_operators"):
        for path in block[key]:
            host.require(f"airflow_lineage.{key}", path, _IMPORT_PATH, "Write an import path: module.Name.")
    if block["file"]:
        host.host_path("airflow_lineage.file", block["file"])
    if is_disabled_by_environment(host):
        block |= {"enabled": False, "connections": []}
    return block


def is_disabled_by_environment(host: Host) -> bool:
    return any(boolean(host["airflow_env"].get(name)) for name in OFF_SWITCHES)


def provider_options(host: Host, user_rules: list[Any]) -> dict[str, Any]:
    block = lineage(host)
    if not block["enabled"]:
        return {"disabled": True}
    rules: list[Any] = [{"scope": {}, "controls": {"include_source_code": block["source_code"]}}]
    rules += [{"scope": {"operator": path}, "controls": {"emit": False}} for path in block["disabled_operators"]]
    options = {
        "config_path": f"{paths.CONFIG}/openlineage.yml",
        "namespace": block["namespace"],
        # The provider kills its own work after this long, and the event is lost. A busy host exceeds the default 10.
        "execution_timeout": 60,
        "spark_inject_parent_job_info": True,
        "emission_policy": json.dumps(rules + user_rules),
    }
    named = {"extractors": block["extractors"], "custom_run_facets": [_NOTE_PARAMS, *block["custom_run_facets"]]}
    return options | {key: ";".join(found) for key, found in named.items() if found}


def client_config(host: Host, gateway: dict[str, Any], folder: str = paths.CONFIG) -> dict[str, Any]:
    """openlineage.yml, with the CA files that it names."""
    block = lineage(host)
    direct = [connections.with_gateway_access(host, c, gateway) for c in block["connections"]]
    direct = direct if block["delivery"] == "direct" else []
    spools = [] if direct else [f"{connections.SPOOLS}/{c['name']}" for c in block["connections"]]
    transport = {"type": "lineage_agent.transport.SpoolTransport", "airflow": True, "spools": spools}
    outputs = {"console": block["console"], "file": block["file"], "http": [_http(c, folder) for c in direct]}
    return {
        "config": {"transport": transport | {key: value for key, value in outputs.items() if value}},
        "ca_files": [{"path": _ca_file(c, folder), "content": c["ca_cert"]} for c in direct if c["ca_cert"]],
        "secret": any(connection["token"] for connection in direct),
        "unread": any(c["through_gateway"] and not c["token"] for c in direct),
    }


def _ca_file(connection: dict[str, Any], folder: str) -> str:
    return f"{folder}/ca-{connection['name']}.pem"


def _http(connection: dict[str, Any], folder: str) -> dict[str, Any]:
    # The client joins these two as URLs: a prefix survives only with the slash on the first.
    transport = {
        "url": f"{connection['post_url']}/",
        "endpoint": f".{connection['endpoint']}",
        "timeout": connection["timeout"],
    }
    if connection["ca_cert"]:
        transport["ca_cert"] = _ca_file(connection, folder)
    if connection["token"]:
        transport["auth"] = {"type": "api_key", "apiKey": connection["token"]}
    return transport
