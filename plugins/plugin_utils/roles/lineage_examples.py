"""The examples' data and first runs. The role works on the first webserver, which reaches Airflow's API."""

import hashlib
from typing import TypedDict

from ..inventory.hosts import Host, Stack
from ..model import secrets
from ..model.databases import Login
from ..model.role import Document, Role
from .airflow import config, examples

# example_monitor is left out: the monitor is deployed later, and its timers do the same work.
DAGS = ("example_etl", "example_column_lineage", "example_data_quality", "example_hourly")


class Settings(TypedDict):
    secrets: secrets.Store
    script: str
    dags: dict[str, str]
    run: bool
    scheduled: bool
    timeout: int


class Access(TypedDict):
    warehouse: Login
    airflow: Document


def applies(host: Host) -> bool:
    return examples.enabled(host) and host.name == host.stack.topology.webservers[0]


def settings(host: Host) -> Settings | None:
    topology = host.stack.topology
    if not examples.enabled(host):
        host.fault("The examples need lineage_examples_enabled: true, and a host in the group airflow.")
        return None
    files = {dag: examples.SOURCE / f"dags/{dag}.py" for dag in DAGS}
    if examples.with_dbt(host):
        files["example_dbt"] = examples.SOURCE / "dbt/example_dbt.py"
    return {
        "secrets": {
            "host": topology.secrets_host,
            "wanted": [{"name": examples.SECRET}, {"name": "airflow_verify_password"}],
        },
        "script": (examples.SOURCE / "warehouse.sql").read_text(encoding="utf-8"),
        "dags": {dag: hashlib.sha256(file.read_bytes()).hexdigest() for dag, file in files.items()},
        "run": topology.first_scheduler["lineage_examples_run"],
        "scheduled": topology.first_scheduler["lineage_examples_scheduled"],
        "timeout": topology.first_scheduler.positive("lineage_examples_timeout"),
    }


def access(host: Host, values: dict[str, str]) -> Access:
    return {"warehouse": examples.login(host, values), "airflow": config.verifier_login(host, values)}


def check(stack: Stack) -> None:
    if not stack.topology.schedulers:
        return
    scheduler = stack.topology.first_scheduler
    if examples.enabled(scheduler):
        examples.check(scheduler)
    elif scheduler["lineage_examples_run"]:
        stack.warn("lineage_examples_run has no effect while lineage_examples_enabled is false.")


ROLE = Role(applies, settings, check=check)
