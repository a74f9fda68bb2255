"""Waits until Airflow can run a DAG."""

from __future__ import annotations

from pathlib import PurePosixPath
from typing import Any

from ..host.task import tail
from .airflow import Airflow
from .clock import Deadline
from .errors import BrokenHop, Hop
from .service import dig

CANARY = "lineage_canary"
COMPONENTS = {Hop.SCHEDULER: "scheduler", Hop.DAG_PROCESSOR: "DAG processor"}


class Health:
    """Airflow calls a killed component healthy for 30 s more, so only a heartbeat that moves proves life."""

    def __init__(self, airflow: Airflow, deadline: Deadline) -> None:
        self._airflow = airflow
        self._deadline = deadline
        self._startup: Deadline | None = None
        self._first_beats: dict[Hop, str | None] = {}
        self._unproven: list[Hop] = []

    def check(self) -> None:
        """Fail unless healthy. Services that were started or restarted just before get time to come up."""
        if self._startup is None:
            self._startup = self._deadline.within(max(15, self._deadline.seconds / 4))
        self._startup.retry(self._read)

    def _read(self) -> None:
        health = self._airflow.health()
        self._unproven = []
        for hop, name in COMPONENTS.items():
            status, beat = dig(health, hop, "status"), dig(health, hop, f"latest_{hop}_heartbeat")
            if hop is Hop.DAG_PROCESSOR and self._airflow.major == 2 and status is None:
                continue  # Airflow 2's scheduler parses DAGs itself.
            first = self._first_beats.setdefault(hop, beat)
            if status != "healthy":
                raise BrokenHop(
                    hop,
                    f"Airflow's {name} is not running (last heartbeat: {beat or 'never'}). Start it, and read its log.",
                    transient=True,
                )
            if beat == first:
                self._unproven.append(hop)

    def confirm(self) -> None:
        """A DAG that is already parsed runs without the DAG processor, so a good run says nothing about it."""
        for _ in self._deadline.polls():
            self.check()
            if Hop.DAG_PROCESSOR not in self._unproven:
                return
        raise BrokenHop(
            Hop.DAG_PROCESSOR,
            "Airflow's DAG processor sent no heartbeat during the verification. Start it, and read its log.",
        )


def wait_for_dag(airflow: Airflow, health: Health, dag_id: str, tasks: set[str], deadline: Deadline) -> dict[str, Any]:
    """Return the DAG once it is parsed with `tasks`."""
    first_errors: set[str] | None = None
    for waited in deadline.within(deadline.seconds / 2).polls():
        if waited:
            health.check()
        dag = airflow.dag(dag_id)
        problem = _problem(airflow, dag_id, dag, tasks)
        if dag and not problem:
            return dag
        errors = airflow.import_errors()
        own = [error for error in errors if _concerns(error, dag_id, dag)]
        stamps = {str(error.get("timestamp")) for error in own}
        if first_errors is None:
            first_errors = stamps
            if dag:
                airflow.ask_to_parse(dag)
        # An error that was there from the start may belong to a version of the file that has been replaced.
        if stamps - first_errors:
            break
    shown = "".join(f"\n{e['filename']}:\n{tail(e['stack_trace'], 6)}" for e in (own or errors)[:3])
    raise BrokenHop(Hop.DAG, f"The DAG {dag_id} {problem}" + (f" Import errors:{shown}" if shown else ""))


def _problem(airflow: Airflow, dag_id: str, dag: dict[str, Any] | None, tasks: set[str]) -> str | None:
    if dag and dag.get("has_import_errors"):
        return "does not import. Correct its file."
    if not dag or dag.get("is_stale") or dag.get("is_active") is False:
        return (
            "is not among the parsed DAGs. Check dag_id, and that its file is in the DAGs folder and imports. "
            "Airflow looks for new files every 5 minutes by default, and when its DAG processor starts."
        )
    parsed = airflow.task_ids(dag_id) if tasks else set()
    # A leftover canary task would wait for a worker that is gone.
    if tasks - parsed or (dag_id == CANARY and parsed - tasks):
        return (
            f"has the tasks {', '.join(sorted(parsed))}, but {', '.join(sorted(tasks))} are expected. "
            "Correct expect.tasks and task_hosts, or deploy the DAG's current version."
        )
    return None


def _concerns(error: dict[str, Any], dag_id: str, dag: dict[str, Any] | None) -> bool:
    file = PurePosixPath(error["filename"])
    return PurePosixPath(dag.get("fileloc") or "").match(str(file)) if dag else file.stem == dag_id
