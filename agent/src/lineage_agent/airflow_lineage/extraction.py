"""The lineage of one event of a task: the provider's extraction, within a time limit, and all that it leaves out."""

import inspect
import os
import time
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from typing import TYPE_CHECKING, Any

from airflow.configuration import conf as airflow_conf
from airflow.providers.openlineage import conf
from airflow.providers.openlineage.extractors import OperatorLineage
from openlineage.client.event_v2 import RunState

from lineage_agent.airflow_lineage import (
    assets,
    child_jobs,
    code_version,
    environment,
    hook_calls,
    sql_datasets,
    sql_operators,
    tracer_process,
)
from lineage_agent.airflow_lineage.scope import Scope
from lineage_agent.tracing import dbt_report, facets

if TYPE_CHECKING:
    from lineage_agent.airflow_lineage.dbt_jobs import Commands

# When each step must have ended, as shares of the time limit.
_EXTRACTOR, _ASSETS, _QUERIES, _OTHER_JOBS = 0.5, 0.6, 0.75, 0.85

_running: dict[str, Any] = {}


def begin(task_instance: Any) -> None:
    """Runs in the task's own process, once or twice. The provider extracts in forks of it."""
    task = task_instance.task
    is_new = _running.get("instance") is not task_instance
    _running.clear()
    _running.update(task=(task.dag_id, task.task_id), instance=task_instance)
    sql_operators.prepare(task)
    if hook_calls.are_likely(task):
        tracer_process.prepare()
    if is_new:
        environment.withdraw()
        hook_calls.start()
    # Now, since a deployment may replace the files while the task runs.
    _running["code"] = code_version.of(task)


def announce(adapter: Any) -> None:
    """Runs in the task's own process, after `begin` and the task's START."""
    environment.export(_running["instance"], adapter)


def extract(original: Callable[..., Any], *args: Any, **kwargs: Any) -> tuple[Any, Callable[[Any], Iterable[Any]]]:
    """Stands for `ExtractorManager.extract_metadata`. Also returns what turns the task's event into those to emit."""
    given = inspect.signature(original).bind(*args, **kwargs).arguments
    task, state = given["task"], _state(given)
    running = _running if _running.get("task") == (task.dag_id, task.task_id) else {}
    task_instance = given.get("task_instance") or running.get("instance")
    succeeded, scope = state == "success", Scope(starting=state == "running", skipped=state == "skipped")
    if scope.starting and _is_resumed(task_instance):
        return OperatorLineage(), lambda _event: []
    started, limit = time.monotonic(), _limit()

    def attempt(what: str, share: float, work: Callable[[], Any]) -> Any:
        return scope.attempt(what, started + limit * share, work) or OperatorLineage()

    dbt = _dbt_commands(task, scope) if running and not scope.starting else None
    of_cosmos = _of_cosmos(task, dbt)
    found = of_cosmos or attempt(
        "the task's extractor", _EXTRACTOR, lambda: _retraced(original(*args, **kwargs), scope)
    )
    own = list(scope.traced)
    aliased = None if of_cosmos else task_instance  # Cosmos gives each table that dbt wrote to an alias
    more = attempt("naming the assets", _ASSETS, lambda: assets.declared(args[0], task, aliased, succeeded))
    found.inputs = _distinct(chain(found.inputs or (), more.inputs))
    found.outputs = _distinct(chain(found.outputs or (), more.outputs))

    traced: dict[int, child_jobs.Query] = {}
    if running and not scope.starting and getattr(given.get("controls"), "hook_lineage", True):
        if left_out := hook_calls.recording.left_out:
            scope.miss(f"{left_out} statements through hooks came after the first {hook_calls.MAX_STATEMENTS} kinds")
        if hook_calls.recording.scripts:
            attempt(
                "tracing the SQL of hooks", _QUERIES, lambda: child_jobs.trace_queries(hook_calls.apart(own)[1], traced)
            )
    if not scope.starting:
        tracer_process.dismiss()
    done = [query for _, query in sorted(traced.copy().items())]
    queries = [query for query in done if child_jobs.adds_to(found, query.lineage)]
    scripts = [*own, *(query.traced for query in done if query.traced)]

    # To the relay, a COMPLETE with the code's version says that this code has run to its end.
    version = dbt.code(running.get("code")) if dbt else running.get("code")
    code = facets.of_code(version) if not scope.skipped else {}
    unresolved = [*scope.unresolved, *(item for script in own for item in sql_datasets.unresolved(script))]
    unresolved += dbt.unresolved() if dbt else ()
    found.run_facets = {**found.run_facets, **code, **facets.of_unresolved(unresolved)}
    found.outputs = found.outputs if succeeded else []

    def events(event: Any) -> Iterator[Any]:
        others = chain(
            dbt.events(event, code) if dbt else (),
            child_jobs.view_events(event.job.namespace, dbt.scripts, succeeded=True) if dbt else (),
            child_jobs.view_events(event.job.namespace, scripts, succeeded),
            child_jobs.query_events(event, queries, succeeded, code) if queries else (),
        )
        for other in others:
            # Sent directly to a slow backend, they could use up the time of the task's own event.
            if other.eventType is RunState.START and time.monotonic() > started + limit * _OTHER_JOBS:
                reason = f"the time limit was reached before the job {other.job.name}, so it and later ones are missing"
                event.run.facets |= facets.of_unresolved([*unresolved, {"name": "", "reason": reason}])
                break
            yield other
        yield event

    return found, events


