"""Gives new run ids to a date that runs again after its run was deleted. All other ids stay the provider's.

The provider makes a DAG run's id from its date and `clear_number`, and a try's from the date and `try_number`. Of
those, only `clear_number` can tell the two runs apart, and it is all that reaches a task of Airflow 3. So the scheduler
starts such a run with a multiple of STEP there, which is also added to `try_number` in the ids of its tries.
"""

import functools
import logging
import sys
from collections.abc import Callable, Mapping
from datetime import timedelta
from typing import Any

from lineage_agent.airflow_lineage import patching

log = logging.getLogger(__name__)

STEP = 1000
_MULTIPLES = 2_000_000  # the column has 32 bits
_LOOK_BACK = timedelta(days=90)


def install() -> None:
    from airflow.models import DagRun
    from airflow.providers.openlineage.plugins.adapter import OpenLineageAdapter
    from airflow.providers.openlineage.utils import utils

    OpenLineageAdapter.build_task_instance_run_id = staticmethod(_offset(OpenLineageAdapter.build_task_instance_run_id))
    if hasattr(utils, "build_task_instance_ol_run_id"):  # it names the task that triggered a run through an asset
        utils.build_task_instance_ol_run_id = _offset(utils.build_task_instance_ol_run_id)
    patching.wrap(DagRun, "notify_dagrun_state_changed", _notify)


def offset(clear_number: int | None) -> int:
    """It stays the same when the run is cleared."""
    return (clear_number or 0) // STEP * STEP


def _offset(build: Callable[..., str]) -> Callable[..., str]:
    @functools.wraps(build)
    def with_offset(*args: Any, **kwargs: Any) -> str:
        # The function is given neither the DAG run nor the task, but each of its callers holds one of them.
        if "try_number" in kwargs and (run := _dag_run(sys._getframe(1).f_locals)):
            kwargs["try_number"] += offset(getattr(run, "clear_number", 0))
        return build(*args, **kwargs)

    return with_offset


def _dag_run(caller: Mapping[str, Any]) -> Any:
    if run := caller.get("dagrun") or caller.get("source_dr"):
        return run
    if instance := caller.get("task_instance"):
        return getattr(instance, "dag_run", None) or instance.get_template_context()["dag_run"]
    return None


def _notify(original: Callable[..., Any], run: Any, *args: Any, **kwargs: Any) -> Any:
    try:
        if run.state == "running" and not run.clear_number and (earlier := _last_log_of_the_date(run)):
            run.clear_number = (earlier % _MULTIPLES + 1) * STEP
    except Exception as error:
        log.warning("Cannot tell whether the date of %s has run before: %r", run.run_id, error)
    return original(run, *args, **kwargs)


def _last_log_of_the_date(run: Any) -> int | None:
    """Airflow's audit log outlives a deleted run. No task runs before its date, so a scheduled run reads few rows."""
    from airflow.models import Log
    from sqlalchemy import func
    from sqlalchemy.orm import object_session

    name = "logical_date" if "logical_date" in Log.__table__.c else "execution_date"
    date, created = getattr(run, name), run.queued_at or run.start_date
    if date is None:
        return None
    window = Log.dttm.between(max(date, created - _LOOK_BACK), created)
    # A plain max(id) would walk the primary key backwards, through all of the log.
    query = object_session(run).query(func.max(Log.id + 0))
    found = query.filter(Log.dag_id == run.dag_id, Log.task_id.isnot(None), getattr(Log, name) == date, window)
    return found.scalar()  # type: ignore[no-any-return]
