"""The proof. Its settings describe the whole stack, whichever host asks for them."""

from __future__ import annotations

from typing import Any

from .. import addresses, connections, secrets
from ..airflow import code, config, database
from ..airflow.lineage import lineage
from ..inventory import Host
from . import gateway, openlineage

_HOPS_AFTER_THE_RUN = ["emission", "task_emission", "scheduler_emission", "delivery", "namespace"]


def applies(host: Host) -> bool:
    return False


def settings(host: Host) -> dict[str, Any]:
    found: dict[str, Any] = {"summary": _summary(host), "skipped": _reason_to_skip(host)}
    if found["skipped"]:
        return found
    reader = _reader(host)
    through_gateway = any(connection["through_gateway"] for connection in _connections(host))
    return found | {
        "host": reader.name,
        "airflow_secrets": secrets.airflow(reader),
        "marquez_secrets": secrets.marquez(reader) if through_gateway else None,
    }


def request(host: Host, keys: dict[str, Any], marquez: dict[str, Any]) -> dict[str, Any]:
    """The options of openlineage_verify, given what was read from the hosts of the secrets."""
    stack, topology = host.stack, host.stack.topology
    reader, lead = _reader(host), topology.lead
    chosen = [connections.with_gateway_access(reader, connection, marquez) for connection in _connections(host)]
    stored = next((connection for connection in chosen if connection["type"] == "marquez"), None)
    workers = code.canary_tasks(stack)
    password = keys["secrets"]["airflow_verify_password"]
    options: dict[str, Any] = {
        "airflow": {"url": config.local_url(reader), "username": secrets.VERIFIER, "password": password},
        "marquez": None,
        "namespace": lineage(lead)["namespace"],
        "expect": {"tasks": dict.fromkeys(workers or ["copy"], _canary_lineage(lead))},
        "task_hosts": workers,
        "worker_concurrency": {name: stack.host(name)["airflow_worker_concurrency"] for name in workers.values()},
        "timeout": lead["lineage_verify_timeout"],
        "lineage_timeout": lead["lineage_verify_event_timeout"],
    }
    if stored:
        login = stored["reader"] or {"token": stored["token"]}
        options["marquez"] = {"url": stored["url"], "ca_cert": stored["ca_cert"], **login}
    relays = {
        name: [
            {
                "name": relay["name"],
                "url": relay["status_url"],
                "stored": bool(stored and relay["name"] == stored["name"]),
            }
            for relay in openlineage.relays(stack.host(name))
        ]
        for name in topology.airflow
    }
    alone = len(topology.airflow) == 1
    # Relays listen on loopback, so those of a cluster are asked on their own hosts.
    remote = {} if alone else {name: found for name, found in relays.items() if found}
    return options | {
        "relays": (relays[reader.name] or None) if alone else None,
        "remote_relays": remote,
        "hops_to_judge_again": _HOPS_AFTER_THE_RUN if remote else [],
        "read_back_is_enough": stored is not None and len(chosen) == 1,
    }


def _reader(host: Host) -> Host:
    return host.stack.host(host.stack.topology.webservers[0])


def _connections(host: Host) -> list[dict[str, Any]]:
    """The lead's connections, as the reader's host reaches them."""
    own = connections.declared(_reader(host))
    return [own.get(connection["name"], connection) for connection in lineage(host.stack.topology.lead)["connections"]]


def _canary_lineage(lead: Host) -> dict[str, Any]:
    prefix = f"{database.metadata(lead)['canary_name']}.{code.canary_schema(lead)}"
    orders, totals = f"{prefix}.orders", f"{prefix}.totals"
    columns = {f"{totals}.customer_id": [f"{orders}.customer_id"], f"{totals}.total": [f"{orders}.amount"]}
    return {"inputs": [orders], "outputs": [totals], "columns": columns}


def _reason_to_skip(host: Host) -> str | None:
    topology = host.stack.topology
    if not topology.airflow:
        return "This inventory has no Airflow, so there is no DAG run to prove."
    block = lineage(topology.lead)
    if not block["connections"]:
        return (
            f"Lineage is off, so nothing was proven: {topology.lead.name} sends to no backend. "
            "It takes a host in the group marquez or an airflow_lineage.connection, and airflow_lineage.enabled."
        )
    if topology.workers and not code.canary_tasks(host.stack):
        return "Lineage is off on every worker, so nothing was proven."
    if block["delivery"] == "direct" and all(connection["type"] != "marquez" for connection in block["connections"]):
        return "Lineage is UNPROVEN: with delivery: direct there is no relay to ask, and no Marquez to read back."
    return None


def _summary(host: Host) -> list[str]:
    stack, topology = host.stack, host.stack.topology
    lines = []
    if topology.airflow:
        server = _reader(host)
        lines.append(f"Airflow: {config.public_url(server)}{_tunnel(server, config.public_url(server))}")
        if server["airflow_ldap"] or server["airflow_oidc"]:
            lines.append("  Log in with your company account.")
        else:
            password = f"Password, on {topology.keeper}: sudo cat {secrets.FOLDER}/airflow_admin_password"
            lines.append(f"  Log in as {topology.lead['airflow_admin']['username']}. {password}")
        if mute := [name for name in topology.airflow if not lineage(stack.host(name))["enabled"]]:
            lines.append(f"  Lineage is off on {', '.join(mute)}.")
    for server in map(stack.host, topology.marquez):
        if gateway.fronts_marquez(server):
            lines.append(f"Marquez: {gateway.url(server, 'marquez')}")
            file = f"{secrets.FOLDER}/gateway_admin_password"
            lines.append(f"  Log in as admin. Password, on {topology.marquez[0]}: sudo cat {file}")
        else:
            port = server["marquez_web_port" if server["marquez_web_enabled"] else "marquez_port"]
            url = addresses.url("http", addresses.LOOPBACK, port)
            lines.append(f"Marquez{'' if server['marquez_web_enabled'] else ' API'}: {url}{_tunnel(server, url)}")
    return lines


def _tunnel(server: Host, url: str) -> str:
    parts = addresses.parse(url)
    if not parts or parts.hostname != addresses.LOOPBACK:
        return ""
    return f" on {server.name} (from here: ssh -L {parts.port}:{addresses.LOOPBACK}:{parts.port} {server.address})"
