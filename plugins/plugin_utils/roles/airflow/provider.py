"""The provider's options, and openlineage.yml."""

import json
from typing import Any, TypedDict

from ....module_utils.host import paths
from ...inventory.hosts import Host
from ...model import connections, lineage, relays, secrets
from ...model.role import Document, File

_STARTUP = "lineage_agent.airflow_lineage.startup.Startup"
_NOTE_PARAMS = "lineage_agent.airflow_lineage.secrets.note_params"
# The provider kills its own work after this long, and the event is lost. A busy host exceeds the default 10.
EXECUTION_TIMEOUT = 60


class Client(TypedDict):
    config: Document  # openlineage.yml
    ca_files: list[File]
    secret: bool
    unread: bool  # whether a token from Marquez's host is missing


def provider_options(host: Host, user_rules: list[Any]) -> Document:
    block = lineage.of_airflow(host)
    if not block["enabled"]:
        return {"disabled": True}
    rules: list[Any] = [{"scope": {}, "controls": {"include_source_code": block["source_code"]}}]
    rules += [{"scope": {"operator": path}, "controls": {"emit": False}} for path in block["disabled_operators"]]
    options: Document = {
        "config_path": f"{paths.AIRFLOW_CONFIG}/openlineage.yml",
        "namespace": block["namespace"],
        "execution_timeout": EXECUTION_TIMEOUT,
        "spark_inject_parent_job_info": True,
        "emission_policy": json.dumps(rules + user_rules),
    }
    own = {
        "extractors": [_STARTUP, *block["extractors"]],
        "custom_run_facets": [_NOTE_PARAMS, *block["custom_run_facets"]],
    }
    return options | {key: ";".join(found) for key, found in own.items()}


def client_config(host: Host, gateway: secrets.Fetched, folder: str = str(paths.AIRFLOW_CONFIG)) -> Client:
    block = lineage.of_airflow(host)
    direct = [connections.with_gateway_access(host, c, gateway) for c in lineage.direct(block)]
    spools = [f"{paths.SPOOLS}/{c['name']}" for c in lineage.relayed(block)]
    transport = {"type": "lineage_agent.transport.SpoolTransport", "airflow": True, "spools": spools}
    transport["notes"] = str(paths.RUN_NOTES)
    if spools:
        # For the clients that tasks start, which take one URL. Airflow's relays are the host's first.
        transport["relay"] = relays.on(host)[0]["status_url"]
    outputs = {"console": block["console"], "file": block["file"], "http": [_http(c, folder) for c in direct]}
    return {
        "config": {"transport": transport | {key: value for key, value in outputs.items() if value}},
        "ca_files": [{"path": _ca_file(c, folder), "content": c["ca_cert"]} for c in direct if c["ca_cert"]],
        "secret": any(connection["token"] for connection in direct),
        "unread": lineage.is_unread(host, block, gateway),
    }


def _ca_file(connection: connections.Connection, folder: str) -> str:
    return f"{folder}/ca-{connection['name']}.pem"


def _http(connection: connections.Connection, folder: str) -> Document:
    # The client joins these two as URLs: a prefix survives only with the slash on the first.
    transport: Document = {
        "url": f"{connection['post_url']}/",
        "endpoint": f".{connection['endpoint']}",
        "timeout": connection["timeout"],
    }
    if connection["ca_cert"]:
        transport["ca_cert"] = _ca_file(connection, folder)
    if connection["token"]:
        transport["auth"] = {"type": "api_key", "apiKey": connection["token"]}
    return transport
