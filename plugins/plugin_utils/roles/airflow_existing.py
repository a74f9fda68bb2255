"""Lineage for an Airflow that this collection did not install."""

from __future__ import annotations

import json
from typing import Any

import yaml

from .. import registry
from ..inventory.hosts import Host
from ..inventory.topology import AIRFLOW_GROUPS
from ..model import connections, coverage, secrets
from . import lineage_verify, openlineage, stack_host
from .airflow import services
from .airflow.provider import client_config, lineage, provider_options

__all__ = ["lineage"]

GROUP = "airflow_existing"
_FOLDER = "/etc/lineage-stack/airflow"
_UNIT = r"[A-Za-z0-9_][A-Za-z0-9:_.-]*(@[A-Za-z0-9:_.\\-]+)?(?<!\.target)(?<!\.socket)(?<!\.timer)"


def applies(host: Host) -> bool:
    return host.name in host.stack.group(GROUP)


def settings(host: Host) -> dict[str, Any]:
    block = lineage(host)
    if managed := [group for group in ("airflow", *AIRFLOW_GROUPS) if host.name in host.stack.group(group)]:
        host.fault(
            f"The host is in both {GROUP} and {managed[0]}, where this collection installs an Airflow of its own. "
            f"Keep it in one of them. {GROUP} must not be a child of airflow."
        )
    if host["airflow_lineage"]["enabled"] and not (block["enabled"] or connections.declared(host)):
        host.fault(
            f"A host in {GROUP} has nowhere to send its lineage. Put a host in the group marquez, "
            "set airflow_lineage.connection, or set airflow_lineage.enabled: false."
        )
    return {
        "enabled": block["enabled"],
        "direct": block["delivery"] == "direct",
        "airflow": _airflow(host) if block["enabled"] else None,
        "run_as_users": host["airflow_run_as_users"],
        "restart": host["airflow_existing_restart"],
        "drain": services.drain(host),
        "gateway_secrets": _gateway_secrets(host, block),
        "unused": _unused(host),
        "coverage": coverage.of(host, "airflow_lineage", block, f"the Airflow on {host.name}"),
    }


def environments(host: Host) -> list[dict[str, Any]]:
    """What a bundle holds for this role. What is installed is unknown there, so it is the newest provider."""
    return (
        [{"lock_file": None, "packages": ["apache-airflow-providers-openlineage"]}] if lineage(host)["enabled"] else []
    )


def _airflow(host: Host) -> dict[str, Any]:
    if not host["airflow_existing_virtualenv"]:
        host.fault("airflow_existing_virtualenv is missing. Give the folder on the host that holds bin/airflow.")
    if not host["airflow_existing_units"]:
        host.fault("airflow_existing_units is missing. List Airflow's services on the host, such as airflow-scheduler.")
    advice = "Write the name of one systemd service, with no pattern, path or target."
    units = [host.require("airflow_existing_units", name, _UNIT, advice) for name in host["airflow_existing_units"]]
    variables = {key: f"airflow_existing_{key}" for key in ("virtualenv", "home")}
    paths = {key: host.host_path(name, host[name]) if host[name] else None for key, name in variables.items()}
    return paths | {
        "units": list(dict.fromkeys(f"{name.removesuffix('.service')}.service" for name in units)),
        "keep_namespace": not host["airflow_lineage"]["namespace"],
        "replace_transport": host["airflow_existing_replace_transport"],
    }


def _gateway_secrets(host: Host, block: dict[str, Any]) -> dict[str, Any] | None:
    if not any(connection["through_gateway"] for connection in block["connections"]):
        return None
    store = secrets.marquez(host)
    wanted = [item for item in store["wanted"] if item["name"].startswith(("gateway_token", "gateway_verify"))]
    return {"host": store["host"], "wanted": wanted}


def _unused(host: Host) -> list[str]:
    """What no other role needs on the host, once Airflow is as it was."""
    needed = {"relays": "openlineage", "agent": "lineage_agent"}
    return [part for part, role in needed.items() if not registry.role(role).applies(host)]


def provider(host: Host, gateway: dict[str, Any]) -> dict[str, Any]:
    """The provider's options and files, given what was read from Marquez's host."""
    block, client = lineage(host), client_config(host, gateway, _FOLDER)
    options = provider_options(host, [])
    # Providers that fit an older Airflow lack emission_policy. The host chooses between it and what it replaces.
    options |= {"config_path": f"{_FOLDER}/openlineage.yml", "disable_source_code": not block["source_code"]}
    options["spark_inject_parent_job_info"] = True
    if block["disabled_operators"]:
        options["disabled_for_operators"] = ";".join(block["disabled_operators"])
    config = {
        "path": options["config_path"],
        "content": f"# Managed by lineage.stack. Set airflow_lineage.\n{yaml.safe_dump(_plain(client['config']))}",
        "keep": client["unread"],
    }
    if client["secret"]:
        config |= {"secret": True, "group": "lineage-spool", "mode": "0640"}
    relayed = block["connections"] if block["delivery"] == "relay" else []
    return {
        "options": {name: str(value) for name, value in options.items()},
        "files": [config, *client["ca_files"]],
        "spools": [connection["name"] for connection in relayed],
        "event_file": block["file"],
        "network": stack_host.network(host),
    }


def _plain(value: Any) -> Any:
    """Ansible's own kinds of text and numbers are unknown to YAML's writer."""
    return json.loads(json.dumps(value))


def request(host: Host, gateway: dict[str, Any]) -> dict[str, Any]:
    """The options of the proof, given what was read from Marquez's host."""
    block = lineage(host)
    chosen = [connections.with_gateway_access(host, connection, gateway) for connection in coverage.provable(block)]
    stored = next((connection for connection in chosen if connection["type"] == "marquez"), None)
    marquez = connections.read_access(stored) if stored else None
    # Hosts that send to the same place may be one Airflow, whose task can run on any of them.
    peers = [peer for peer in map(host.stack.host, host.stack.group(GROUP)) if _destination(peer) == _destination(host)]
    relays = {
        peer.name: [
            {
                "name": relay["name"],
                "url": relay["status_url"],
                "stored": bool(stored and relay["name"] == stored["name"]),
            }
            for relay in openlineage.relays(peer)
            if lineage(peer)["delivery"] == "relay" and any(relay["name"] == each["name"] for each in chosen)
        ]
        for peer in peers
    }
    remote = {name: found for name, found in relays.items() if found and len(peers) > 1}
    return {
        "proof": {
            "marquez": marquez,
            "namespace": block["namespace"],
            "relays": None if remote else relays[host.name],
            "timeout": host["lineage_verify_timeout"],
            "lineage_timeout": host["lineage_verify_event_timeout"],
        },
        "hosts": list(relays),
        "remote_relays": remote,
        "hops_to_judge_again": lineage_verify._HOPS_AFTER_THE_RUN if remote else [],
        "read_back_is_enough": stored is not None and len(chosen) == 1,
    }


def _destination(host: Host) -> tuple[str, list[str]]:
    block = lineage(host)
    return block["namespace"], [connection["name"] for connection in block["connections"]]
