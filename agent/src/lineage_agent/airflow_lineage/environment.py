"""Tells the processes that a task starts where lineage goes, and which run they are part of."""

import os
import uuid
from typing import Any

from airflow.providers.openlineage import conf
from airflow.providers.openlineage.plugins import macros

from lineage_agent.tracing import dbt_report

_exported: set[str] = set()


def export(task_instance: Any, adapter: Any) -> None:
    """The variables are those that OpenLineage's clients read last, so a client's own settings win."""
    folder = str(dbt_report.scratch() / uuid.uuid4().hex)
    _set({dbt_report.FOLDER_VARIABLE: folder})
    own = {"OPENLINEAGE_PARENT_ID": macros.lineage_parent_id(task_instance)}
    if hasattr(macros, "lineage_root_parent_id"):
        own["OPENLINEAGE_ROOT_PARENT_ID"] = macros.lineage_root_parent_id(task_instance)
    relay = (adapter.get_openlineage_config() or {}).get("transport", {}).get("relay")
    defaults = {"OPENLINEAGE_NAMESPACE": conf.namespace(), "OPENLINEAGE_URL": relay}
    _set(own | {name: value for name, value in defaults.items() if value and name not in os.environ})


def withdraw() -> None:
    """`dag.test()` runs one task after the other in a process."""
    while _exported:
        os.environ.pop(_exported.pop(), None)


def _set(variables: dict[str, str]) -> None:
    os.environ.update(variables)
    _exported.update(variables)
