"""Takes over the provider's extraction. This file stays in memory, and each task imports the rest of the agent anew."""

import logging
import threading
from collections.abc import Callable
from typing import Any

from lineage_agent.airflow_lineage.patching import wrap

log = logging.getLogger(__name__)

# The provider extracts and then emits in one thread. In between, this holds what is to go out with the task's event.
_pending = threading.local()


def install() -> None:
    from airflow.providers.openlineage.sqlparser import SQLParser

    # First, so that the provider's false edges stay out even if its other parts are not as expected.
    SQLParser.attach_column_lineage = lambda *_args, **_kwargs: None

    from airflow.models import TaskInstance
    from airflow.providers.openlineage.extractors.manager import ExtractorManager
    from airflow.providers.openlineage.plugins.adapter import OpenLineageAdapter
    from airflow.providers.openlineage.plugins.listener import OpenLineageListener

    wrap(OpenLineageAdapter, "emit", _emit)
    wrap(ExtractorManager, "extract_metadata", _extract)
    wrap(OpenLineageListener, "on_task_instance_running", _begin)
    wrap(SQLParser, "generate_openlineage_metadata_from_sql", _from_sql)
    # Airflow 2 tells its listeners only after pre_execute, which may run SQL or fail.
    if hasattr(TaskInstance, "_execute_task_with_callbacks"):
        wrap(TaskInstance, "_execute_task_with_callbacks", _begin)
    # Only a task that the provider reports gets this far, so no other becomes the parent of a run.
    wrap(OpenLineageListener, "_execute", _announce)


def _begin(original: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
    try:
        from lineage_agent.airflow_lineage import extraction

        extraction.begin(next(given for given in (*args, *kwargs.values()) if hasattr(given, "try_number")))
    except Exception as error:
        log.warning("The lineage of this task may lack its SQL through hooks: %r", error)
    return original(*args, **kwargs)


def _announce(original: Callable[..., Any], listener: Any, work: Any, name: str, *args: Any, **kwargs: Any) -> Any:
    result = original(listener, work, name, *args, **kwargs)
    if name == "on_running":
        try:
            from lineage_agent.airflow_lineage import extraction

            extraction.announce(listener.adapter)
        except Exception as error:
            log.warning("The programs that this task starts may not find their parent run or the relay: %r", error)
    return result


def _extract(original: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
    _pending.events = None
    try:
        from lineage_agent.airflow_lineage import extraction

        found, _pending.events = extraction.extract(original, *args, **kwargs)
    except Exception as error:
        from airflow.providers.openlineage.extractors import OperatorLineage

        log.warning("The event of this task goes out without datasets: %r", error)
        return OperatorLineage()
    return found


def _from_sql(_original: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
    from lineage_agent.airflow_lineage import sql_operators

    return sql_operators.from_parser(*args, **kwargs)


def _emit(original: Callable[..., Any], adapter: Any, event: Any) -> Any:
    events = vars(_pending).pop("events", None) if "airflow" in (event.run.facets or {}) else None
    if events is None:
        return original(adapter, event)
    try:
        for each in events(event):
            original(adapter, each)
    except Exception as error:
        log.warning("The event of this task goes out without those of its queries and views: %r", error)
        original(adapter, event)
    return event