def _dbt_commands(task: Any, scope: Scope) -> "Commands | None":
    if not os.path.isdir(folder := os.environ.get(dbt_report.FOLDER_VARIABLE, "")):
        return None
    try:
        from lineage_agent.airflow_lineage.dbt_jobs import Commands

        return Commands(folder, task)
    except Exception as error:
        scope.miss(f"reading dbt's results failed: {type(error).__name__}: {error}")
        return None


def _of_cosmos(task: Any, dbt: "Commands | None") -> Any:
    """What takes the place of Cosmos's own lineage, which would name the same tables again. None for other tasks."""
    if dbt and dbt.of_cosmos:
        return dbt.own_lineage()
    # This sensor has only waited for another task's dbt.
    return OperatorLineage() if any(c.__name__ == "DbtConsumerWatcherSensor" for c in type(task).__mro__) else None


def _limit() -> float:
    """After this long the provider drops the event, or Airflow kills the process of a task that has ended."""
    option = ("core", "task_success_overtime")
    # Airflow 2.9 has no such option, and waits two heartbeats.
    overtime = 10 if airflow_conf.get_default_value(*option) is None else airflow_conf.getfloat(*option)
    return float(min(conf.execution_timeout(), overtime))


def _state(given: dict[str, Any]) -> str:
    if "task_instance_state" in given:
        return str(given["task_instance_state"].value)
    # Older providers say only whether the task has ended.
    if not given.get("complete"):
        return "running"
    return "success" if given["task_instance"].state == "success" else "failed"


def _is_resumed(task_instance: Any) -> bool:
    """A deferred task sent its START when it first ran."""
    return bool(getattr(getattr(task_instance, "_ti_context_from_server", task_instance), "next_method", None))


def _retraced(found: Any, scope: Scope) -> Any:
    if scope.parsed and not scope.starting:
        dialect = scope.parsed[0][0]
        sql_operators.retrace(
            found, dialect, [t for _, sql in scope.parsed for t in ([sql] if isinstance(sql, str) else sql)]
        )
    return found


def _distinct(datasets: Iterable[Any]) -> list[Any]:
    """The first of each name, with the facets that only the others have."""
    found: dict[tuple[str, str], Any] = {}
    for dataset in datasets:
        first = found.setdefault((dataset.namespace, dataset.name), dataset)
        if first is not dataset and dataset.facets:
            first.facets = {**dataset.facets, **(first.facets or {})}
    return list(found.values())
