"""The proof. Its settings describe the whole stack, whichever host asks for them."""

from __future__ import annotations

from typing import Any

from ....module_utils.verify.errors import BrokenHop
from ....module_utils.verify.expect import Expectation
from ...inventory.hosts import Host, Stack
from ...inventory.topology import ENGINE_GROUPS
from ...model import aliases, connections, coverage, secrets
from .. import openlineage
from ..airflow import code, config, database
from ..airflow.provider import lineage
from . import duplicates

_HOPS_AFTER_THE_RUN = ["emission", "task_emission", "scheduler_emission", "delivery", "namespace"]


def applies(host: Host) -> bool:
    return False


def settings(host: Host) -> dict[str, Any]:
    found: dict[str, Any] = {
        "coverage": _coverage(host),
        "catalog": _catalog(host.stack),
    }
    if not found["coverage"]["runs"]:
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
        _dags(stack.topology.first_scheduler)
        for problem in _coverage(stack.topology.first_scheduler)["problems"]:
            stack.warn(f"site.yml and verify.yml will fail. {problem}")
    for host in map(stack.host, stack.topology.members):
        if host["lineage_verify_dags"] and not (
            stack.topology.airflow and stack.topology.first_scheduler["lineage_verify_dags"]
        ):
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
    return duplicates.advise(datasets, resolve) + problem


def request(host: Host, keys: dict[str, Any], marquez: dict[str, Any]) -> dict[str, Any]:
    """The options of openlineage_verify, given what was read from the hosts of the secrets."""
    stack, topology = host.stack, host.stack.topology
    reader, lead = _reader(host), topology.first_scheduler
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
            if any(relay["name"] == connection["name"] for connection in chosen)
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
    provable = coverage.provable(lineage(host.stack.topology.first_scheduler))
    return [own.get(connection["name"], connection) for connection in provable]


def _canary_lineage(lead: Host) -> dict[str, Any]:
    prefix = f"{database.metadata(lead)['canary_name']}.{code.canary_schema(lead)}"
    orders, totals = f"{prefix}.orders", f"{prefix}.totals"
    columns = {f"{totals}.customer_id": [f"{orders}.customer_id"], f"{totals}.total": [f"{orders}.amount"]}
    return {"inputs": [orders], "outputs": [totals], "columns": columns}


def _coverage(host: Host) -> dict[str, Any]:
    topology = host.stack.topology
    if not topology.airflow:
        # An engine's own proof speaks for it.
        engines = any(host.stack.group(group) for group in ENGINE_GROUPS)
        notices = [] if engines else ["This inventory has no Airflow, so there is no DAG run to prove."]
        return {"runs": False, "problems": [], "notices": notices}
    lead = topology.first_scheduler
    if topology.workers and lineage(lead)["connections"] and not code.canary_tasks(host.stack):
        return {"runs": False, "problems": [], "notices": ["Lineage is off on every worker, so nothing was proven."]}
    return coverage.of(lead, "airflow_lineage", lineage(lead), "Airflow")
