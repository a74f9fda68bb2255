"""Tells the processes that a task starts where lineage goes, and which run they are part of."""

import os
import uuid
from typing import Any

from airflow.providers.openlineage import conf
from airflow.providers.openlineage.plugins import macros

from lineage_agent.tracing import dbt_report

_OF_ONE_TASK = (dbt_report.FOLDER_VARIABLE, "OPENLINEAGE_PARENT_ID", "OPENLINEAGE_ROOT_PARENT_ID")
_exported: set[str] = set()


def export(task_instance: Any, adapter: Any) -> None:
    """The variables are those that OpenLineage's clients read last, so a client's own settings win."""
    _exported.update(_OF_ONE_TASK)
    os.environ[dbt_report.FOLDER_VARIABLE] = str(dbt_report.scratch() / uuid.uuid4().hex)
    os.environ.setdefault("OPENLINEAGE_NAMESPACE", conf.namespace())
    os.environ["OPENLINEAGE_PARENT_ID"] = macros.lineage_parent_id(task_instance)
    if hasattr(macros, "lineage_root_parent_id"):
        os.environ["OPENLINEAGE_ROOT_PARENT_ID"] = macros.lineage_root_parent_id(task_instance)
    if relay := (adapter.get_openlineage_config() or {}).get("transport", {}).get("relay"):
        os.environ.setdefault("OPENLINEAGE_URL", relay)


def withdraw() -> None:
    """`dag.test()` runs one task after the other in a process."""
    while _exported:
        os.environ.pop(_exported.pop(), None)
