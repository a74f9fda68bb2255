"""The proof. Its settings describe the whole stack, whichever host asks for them."""

from __future__ import annotations

from typing import Any

from ....module_utils.verify.errors import BrokenHop
from ....module_utils.verify.expect import Expectation
from .. import addresses, aliases, connections, secrets, twins
from ..airflow import code, config, database
from ..airflow.lineage import lineage
from ..inventory import Host, Stack
from . import gateway, openlineage

_HOPS_AFTER_THE_RUN = ["emission", "task_emission", "scheduler_emission", "delivery", "namespace"]


def applies(host: Host) -> bool:
    return False


def settings(host: Host) -> dict[str, Any]:
    found: dict[str, Any] = {
        "summary": _summary(host),
        "skipped": _reason_to_skip(host),
        "catalog": _catalog(host.stack),
    }
    if found["skipped"]:
        return found
    reader = _reader(host)
    through_gateway = any(connection["through_gateway"] for connection in _connections(host))
    return found | {
        "host": reader.name,
        "airflow_secrets": secrets.airflow(reader),
        "marquez_secrets": secrets.marquez(reader) if through_gateway else None,
    }


def check(stack: Stack) -> None:
    for host in map(stack.host, stack.topology.members):
        if host["lineage_verify_survey_timeout"] < 0:
            host.fault("lineage_verify_survey_timeout is below 0. Write seconds, or 0 to switch the search off.")
    if stack.topology.airflow:
        _dags(stack.topology.lead)
    for host in map(stack.host, stack.topology.members):
        if host["lineage_verify_dags"] and not (stack.topology.airflow and stack.topology.lead["lineage_verify_dags"]):
            stack.warn(
                "lineage_verify_dags has no effect here: it is read from the first scheduler of the Airflow that "
                "this collection installs. Set it for all hosts."
            )


def _dags(lead: Host) -> list[dict[str, Any]]:
    dags: list[dict[str, Any]] = lead["lineage_verify_dags"]
    for index, dag in enumerate(dags):
        where = f"lineage_verify_dags[{index}]"
        if dag["dag_id"]:
            lead.require(f"{where}.dag_id", dag["dag_id"], r"[\w.-]{1,250}", "Write the DAG's id, not its file.")
        if dag["conf"] and not dag["trigger"]:
            lead.fault(f"{where}.conf would be ignored, since no run is started. Remove it, or set trigger: true.")
        try:
            Expectation({key: dag[key] for key in ("inputs", "outputs", "columns", "tasks")}, where)
        except BrokenHop as failure:
            lead.fault(failure.message)
    return dags


def _catalog(stack: Stack) -> dict[str, Any] | None:
    """The host that lists Marquez's datasets, and how. Marquez's own host needs no login."""
    for host in map(stack.host, [*stack.topology.marquez, *stack.topology.members]):
        own = [connections.declared(host)["marquez"]] if host.name in stack.topology.marquez else []
        for connection in (*own, *openlineage.used(host)):
            if connection["type"] == "marquez" and not connection["through_gateway"]:
                return {
                    "host": host.name,
                    "marquez": connections.read_access(connection),
                    "timeout": host["lineage_verify_timeout"],
                }
    return None


def advice(host: Host, found: dict[str, Any]) -> list[str]:
    """What to say about twins, given the result of marquez_namesakes."""
    if "datasets" not in found:
        return ["Twins were not looked for, since Marquez's host cannot be reached."]
    hosts = [host.stack.host(name) for name in host.stack.topology.members]
    every = list(dict.fromkeys(map(aliases.of, hosts)))
    ignored = {name for other in hosts for name in other["lineage_verify_not_twins"]}

    def resolve(namespace: str, name: str) -> tuple[str, str]:
        for own in every:
            namespace, name = own.resolve(namespace, name)
        return namespace, name

    datasets = [
        dataset
        for dataset in found["datasets"]
        if ignored.isdisjoint(names := (dataset["namespace"], dataset["name"])) and ignored.isdisjoint(resolve(*names))
    ]
    problem = [f"The search for twins ended early: {found['problem']}"] if found["problem"] else []
    return twins.advise(datasets, resolve) + problem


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
        options["marquez"] = connections.read_access(stored)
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
        "dags": _dags(lead),
        "survey_timeout": lead["lineage_verify_survey_timeout"],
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
    if not topology.airflow and host.stack.group("airflow_existing"):
        return "This inventory has no Airflow that this collection installed. The one that was there is proven next."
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
