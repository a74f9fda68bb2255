"""What the Airflow in this process knows to be secret. Standard library only until an event of Airflow's comes.

The provider copies Airflow's masker once, as its plugin loads, and so misses whatever a task fetches later.
"""

import logging
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from typing import Any
from uuid import UUID

from lineage_agent.base.masking import MASK, mask_event, secrets_in

log = logging.getLogger(__name__)

_MASKERS = (
    "airflow.utils.log.secrets_masker",  # 2
    "airflow.sdk.execution_time.secrets_masker",  # 3.0
    "airflow._shared.secrets_masker.secrets_masker",  # from 3.1, the core and the SDK each have one
    "airflow.sdk._shared.secrets_masker.secrets_masker",
)
# Anything shorter is in most texts by chance. It is still hidden where conf holds it.
_SHORTEST = 4

_Passwords = list[tuple[str, Any]]  # the name and the default of each password Param
_noted: dict[str, _Passwords] = {}


def note_params(task_instance: Any, _state: Any) -> None:
    """One of the provider's `custom_run_facets`. It adds none, but is the only hook that sees the task of an event."""
    dag = task_instance.task.dag
    found = []
    for owner in (dag, *dag.tasks):
        # A running task of Airflow 2 has only the values. The DAG's own copy of it has the Params.
        for name in owner.params if hasattr(owner.params, "get_param") else ():
            param = owner.params.get_param(name)
            if param.schema.get("format") == "password":
                found.append((name, param.value))
    _noted[dag.dag_id] = found


def retire_redactor() -> None:
    """The provider's redactor runs before the transport, and damages names: those of columns, tasks and tables."""
    if redactor := getattr(sys.modules.get("airflow.providers.openlineage.utils.utils"), "OpenLineageRedactor", None):
        redactor.redact = lambda _self, item, *_args, **_kwargs: item


def masked(event: dict[str, Any]) -> dict[str, Any]:
    """The event without secrets. The one that is given may be changed."""
    secrets, words = from_maskers()
    for run in _dag_runs(event):
        secrets.update(secret for secret in _take_from_conf(run) if len(secret) >= _SHORTEST)
    return mask_event(event, secrets, words)


def from_maskers() -> tuple[set[str], set[str]]:
    secrets: set[str] = set()
    words: set[str] = set()
    # By vars(), since a module that has moved answers getattr with a warning.
    for module in (vars(sys.modules[name]) for name in _MASKERS if name in sys.modules):
        if "get_sensitive_variables_fields" in module:
            words.update(module["get_sensitive_variables_fields"]())
        if "_secrets_masker" in module:
            with suppress(RuntimeError):  # this process's logging has no masker
                masker = module["_secrets_masker"]()
                secrets.update(re.sub(r"(?s)\\(.)", r"\1", pattern) for pattern in tuple(masker.patterns))
                words.update(getattr(masker, "sensitive_variables_fields", ()))
    return secrets, words


def _dag_runs(event: dict[str, Any]) -> Iterator[dict[str, Any]]:
    facets = event.get("run", {}).get("facets", {})
    for name in ("airflow", "airflowDagRun"):
        if isinstance(run := facets.get(name, {}).get("dagRun"), dict):
            yield run


def _take_from_conf(run: dict[str, Any]) -> list[str]:
    """Blanks the password Params in a DAG run's conf. Returns their values, and the other secrets that conf shows."""
    conf = run["conf"] if isinstance(run.get("conf"), dict) else {}
    found = list(secrets_in(conf))
    passwords = _noted.get(run.get("dag_id", ""))
    if passwords is None and conf:
        passwords = _stored_passwords(run)
        if passwords is None:
            run["conf"] = _without_texts(conf)
    for name, default in passwords or ():
        found += secrets_in([default, conf.get(name)], secret=True)
        if conf.get(name):
            conf[name] = MASK
    return found


def _without_texts(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _without_texts(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_without_texts(item) for item in value]
    return MASK if value and isinstance(value, str) else value


def _stored_passwords(run: dict[str, Any]) -> _Passwords | None:
    """The scheduler emits from a pool of processes, which get the event's parts and no DAG."""
    if "airflow" not in sys.modules:
        return None
    try:
        from airflow.models.serialized_dag import SerializedDagModel
        from airflow.utils.session import create_session

        version = {"dag_version_id": UUID(run["dag_version_id"])} if run.get("dag_version_id") else {}
        with create_session() as session:
            rows = session.query(SerializedDagModel).filter_by(dag_id=run["dag_id"])
            row = rows.filter_by(**version).order_by(SerializedDagModel.last_updated.desc()).first()
            return list(_serialized_passwords(row.data))
    except Exception as error:
        log.info("The texts in conf are hidden, since the DAG's Params are unknown: %s", type(error).__name__)
        return None


def _serialized_passwords(node: Any) -> Iterator[tuple[str, Any]]:
    if isinstance(node, list):
        for item in node:
            yield from _serialized_passwords(item)
    elif isinstance(node, dict):
        params = node.get("params") or ()
        pairs = params.items() if isinstance(params, dict) else params if isinstance(params, list) else ()
        for name, param in (pair for pair in pairs if isinstance(pair, list | tuple) and len(pair) == 2):
            schema = param.get("schema") if isinstance(param, dict) else None
            if isinstance(schema, dict) and schema.get("__var", schema).get("format") == "password":
                yield name, param.get("default") if isinstance(param.get("default"), str) else None
        yield from _serialized_passwords(list(node.values()))
