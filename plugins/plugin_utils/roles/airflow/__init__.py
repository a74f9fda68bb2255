"""Airflow on one host."""

from typing import TypedDict

from ....module_utils.host import paths
from ....module_utils.releases.recipe import Recipe
from ...inventory.hosts import Host, Stack
from ...inventory.requirements import Source
from ...model import components, lineage, secrets
from ...model.databases import NewDatabase
from ...model.databases import airflow as airflow_database
from ...model.role import Document, Environment, File, Needs, Role
from . import code, config, content, database, dbt, examples, login, release, remote_logs, services
from .code import canary_manifest as canary_manifest
from .lock_file import lock_order as lock_order
from .processes import runtime as runtime

_SAME_EVERYWHERE = (
    "airflow_version",
    "airflow_executor",
    "airflow_database",
    "airflow_fernet_key",
    "airflow_admin",
    "airflow_dags",
    "airflow_dbt",
    "airflow_users",
    "airflow_connections",
    "airflow_variables",
    "airflow_pools",
    "airflow_remote_logs",
    "airflow_secrets_backend",
    "lineage_examples_enabled",
    "lineage_examples_database",
    "lineage_examples_run",
    "lineage_examples_scheduled",
)


class Settings(TypedDict):
    release: release.Release
    code: code.Code
    dbt: bool
    hosts: list[str]
    schedulers: list[str]
    api_host: str | None
    writable_paths: list[File]
    run_notes: File
    run_as_users: list[str]
    drain: components.Drain
    restart_turn: str
    remote_stores: list[str]


def applies(host: Host) -> bool:
    return host.name in host.stack.topology.airflow


def needs(host: Host) -> Needs:
    memory = 400 * len(services.names(host)) + (200 if lineage.of_airflow(host)["enabled"] else 0)
    disk = 2500 + (400 if dbt.wanted(host) else 0)
    return Needs(services.ports(host), memory_mb=memory, disk_mb={str(paths.AIRFLOW_RELEASE): disk})


def environments(host: Host) -> list[Environment]:
    found = recipes(host)
    as_it_is: list[Environment] = [] if "airflow" in found else [{"lock_file": release.settings(host)["lock_file"]}]
    return as_it_is + [{"recipe": recipe} for recipe in found.values()]


def recipes(host: Host, in_git: Source | None = None, renewing: bool = False) -> dict[str, Recipe]:
    """The environments that have to be resolved, by name."""
    found = [release.recipe(host, in_git, renewing), None if renewing else dbt.recipe(host)]
    return {recipe["name"]: recipe for recipe in found if recipe}


def expectations(host: Host) -> Document:
    """What the check of the host needs to know."""
    return {"version": release.version(host), "adopt": host.stack.topology.first_scheduler["airflow_adopt"]}


def keys(host: Host) -> secrets.Store:
    """Where the secrets are. The database's host asks for this too, though it may run no Airflow."""
    found = secrets.airflow(host)
    return found | {"wanted": found["wanted"] + examples.wanted_secrets(host)}


def databases(host: Host, values: dict[str, str]) -> list[NewDatabase]:
    logins = list(database.logins(host, values).values())
    logins += [examples.login(host, values)] if examples.enabled(host) else []
    return [{"name": each["dbname"], "user": each["user"], "password": each["password"]} for each in logins]


def settings(host: Host) -> Settings:
    topology = host.stack.topology
    # Deriving these reports their faults before any host is reached.
    config.options(host)
    config.user_environment(host)
    remote_logs.environment(host)
    airflow_database(host)
    login.flask_settings(host)
    services.units(host)
    keys(host)
    if host.name == topology.first_scheduler.name:
        content.declared(host, {})
    return {
        "release": release.settings(host),
        "code": code.settings(host),
        "dbt": dbt.recipe(host) is not None,
        "hosts": list(topology.airflow),
        "schedulers": topology.schedulers,
        "api_host": config.api_host(host),
        "writable_paths": [{"path": path} for path in services.writable_paths(host)],
        "run_notes": services.run_notes(host),
        "run_as_users": services.run_as_users(host),
        "drain": components.drain(host),
        "restart_turn": services.restart_turn(host),
        "remote_stores": [name for name in ("remote_logs", "secrets_backend") if host[f"airflow_{name}"]],
    }


def check(stack: Stack) -> None:
    if not stack.topology.schedulers:
        return
    scheduler = stack.topology.first_scheduler
    hosts = [stack.host(name) for name in stack.topology.airflow]
    for host in hosts:
        release.own_lock(host)
        for variable in _SAME_EVERYWHERE:
            if host[variable] != scheduler[variable]:
                host.fault(f"{variable} differs from that of {scheduler.name}. Set it once, for all Airflow hosts.")
    emitting = [host for host in hosts if lineage.of_airflow(host)["enabled"]]
    for host in emitting[1:]:
        if lineage.destination(host) != lineage.destination(emitting[0]):
            host.fault(
                f"airflow_lineage has another namespace or connection than on {emitting[0].name}, which would "
                "split one DAG run's lineage. A host's own airflow_lineage replaces its group's: repeat them there."
            )


ROLE = Role(applies, settings, needs, environments, check, units=("airflow.target", "airflow-*"))
