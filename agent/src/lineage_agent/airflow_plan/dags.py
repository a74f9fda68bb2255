"""Goes through the DAGs' tasks in their order, until every DAG has seen the tables as the others leave them."""

import os
import time
from collections.abc import Callable
from datetime import datetime
from functools import partial
from graphlib import TopologicalSorter
from typing import Any, NamedTuple

from airflow.providers.openlineage import conf

from lineage_agent.airflow_admin import import_test
from lineage_agent.airflow_lineage import code_version, sql_operators, tracer_process
from lineage_agent.airflow_lineage.secrets import from_maskers
from lineage_agent.airflow_plan import dbt_tasks, jobs, read_only, sql_tasks
from lineage_agent.airflow_plan.tables import Tables, Warehouses
from lineage_agent.airflow_plan.templates import Places, Templates
from lineage_agent.base.masking import mask_text, secrets_in
from lineage_agent.delivery.relay.aliases import Aliases
from lineage_agent.errors import AgentError
from lineage_agent.planning.model import Job, Prediction, Task

_SECONDS = 1200
_MOST_ROUNDS = 50
_LONGEST_REASON = 300
_SHORTEST_SECRET = 4

Trace = Callable[[Tables], list[Job]]


class _Work(NamedTuple):
    task: Task
    trace: Trace | None = None


def predict(aliases: list[Any], moved: dict[str, str], moment: datetime, secrets: list[str]) -> Prediction:
    deadline, places = time.monotonic() + _SECONDS, Places(moved)
    read_only.guard_hooks()
    places.move_templates()
    bag = import_test.dag_bag()
    kinds = sql_tasks.Sql(), dbt_tasks.Dbt(places)
    work = {}
    for name, dag in sorted(bag.dags.items()):
        templates = Templates(dag, moment)
        work[name] = [_prepared(task, templates, kinds, deadline) for task in _in_order(dag)]

    warehouses, done = Warehouses(Aliases(aliases)), dict[str, tuple[Tables, list[Task]]]()
    for _ in range(_MOST_ROUNDS):
        outdated = [name for name in work if name not in done or done[name][0].is_outdated()]
        for name in outdated:
            tables = Tables(warehouses, name)
            done[name] = tables, [_traced(one, tables, deadline) for one in work[name]]
            tables.publish()
        if not outdated:
            break
    tracer_process.dismiss()

    environment = {name: value for name, value in os.environ.items() if name not in ("PWD", "OLDPWD")}
    known = (*secrets, *secrets_in(environment), *from_maskers()[0])  # the last has those of a secrets backend
    mask = partial(_masked, [one for one in known if len(one) >= _SHORTEST_SECRET])
    tasks = [task._replace(reason=mask(task.reason)) for _, listed in done.values() for task in listed]
    for item in (item for task in tasks for job in task.jobs for item in jobs.unresolved_of(job)):
        item["reason"] = mask(item["reason"])
    errors = {str(name): mask(str(text).strip().rpartition("\n")[2]) for name, text in bag.import_errors.items()}
    return Prediction(conf.namespace(), tasks, warehouses.shapes(), errors)


def _in_order(dag: Any) -> list[Any]:
    before = {name: sorted(task.upstream_task_ids) for name, task in sorted(dag.task_dict.items())}
    return [dag.task_dict[name] for name in TopologicalSorter(before).static_order()]


def _prepared(task: Any, templates: Templates, kinds: tuple[sql_tasks.Sql, dbt_tasks.Dbt], deadline: float) -> _Work:
    found, (sql, dbt) = Task(task.dag_id, jobs.name_of(task), code_version.of(task) or ""), kinds
    if hasattr(task, "partial_kwargs"):
        return _Work(found._replace(reason="it is mapped"))
    if not (kind := sql if sql_operators.traced_classes(task) else dbt if dbt.runs_in(task) else None):
        return _Work(found._replace(reason=f"only a run shows what a {task.task_type.lstrip('_')} does"))
    found = found._replace(has_sql=True)
    try:
        found = found._replace(code=kind.code(task))
        _check(deadline)
        return _Work(found, kind.prepare(task, partial(templates.render, task)))
    except Exception as error:
        return _Work(found._replace(reason=_reason(error)))


def _traced(work: _Work, tables: Tables, deadline: float) -> Task:
    if not work.trace:
        return work.task
    try:
        _check(deadline)
        return work.task._replace(jobs=work.trace(tables))
    except Exception as error:
        return work.task._replace(reason=_reason(error))


def _check(deadline: float) -> None:
    if time.monotonic() > deadline:
        raise AgentError(f"the plan's time limit of {_SECONDS} s was reached")


def _reason(error: Exception) -> str:
    return str(error) if isinstance(error, AgentError) else f"{type(error).__name__}: {error}"


def _masked(secrets: list[str], text: str) -> str:
    return " ".join(mask_text(text, secrets).split())[:_LONGEST_REASON]
