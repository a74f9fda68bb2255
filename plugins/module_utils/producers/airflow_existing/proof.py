"""Runs the canary of an Airflow that was already there, through its database, and reads that run back."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

from ...host.task import TaskError
from ...verify.airflow import TaskInstance
from ...verify.clock import Deadline
from ...verify.errors import BrokenHop, Hop
from ...verify.verification import Options, prove
from . import restart
from .installation import CANARY, Installation
from .record import Record
from .session import session

_EXPECTED = {
    "inputs": [{"namespace": "lineage_canary", "name": "canary_source"}],
    "outputs": [{"namespace": "lineage_canary", "name": "canary_copy"}],
    "columns": {"canary_copy.value": ["canary_source.value"]},
}
# SQLite is locked while the scheduler writes.
_HICCUP_SECONDS = 15


def verify(
    airflow: dict[str, Any],
    proof: dict[str, Any],
    alone: bool,
    run_id: str | None,
    receipts: list[dict[str, Any]] | None,
    check_mode: bool,
) -> dict[str, Any]:
    unproven = {"changed": False, "proven": False, "run_id": None}
    if check_mode:
        return unproven | {"skipped": True, "msg": "Check mode runs no DAG, so nothing is proven."}
    record, found = Record.load(), Installation(airflow)
    if not record.files:
        raise TaskError("Lineage is not switched on for this Airflow. Run site.yml.")
    if pending := restart.pending(record):
        raise TaskError(f"Lineage is unproven: restart {', '.join(pending)} to load its settings, then run verify.yml.")
    if not (alone or found.may_schedule):
        return unproven | {"msg": "This host has no scheduler. The canary is run on the hosts that have one."}
    proof = proof | {"namespace": found.namespace(proof["namespace"])}
    options = Options(CANARY, expect={"tasks": {"copy": _EXPECTED}}, run_id=run_id, receipts=receipts, **proof)
    major = int(found.virtualenv.airflow_version().partition(".")[0])
    with session(found) as ask:
        return prove(lambda deadline: Database(ask, major, deadline), options)


class Database:
    """Answers what the REST API would."""

    def __init__(self, ask: Callable[..., Any], major: int, deadline: Deadline) -> None:
        self._session = ask
        self._deadline = deadline
        self.major = major

    def _ask(self, question: str, *arguments: str) -> Any:
        def attempt() -> Any:
            try:
                return self._session(question, *arguments)
            except TaskError as error:
                advice = "Check that it runs, and that the units' Environment or EnvironmentFile lead to it."
                message = f"Airflow's database cannot be used. {advice} {error}"
                raise BrokenHop(Hop.AIRFLOW_DATABASE, message, transient=True) from error

        return self._deadline.ride_out(_HICCUP_SECONDS, attempt)

    def connect(self) -> None:
        if (self.dag(CANARY) or {}).get("is_paused"):
            self.unpause(CANARY)

    def health(self) -> dict[str, Any]:
        return dict(self._ask("health"))

    def dag(self, dag_id: str) -> dict[str, Any] | None:
        return next(iter(self._ask("dags", dag_id)), None)

    def task_ids(self, dag_id: str) -> set[str]:
        return set(self._ask("task_ids", dag_id))

    def import_errors(self) -> list[dict[str, Any]]:
        return list(self._ask("import_errors"))

    def ask_to_parse(self, dag: Mapping[str, Any]) -> None:
        """The file is parsed in its turn."""

    def unpause(self, dag_id: str) -> None:
        self._ask("unpause", dag_id)

    def trigger(self, dag_id: str, run_id: str, conf: Mapping[str, Any]) -> None:
        self._ask("trigger", dag_id, run_id)

    def dag_run(self, dag_id: str, run_id: str) -> dict[str, Any] | None:
        return next(iter(self._ask("dag_runs", dag_id, run_id)), None)

    def task_instances(self, dag_id: str, run_id: str, **filters: str) -> list[TaskInstance]:
        return [TaskInstance.of(item) for item in self._ask("task_instances", dag_id, run_id)]

    def log(self, dag_id: str, run_id: str, task: TaskInstance) -> list[str]:
        with suppress(TaskError):
            return list(self._session("log", dag_id, run_id))
        return []
