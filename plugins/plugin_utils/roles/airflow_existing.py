"""Lineage for an Airflow that this collection did not install."""

from typing import TypedDict

import yaml

from ...module_utils.host import paths
from ..inventory.hosts import Host
from ..inventory.topology import AIRFLOW_GROUPS
from ..model import components, connections, coverage, lineage, network, secrets
from ..model.coverage import Coverage, RemoteRelays
from ..model.producers import BY_ROLE
from ..model.role import Document, Environment, File, Role
from . import lineage_agent, openlineage
from .airflow.provider import client_config, provider_options

GROUP = BY_ROLE["airflow_existing"].group
_FOLDER = str(paths.EXISTING_CONFIG)
_UNIT = r"[A-Za-z0-9_][A-Za-z0-9:_.-]*(@[A-Za-z0-9:_.\\-]+)?(?<!\.target)(?<!\.socket)(?<!\.timer)"


class Settings(TypedDict):
    enabled: bool
    airflow: Document | None
    run_as_users: list[str]
    restart: bool
    drain: components.Drain
    gateway_secrets: secrets.Store | None
    unused: list[str]
    coverage: Coverage


class Provider(TypedDict):
    options: dict[str, str]
    files: list[File]
    spools: list[str]
    event_file: str | None
    network: dict[str, str]


class Request(RemoteRelays):
    proof: Document
    hosts: list[str]


def applies(host: Host) -> bool:
    return host.is_in(GROUP)


def settings(host: Host) -> Settings:
    block = lineage.of_airflow(host)
    if managed := [group for group in ("airflow", *AIRFLOW_GROUPS) if host.is_in(group)]:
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
        "airflow": _airflow(host) if block["enabled"] else None,
        "run_as_users": host["airflow_run_as_users"],
        "restart": host["airflow_existing_restart"],
        "drain": components.drain(host),
        "gateway_secrets": connections.gateway_secrets(host, block["connections"]),
        "unused": _unused(host),
        "coverage": coverage.of(host, "airflow_lineage", block, f"the Airflow on {host.name}"),
    }


def environments(host: Host) -> list[Environment]:
    """What a bundle holds for this role. What is installed is unknown there, so it is the newest provider."""
    enabled = lineage.of_airflow(host)["enabled"]
    return [{"packages": ["apache-airflow-providers-openlineage"]}] if enabled else []


def _airflow(host: Host) -> Document:
    if not host["airflow_existing_virtualenv"]:
        host.fault("airflow_existing_virtualenv is missing. Give the folder on the host that holds bin/airflow.")
    if not host["airflow_existing_units"]:
        host.fault("airflow_existing_units is missing. List Airflow's services on the host, such as airflow-scheduler.")
    advice = "Write the name of one systemd service, with no pattern, path or target."
    units = [host.require("airflow_existing_units", name, _UNIT, advice) for name in host["airflow_existing_units"]]
    variables = {key: f"airflow_existing_{key}" for key in ("virtualenv", "home")}
    folders = {key: host.host_path(name, host[name]) if host[name] else None for key, name in variables.items()}
    return {
        **folders,
        "units": list(dict.fromkeys(f"{name.removesuffix('.service')}.service" for name in units)),
        "keep_namespace": not host["airflow_lineage"]["namespace"],
        "replace_transport": host["airflow_existing_replace_transport"],
    }


def _unused(host: Host) -> list[str]:
    """What no other role needs on the host, once Airflow is as it was."""
    needed = {"relays": openlineage.applies(host), "agent": lineage_agent.applies(host)}
    return [part for part in needed if not needed[part]]


def provider(host: Host, gateway: secrets.Fetched) -> Provider:
    """The provider's options and files, given what was read from Marquez's host."""
    block, client = lineage.of_airflow(host), client_config(host, gateway, _FOLDER)
    options = provider_options(host, [])
    # Providers that fit an older Airflow lack emission_policy. The host chooses between it and what it replaces.
    options |= {"config_path": f"{_FOLDER}/openlineage.yml", "disable_source_code": not block["source_code"]}
    if block["disabled_operators"]:
        options["disabled_for_operators"] = ";".join(block["disabled_operators"])
    config: File = {
        "path": str(options["config_path"]),
        "content": f"# Managed by lineage.stack. Set airflow_lineage.\n{yaml.safe_dump(client['config'])}",
        "keep": client["unread"],
    }
    if client["secret"]:
        config |= {"secret": True, "group": "lineage-spool", "mode": "0640"}
    return {
        "options": {name: str(value) for name, value in options.items()},
        "files": [config, *client["ca_files"]],
        "spools": [connection["name"] for connection in lineage.relayed(block)],
        "event_file": block["file"],
        "network": network.environment(host),
    }


def request(host: Host, gateway: secrets.Fetched) -> Request:
    """The options of the proof, given what was read from Marquez's host."""
    block = lineage.of_airflow(host)
    chosen = [connections.with_gateway_access(host, connection, gateway) for connection in coverage.provable(block)]
    stored, destination = coverage.stored(chosen), lineage.destination(host)
    # Hosts that send to the same place may be one Airflow, whose task can run on any of them.
    asked = {
        peer.name: coverage.relays_to_ask(peer, chosen)
        for peer in map(host.stack.host, host.stack.group(GROUP))
        if lineage.destination(peer) == destination
    }
    remote = coverage.remote_relays(asked, chosen)
    proof: Document = {
        "marquez": connections.read_access(stored) if stored else None,
        "namespace": block["namespace"],
        "relays": None if remote["remote_relays"] else asked[host.name],
        "timeout": host["lineage_verify_timeout"],
        "lineage_timeout": host["lineage_verify_event_timeout"],
    }
    return {"proof": proof, "hosts": list(asked), **remote}


ROLE = Role(applies, settings, environments=environments)
