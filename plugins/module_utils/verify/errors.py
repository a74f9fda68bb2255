"""The hops between a DAG and its stored lineage, and the failure that names one."""

from __future__ import annotations

from enum import StrEnum
from typing import Any


class Hop(StrEnum):
    OPTIONS = "options"
    AIRFLOW_API = "airflow_api"
    AIRFLOW_LOGIN = "airflow_login"
    AIRFLOW_DATABASE = "airflow_database"
    SCHEDULER = "scheduler"
    DAG_PROCESSOR = "dag_processor"
    DAG = "dag"
    TASK = "task"
    WORKER = "worker"
    BUSY = "busy"
    REMOTE_LOGS = "remote_logs"
    EMISSION = "emission"
    TASK_EMISSION = "task_emission"
    SCHEDULER_EMISSION = "scheduler_emission"
    RELAY = "relay"
    DELIVERY = "delivery"
    MARQUEZ = "marquez"
    MARQUEZ_DATABASE = "marquez_database"
    NAMESPACE = "namespace"
    DATASETS = "datasets"
    COLUMN_LINEAGE = "column_lineage"
    GRAPH = "graph"


class BrokenHop(Exception):
    """`transient` marks what a service that is still starting would cause too. `details` join the result."""

    def __init__(self, hop: Hop, message: str, *, transient: bool = False, **details: Any) -> None:
        super().__init__(f"Failed at hop '{hop}': {message}")
        self.hop = hop
        self.message = message
        self.transient = transient
        self.details = details

    def as_result(self) -> dict[str, Any]:
        return {**self.details, "failed": True, "hop": self.hop.value, "msg": str(self)}
