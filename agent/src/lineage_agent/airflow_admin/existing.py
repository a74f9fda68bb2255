"""Answers questions about an Airflow that was already there, from its database, since its REST logins are unknown.

It runs in that Airflow's own Python, 2 or 3. Importing Airflow takes seconds, so one process answers many requests:
a line of JSON for each. The answers have the shapes of the REST API's.
"""

import json
import os
import shutil
import sys
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Any


def _rows(model: Any, fields: str, **filters: str) -> list[dict[str, Any]]:
    from airflow.utils.session import create_session

    with create_session() as session:
        rows = session.query(model).filter_by(**filters)
        return [{name: getattr(row, name) for name in fields.split() if hasattr(row, name)} for row in rows]


def transport() -> str:
    """Loads what the services will load, and returns the transport's kind."""
    from airflow.providers.openlineage.plugins.adapter import OpenLineageAdapter
    from airflow.providers.openlineage.plugins.openlineage import OpenLineageProviderPlugin

    if not OpenLineageProviderPlugin.listeners:
        raise RuntimeError("The provider is still switched off.")
    return str(OpenLineageAdapter().get_or_create_openlineage_client().transport.kind)


def health() -> Any:
    from airflow.api.common.airflow_health import get_airflow_health

    return get_airflow_health()


def dags(dag_id: str) -> list[dict[str, Any]]:
    from airflow.models import DagModel

    return _rows(DagModel, "is_paused is_stale is_active has_import_errors fileloc", dag_id=dag_id)


def task_ids(dag_id: str) -> list[str]:
    from airflow.models.serialized_dag import SerializedDagModel
    from airflow.utils.session import create_session

    with create_session() as session:
        stored = SerializedDagModel.get(dag_id, session=session)
        return list(stored.dag.task_ids) if stored else []


def import_errors() -> list[dict[str, Any]]:
    from airflow.models import errors

    model = getattr(errors, "ParseImportError", None) or errors.ImportError
    return [row | {"stack_trace": row["stacktrace"]} for row in _rows(model, "filename timestamp stacktrace")]


def unpause(dag_id: str) -> None:
    from airflow.models import DagModel
    from airflow.utils.session import create_session

    with create_session() as session:
        session.query(DagModel).filter_by(dag_id=dag_id).update({"is_paused": False})


def trigger(dag_id: str, run_id: str) -> None:
    from airflow.api.common.trigger_dag import trigger_dag
    from airflow.utils import types

    source = {"triggered_by": types.DagRunTriggeredByType.CLI} if hasattr(types, "DagRunTriggeredByType") else {}
    if not dag_runs(dag_id, run_id):
        trigger_dag(dag_id, run_id=run_id, replace_microseconds=False, **source)


def dag_runs(dag_id: str, run_id: str) -> list[dict[str, Any]]:
    from airflow.models import DagRun

    return _rows(DagRun, "state start_date end_date", dag_id=dag_id, run_id=run_id)


def task_instances(dag_id: str, run_id: str) -> list[dict[str, Any]]:
    from airflow.models import TaskInstance

    fields = "task_id map_index state operator try_number hostname queue pool duration start_date end_date"
    return _rows(TaskInstance, fields, dag_id=dag_id, run_id=run_id)


def _logs() -> Path:
    from airflow.configuration import conf

    return Path(conf.get("logging", "base_log_folder")).expanduser()


def log(dag_id: str, run_id: str) -> list[str]:
    files = sorted((_logs() / f"dag_id={dag_id}" / f"run_id={run_id}").rglob("*.log"))
    return [line for file in files for line in file.read_text(errors="replace").splitlines()]


def forget(dag_id: str) -> None:
    """Deletes a DAG's history and logs. Its file has the DAG's name."""
    from airflow.api.common.delete_dag import delete_dag

    shutil.rmtree(_logs() / f"dag_id={dag_id}", ignore_errors=True)
    for pattern in ("scheduler/*", "dag_processor/*/*"):
        for file in list(_logs().glob(f"{pattern}/{dag_id}.py.log")):
            file.unlink(missing_ok=True)
    if dags(dag_id):
        delete_dag(dag_id, keep_records_in_log=False)


_QUESTIONS: list[Callable[..., Any]]
_QUESTIONS = [transport, health, dags, task_ids, import_errors, unpause, trigger, dag_runs, task_instances, log, forget]


def serve(questions: list[Callable[..., Any]]) -> None:
    # Airflow and its plugins print too.
    answers = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    by_name = {question.__name__: question for question in questions}
    for line in sys.stdin:
        name, arguments = json.loads(line)
        try:
            answer = {"value": by_name[name](*arguments)}
        except Exception as error:
            answer = {"error": "".join(traceback.format_exception_only(error)).strip()[:1000]}
        print(json.dumps(answer, default=str), file=answers, flush=True)


def main() -> None:
    serve(_QUESTIONS)


if __name__ == "__main__":
    main()
