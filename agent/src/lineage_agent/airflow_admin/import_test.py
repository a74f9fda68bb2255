"""Imports the DAGs and plugins that are about to go live."""

import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

import psycopg

from lineage_agent.airflow_admin import remote_stores, scratch_metadata, store
from lineage_agent.airflow_admin.garbage import collect_seldom
from lineage_agent.airflow_admin.scratch_metadata import Connections
from lineage_agent.base import paths
from lineage_agent.base.answer import serve
from lineage_agent.base.masking import secrets_in
from lineage_agent.errors import AgentError


def main(variables: dict[str, str], connections: list[dict[str, Any]], **_: Any) -> dict[str, Any]:
    offer(variables, {connection["id"]: connection for connection in connections})
    from airflow import plugins_manager

    if hasattr(plugins_manager, "get_import_errors"):
        errors = dict(plugins_manager.get_import_errors())
    else:  # before Airflow 3.2
        plugins_manager.ensure_plugins_loaded()
        errors = dict(plugins_manager.import_errors)
    bag = dag_bag()
    if errors := errors | bag.import_errors:
        errors |= remote_stores.backend_errors()
    return {
        "errors": {str(name): str(text) for name, text in errors.items()},
        "dags": bag.dag_ids,
    }


def dag_bag() -> Any:
    import airflow
    from airflow import settings

    folder = settings.DAGS_FOLDER
    with suppress(ImportError):  # before Airflow 3.2
        from airflow.dag_processing.dagbag import BundleDagBag

        return BundleDagBag(folder, bundle_path=Path(folder), bundle_name="dags-folder")
    from airflow.models.dagbag import DagBag

    if airflow.__version__.startswith("2."):
        return DagBag(folder, include_examples=False)
    sys.path.append(folder)  # as the DAG processor does, so that DAGs import their neighbours
    return DagBag(folder, include_examples=False, bundle_path=Path(folder))


def offer(variables: dict[str, str], connections: Connections) -> list[str]:
    """DAGs may read these as they import. The new release may be unable to read the database before its migration.

    Returns the secrets among them.
    """
    with suppress(OSError, AgentError, psycopg.Error):  # nothing is live yet
        secrets = store.Secrets((paths.AIRFLOW_SECRETS / "fernet_key").read_text().split(","))
        with store.connect_live() as database:
            variables = store.variables(database, secrets) | variables
            connections = store.connections(database, secrets) | connections
    scratch_metadata.use(variables, connections)
    return list(secrets_in([variables, connections]))


if __name__ == "__main__":
    collect_seldom()
    serve(main)
