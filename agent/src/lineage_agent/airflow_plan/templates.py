"""Renders a task's fields as for a run with the default params, and leads live paths to the code that is planned."""

import os
import re
from collections.abc import Callable
from datetime import datetime
from functools import cached_property
from types import SimpleNamespace
from typing import Any

import airflow

from lineage_agent.airflow_lineage.patching import wrap
from lineage_agent.errors import AgentError

Render = Callable[[Any], Any]
_RUN = "lineage_plan"


class Places:
    def __init__(self, moved: dict[str, str]) -> None:
        self._moved = moved
        self._live = re.compile(rf"({'|'.join(map(re.escape, moved)) or '(?!)'})(?![\w.-])")

    def __call__(self, text: Any) -> str:
        return self._live.sub(lambda found: self._moved[found[0]], os.fspath(text))

    def move_templates(self) -> None:
        import jinja2

        def start(original: Callable[..., None], loader: Any, *args: Any, **kwargs: Any) -> None:
            original(loader, *args, **kwargs)
            loader.searchpath = list(map(self, loader.searchpath))

        wrap(jinja2.FileSystemLoader, "__init__", start)


class Templates:
    def __init__(self, dag: Any, moment: datetime) -> None:
        self._dag, self._moment = dag, moment

    def render(self, task: Any, value: Any) -> Any:
        import jinja2

        params = {**self._dag.params.dump(), **task.params.dump()}
        instance = SimpleNamespace(dag_id=task.dag_id, task_id=task.task_id, run_id=_RUN, try_number=1, map_index=-1)
        context = self._context | {"task": task, "params": params, "ti": instance, "task_instance": instance}
        try:
            return task.render_template(value, context, self._environment)
        except (jinja2.UndefinedError, AttributeError) as error:
            raise AgentError(f"a template needs what only a run has: {error}") from None

    @cached_property
    def _environment(self) -> Any:
        import jinja2

        environment = self._dag.get_template_env()
        environment.undefined = jinja2.StrictUndefined  # an empty text in its place would name another table
        return environment

    @cached_property
    def _context(self) -> dict[str, Any]:
        import pendulum

        if airflow.__version__.startswith("2."):
            from airflow import macros, plugins_manager
            from airflow.utils import context as accessors

            plugins_manager.integrate_macros_plugins()
        else:
            from airflow.sdk.execution_time import context as accessors

            macros = accessors.MacrosAccessor()
        at = pendulum.instance(self._moment)
        times = dict.fromkeys(("logical_date", "execution_date", "data_interval_start", "data_interval_end"), at)
        variables = {kind: accessors.VariableAccessor(deserialize_json=kind == "json") for kind in ("json", "value")}
        return times | {
            "ds": at.strftime("%Y-%m-%d"),
            "ds_nodash": at.strftime("%Y%m%d"),
            "ts": at.isoformat(),
            "ts_nodash": at.strftime("%Y%m%dT%H%M%S"),
            "ts_nodash_with_tz": at.strftime("%Y%m%dT%H%M%S%z"),
            "dag": self._dag,
            "dag_run": SimpleNamespace(dag_id=self._dag.dag_id, run_id=_RUN, conf={}, run_after=at, **times),
            "run_id": _RUN,
            "macros": macros,
            "var": variables,
            "conn": accessors.ConnectionAccessor(),
        }
