"""The proof. Its settings describe the whole stack, whichever host asks for them."""

from typing import NotRequired, TypedDict

from ....module_utils.verify.errors import BrokenHop
from ....module_utils.verify.expect import Expectation
from ...inventory.hosts import Host, Stack
from ...inventory.schema import Block
from ...inventory.topology import ATTACHED_GROUPS
from ...model import aliases, connections, coverage, databases, lineage, secrets
from ...model.coverage import Coverage, RemoteRelays
from ...model.role import Document, Role
from ..airflow import code, config, remote_logs
from . import duplicates
from .audits import audit as audit
from .audits import is_audited as is_audited


class Settings(TypedDict):
    coverage: Coverage
    catalog: Document | None
    host: NotRequired[str]
    airflow_secrets: NotRequired[secrets.Store]
    marquez_secrets: NotRequired[secrets.Store | None]


class Request(RemoteRelays):
    airflow: Document
    marquez: Document | None
    namespace: str
    expect: Document
    task_hosts: dict[str, str]
    worker_concurrency: dict[str, int]
    remote_logs: str | None
    timeout: int
    lineage_timeout: int
    survey_timeout: int
    relays: list[Document] | None
    dags: list[Block]


class Listing(TypedDict, total=False):
    datasets: list[dict[str, str]]
    problem: str | None


def settings(host: Host) -> Settings:
    found: Settings = {"coverage": _coverage(host), "catalog": _catalog(host.stack)}
    if not found["coverage"]["runs"]:
        return found
    reader = host.stack.topology.first_webserver
    marquez = connections.gateway_secrets(reader, _connections(host))
    return found | {"host": reader.name, "airflow_secrets": secrets.airflow(reader), "marquez_secrets": marquez}


def check(stack: Stack) -> None:
    dags = []
    if stack.topology.airflow:
        dags = _dags(stack.topology.first_scheduler)
        for problem in _coverage(stack.topology.first_scheduler)["problems"]:
            stack.warn(f"site.yml and verify.yml will fail. {problem}")
    for host in stack.members():
        if host["lineage_verify_survey_timeout"] < 0:
            host.fault("lineage_verify_survey_timeout is below 0. Write seconds, or 0 to switch the search off.")
        if host["lineage_verify_dags"] and not dags:
            stack.warn(
                "lineage_verify_dags has no effect here: it is read from the first scheduler of the Airflow that "
                "this collection installs. Set it for all hosts."
            )


def _dags(scheduler: Host) -> list[Block]:
    dags: list[Block] = scheduler["lineage_verify_dags"]
    for index, dag in enumerate(dags):
        where = f"lineage_verify_dags[{index}]"
        if dag["dag_id"]:
            scheduler.require(f"{where}.dag_id", dag["dag_id"], r"[\w.-]{1,250}", "Write the DAG's id, not its file.")
        if dag["conf"] and not dag["trigger"]:
            scheduler.fault(f"{where}.conf would be ignored, since no run is started. Remove it, or set trigger: true.")
        try:
            Expectation({key: dag[key] for key in ("inputs", "outputs", "columns", "tasks")}, where)
        except BrokenHop as failure:
            scheduler.fault(failure.message)
    return dags


def _catalog(stack: Stack) -> Document | None:
    """The host that lists Marquez's datasets, and how."""
    for host, marquez in lineage.readable(stack):
        return {
            "host": host.name,
            "marquez": connections.read_access(marquez),
            "timeout": host["lineage_verify_timeout"],
        }
    return None


def advice(host: Host, found: Listing) -> list[str]:
    """What to say about duplicate datasets, given the result of duplicate_datasets."""
    if "datasets" not in found:
        return ["Duplicate datasets were not looked for, since Marquez's host cannot be reached."]
    hosts = list(host.stack.members())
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
    problem = [f"The search for duplicate datasets ended early: {found['problem']}"] if found["problem"] else []
    return duplicates.advise(datasets, resolve) + problem


def request(host: Host, keys: secrets.Fetched, marquez: secrets.Fetched) -> Request:
    """The options of openlineage_verify, given what was read from the hosts of the secrets."""
    stack, topology = host.stack, host.stack.topology
    reader, scheduler = topology.first_webserver, topology.first_scheduler
    chosen = [connections.with_gateway_access(reader, connection, marquez) for connection in _connections(host)]
    stored, workers = coverage.stored(chosen), code.canary_tasks(stack)
    asked = {name: coverage.relays_to_ask(stack.host(name), chosen) for name in topology.airflow}
    return {
        "airflow": config.verifier_login(reader, keys["secrets"]),
        "marquez": connections.read_access(stored) if stored else None,
        "namespace": lineage.of_airflow(scheduler)["namespace"],
        "expect": {"tasks": dict.fromkeys(workers or ["copy"], _canary_lineage(scheduler))},
        "task_hosts": workers,
        "worker_concurrency": {name: stack.host(name)["airflow_worker_concurrency"] for name in workers.values()},
        "remote_logs": remote_logs.url(scheduler),
        "timeout": scheduler["lineage_verify_timeout"],
        "lineage_timeout": scheduler["lineage_verify_event_timeout"],
        "survey_timeout": scheduler["lineage_verify_survey_timeout"],
        "relays": (asked[reader.name] or None) if len(asked) == 1 else None,
        "dags": _dags(scheduler),
        **coverage.remote_relays(asked, chosen),
    }


def _connections(host: Host) -> list[connections.Connection]:
    """The first scheduler's connections, as the reader's host reaches them."""
    own = connections.declared(host.stack.topology.first_webserver)
    provable = coverage.provable(lineage.of_airflow(host.stack.topology.first_scheduler))
    return [own.get(connection["name"], connection) for connection in provable]


def _canary_lineage(scheduler: Host) -> Document:
    prefix = f"{databases.airflow(scheduler)['canary_name']}.{code.canary_schema(scheduler)}"
    orders, totals = f"{prefix}.orders", f"{prefix}.totals"
    columns = {f"{totals}.customer_id": [f"{orders}.customer_id"], f"{totals}.total": [f"{orders}.amount"]}
    return {"inputs": [orders], "outputs": [totals], "columns": columns}


def _coverage(host: Host) -> Coverage:
    topology = host.stack.topology
    if not topology.airflow:
        # An engine's own proof speaks for it.
        engines = any(host.stack.group(group) for group in ATTACHED_GROUPS)
        notices = [] if engines else ["This inventory has no Airflow, so there is no DAG run to prove."]
        return {"runs": False, "problems": [], "notices": notices}
    scheduler = topology.first_scheduler
    if topology.workers and lineage.of_airflow(scheduler)["connections"] and not any(code.canary_workers(host.stack)):
        return {"runs": False, "problems": [], "notices": ["Lineage is off on every worker, so nothing was proven."]}
    return coverage.of(scheduler, "airflow_lineage", lineage.of_airflow(scheduler), "Airflow")


ROLE = Role(check=check)
