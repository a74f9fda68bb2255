"""How a try or a DAG run ended, by Airflow's rows."""

from dataclasses import dataclass, field, replace
from datetime import datetime

ANY_END = frozenset({"COMPLETE", "FAIL", "ABORT"})
_FAILED_OR_ABORTED = frozenset({"FAIL", "ABORT"})
_NOT_REPORTED = "Airflow's listener did not report this end."


@dataclass(frozen=True)
class Try:
    task_id: str
    map_index: int
    try_number: int
    state: str | None
    max_tries: int | None = 0
    hostname: str | None = None
    start_date: datetime | None = None
    end_date: datetime | None = None
    updated_at: datetime | None = None
    operator: str | None = None


@dataclass(frozen=True)
class Run:
    dag_id: str
    run_id: str
    date: datetime  # of which the provider makes its ids
    state: str
    clear_number: int = 0
    queued_at: datetime | None = None
    start_date: datetime | None = None
    end_date: datetime | None = None
    current: dict[tuple[str, int], Try] = field(default_factory=dict)  # by task and map index
    history: dict[tuple[str, int, int], Try] | None = None  # and by try. Airflow 2.9 keeps none

    def tries(self) -> list[Try]:
        latest = {(*key, row.try_number): row for key, row in self.current.items()}
        return list((latest | (self.history or {})).values())


@dataclass(frozen=True)
class Outcome:
    event_type: str
    state: str
    reason: str
    time: datetime | None
    accepts: frozenset[str]  # the ends that need no correction


DELETED = Outcome("ABORT", "deleted", "Airflow's database no longer has this run.", None, ANY_END)


def cleared(time: datetime | None, accepts: frozenset[str] = ANY_END) -> Outcome:
    return Outcome("ABORT", "cleared", "It was cleared before it ended.", time, accepts)


def of_dag_run(run: Run) -> Outcome | None:
    kind = {"success": "COMPLETE", "failed": "FAIL"}.get(run.state)
    return Outcome(kind, run.state, _NOT_REPORTED, run.end_date, frozenset({kind})) if kind else None


def of_try(run: Run, task_id: str, map_index: int, number: int) -> Outcome | None:
    """None until the try has ended."""
    row = run.current.get((task_id, map_index))
    # Airflow 2.9 counts a try down again while it is deferred or rescheduled.
    if row is None or number > row.try_number + (run.history is None):
        return DELETED
    # Airflow 2's REST API archives a running try that it is told to clear, and may then let it run on.
    if (row.try_number, row.state) == (number, "running"):
        return None
    if archived := (run.history or {}).get((task_id, map_index, number)):
        return _of_archived(run, archived, row)
    if number < row.try_number:
        return Outcome("FAIL", "failed", "Airflow has begun a later try.", row.start_date, ANY_END)
    return _of_row(run, row)


def _of_row(run: Run, row: Try) -> Outcome | None:
    state, time = row.state, row.end_date or row.updated_at
    if state == "success":
        return Outcome("COMPLETE", state, _NOT_REPORTED, time, frozenset({"COMPLETE"}))
    if state in ("failed", "up_for_retry"):
        return Outcome("FAIL", state, _NOT_REPORTED, time, _FAILED_OR_ABORTED)
    if state == "skipped":
        # dagrun_timeout gives this state to the tasks that still run.
        if run.state == "failed" and run.end_date and (row.end_date or run.end_date) >= run.end_date:
            return Outcome("ABORT", state, "Its DAG run failed or timed out.", run.end_date, _FAILED_OR_ABORTED)
        return Outcome("COMPLETE", state, _NOT_REPORTED, time, ANY_END)
    if state == "removed":
        return Outcome("ABORT", state, "The task was removed from its DAG.", time, ANY_END)
    if state is None and run.history is not None:  # a clearing would have archived it
        return Outcome(
            "FAIL", "failed", "A scheduler has reset the task, whose process was gone.", row.updated_at, ANY_END
        )
    return cleared(row.updated_at) if state in (None, "restarting", "upstream_failed") else None


def _of_archived(run: Run, archived: Try, row: Try) -> Outcome | None:
    found = _of_row(run, archived)
    later = (run.history or {}).get((row.task_id, row.map_index, archived.try_number + 1), row)
    # Airflow archives any unfinished try as failed, and ends it then. Only a clearing grants more tries.
    unfinished = archived.end_date and archived.updated_at and archived.end_date > archived.updated_at
    if (
        archived.state == "failed"
        and unfinished
        and (later.max_tries != archived.max_tries or row.state == "restarting")
    ):
        found = cleared(archived.end_date, _FAILED_OR_ABORTED)
    if found and row.try_number == archived.try_number and row.state in ("success", "failed", "skipped"):
        # It was marked by hand before the next try, and Airflow has both states under one number.
        return replace(found, accepts=found.accepts | {"FAIL" if row.state == "failed" else "COMPLETE"})
    return found
