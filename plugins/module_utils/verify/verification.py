"""openlineage_verify from start to end: options in, result out."""

from __future__ import annotations

import uuid
from collections.abc import Callable, Mapping
from datetime import UTC, datetime
from typing import Any

from .airflow import Airflow, DagRun
from .arrival import SETTLE_SECONDS, Arrival
from .clock import Clock, Deadline
from .diagnosis import Diagnosis, relay_down
from .errors import BrokenHop, Hop
from .evidence import StoredRuns
from .execution import Execution
from .expect import Expectation
from .marquez import Marquez
from .readiness import CANARY, Health, wait_for_dag
from .relay import Receipt, Relay, parse_results

Connect = Callable[[Mapping[str, Any], Deadline], Airflow]


def verify(
    params: Mapping[str, Any], clock: Clock, check_mode: bool = False, airflow: Connect = Airflow
) -> dict[str, Any]:
    """The module's result. A failure has `failed` and `hop`, beside whatever was learned before it."""
    result: dict[str, Any] = {
        "changed": False,
        "proven": False,
        "run_id": params["run_id"],
        "runs": [],
        "latency_seconds": None,
        "connections": {},
        "tasks_without_datasets": {},
    }
    try:
        verification = Verification(params, clock, result, airflow)
        if check_mode:
            result.update(skipped=True, msg=f"Check mode: {params['dag_id']} was not triggered, so nothing is proven.")
        else:
            verification.run()
    except BrokenHop as failure:
        result.update(failure.details, failed=True, hop=failure.hop.value, msg=str(failure))
    return result


class Verification:
    def __init__(
        self, params: Mapping[str, Any], clock: Clock, result: dict[str, Any], airflow: Connect = Airflow
    ) -> None:
        if params["timeout"] <= 0 or params["lineage_timeout"] < 0:
            raise BrokenHop(Hop.OPTIONS, "timeout must be above 0 and lineage_timeout at least 0, both in seconds.")
        self._params = params
        self._result = result
        self._dag_id: str = params["dag_id"]
        self._task_hosts: dict[str, str] = params["task_hosts"] or {}
        self._concurrency = _slots(params["worker_concurrency"] or {})
        self._expectation = Expectation(params["expect"])
        self._deadline = Deadline(clock, params["timeout"])
        self._airflow = airflow(params["airflow"], self._deadline)
        self._health = Health(self._airflow, self._deadline)
        self._marquez = Marquez(params["marquez"], self._deadline) if params["marquez"] else None
        self._receipts = parse_results(params["receipts"] or [], params["run_id"])
        self._relays = [] if self._receipts else [Relay(relay, self._deadline) for relay in params["relays"] or []]
        self._dropped_before: dict[str, int] = {}

    def run(self) -> None:
        self._deadline.within(self._deadline.seconds / 2).retry(self._airflow.connect)
        triggered_at = None if self._params["run_id"] else self._trigger()
        run_id = self._result["run_id"]
        dag_run = Execution(
            self._airflow, self._health, self._deadline, self._dag_id, run_id, self._task_hosts, self._concurrency
        ).wait()
        summary = f"The run {run_id} of {self._dag_id} succeeded"
        readable = bool(self._marquez or self._relays or self._receipts)
        if readable:
            self._await_lineage(dag_run)
        if triggered_at is not None:
            if readable:
                self._result["latency_seconds"] = round(self._deadline.elapsed - triggered_at, 1)
            self._health.confirm()
        if readable:
            outcome = ", ".join(f"{state} by {name}" for name, state in self._result["connections"].items())
            self._result.update(proven=True, msg=f"{summary}, and its lineage was {outcome}.")
        else:
            self._result["msg"] = f"{summary}. Its lineage is unproven without marquez, relays or receipts."

    def _trigger(self) -> float:
        self._health.check()
        tasks = {*self._expectation.tasks, *self._task_hosts}
        dag = wait_for_dag(self._airflow, self._health, self._dag_id, tasks, self._deadline)
        if dag.get("is_paused") and self._dag_id != CANARY:
            raise BrokenHop(
                Hop.DAG,
                f"The DAG {self._dag_id} is paused, so a run would never start. Unpause it yourself: "
                "that also starts its scheduled runs.",
            )
        self._deadline.within(max(self._params["lineage_timeout"], 10)).retry(self._check_readers)
        if dag.get("is_paused"):
            self._airflow.unpause(self._dag_id)
        run_id = f"verify_{datetime.now(UTC):%Y%m%dT%H%M%SZ}_{uuid.uuid4().hex[:8]}"
        triggered_at = self._deadline.elapsed
        self._airflow.trigger(self._dag_id, run_id, self._params["conf"] or {})
        self._result["run_id"] = run_id
        return triggered_at

    def _check_readers(self) -> None:
        """No DAG is run when its lineage could not be looked at afterwards."""
        if self._marquez:
            self._marquez.check(self._params["namespace"])
        receipts = self._read_receipts()
        if failure := relay_down(receipts):
            raise failure
        self._dropped_before = {receipt.name: receipt.status.get("dropped") or 0 for receipt in receipts}

    def _read_receipts(self) -> list[Receipt]:
        return self._receipts or [relay.receipt(self._dag_id, self._result["run_id"]) for relay in self._relays]

    def _await_lineage(self, dag_run: DagRun) -> None:
        namespace = self._params["namespace"]
        tasks = [task for task in dag_run.tasks if task.emits]
        patience = self._params["lineage_timeout"]
        if self._receipts and not any(receipt.is_behind for receipt in self._receipts):
            # openlineage_receipts has done the waiting.
            patience = min(patience, SETTLE_SECONDS)
        arrival = Arrival(
            diagnosis=Diagnosis(self._airflow, dag_run, namespace, tasks, self._task_hosts, self._dropped_before),
            expectation=self._expectation,
            stored=StoredRuns(self._marquez, namespace, dag_run) if self._marquez else None,
            read_receipts=self._read_receipts,
            live=bool(self._relays),
            deadline=self._deadline,
            patience=patience,
        )
        try:
            arrival.wait()
        finally:
            self._report(arrival, dag_run)

    def _report(self, arrival: Arrival, dag_run: DagRun) -> None:
        operators = {task.task_id: task.operator for task in dag_run.tasks}
        without: dict[str, list[str]] = {}
        for task_id, lineage in sorted(arrival.evidence.lineage().items()):
            if not (lineage.inputs or lineage.outputs) and (
                arrival.evidence.tasks[task_id] or task_id in arrival.opted_out
            ):
                without.setdefault(operators.get(task_id, "unknown"), []).append(task_id)
        self._result.update(
            runs=[run.as_result() for run in arrival.evidence.runs],
            connections=arrival.connections,
            tasks_without_datasets=without,
        )


def _slots(option: Mapping[str, Any]) -> dict[str, int]:
    for host, slots in option.items():
        if not str(slots).isdecimal() or int(slots) < 1:
            raise BrokenHop(Hop.OPTIONS, f"worker_concurrency.{host} is {slots!r}. Write a whole number above 0.")
    return {host: int(slots) for host, slots in option.items()}
