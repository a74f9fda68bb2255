"""The proof of one DAG run from start to end: options in, result out."""

from __future__ import annotations

import uuid
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from typing import Any

from .airflow import Airflow, AirflowApi, DagRun
from .arrival import Arrival
from .clock import Deadline
from .dag_trace import SETTLE_SECONDS, DagTrace
from .diagnosis import Diagnosis
from .errors import BrokenHop, Hop
from .execution import Execution
from .expect import Expectation
from .marquez import Marquez
from .readiness import CANARY, Health, wait_for_dag
from .relay import Relay, parse_results
from .remote_logs import await_logs


@dataclass(frozen=True)
class Options:
    """The options of openlineage_verify, without `airflow`."""

    dag_id: str
    namespace: str
    timeout: float
    lineage_timeout: float
    marquez: Mapping[str, Any] | None = None
    relays: Sequence[Mapping[str, Any]] | None = None
    receipts: Sequence[Mapping[str, Any]] | None = None
    run_id: str | None = None
    conf: Mapping[str, Any] | None = None
    expect: Mapping[str, Any] | None = None
    task_hosts: Mapping[str, str] | None = None
    worker_concurrency: Mapping[str, Any] | None = None
    remote_logs: str | None = None


def verify(airflow: Mapping[str, Any], check_mode: bool = False, **options: Any) -> dict[str, Any]:
    return prove(partial(AirflowApi, airflow), Options(**options), check_mode)


def prove(airflow: Callable[[Deadline], Airflow], options: Options, check_mode: bool = False) -> dict[str, Any]:
    """A failure has `failed` and `hop`, beside whatever was learned before it."""
    result: dict[str, Any] = {
        "changed": False,
        "proven": False,
        "run_id": options.run_id,
        "runs": [],
        "latency_seconds": None,
        "connections": {},
        "tasks_without_datasets": {},
    }
    try:
        verification = Verification(airflow, options, result)
        if check_mode:
            result.update(skipped=True, msg=f"Check mode: {options.dag_id} was not triggered, so nothing is proven.")
        else:
            verification.run()
    except BrokenHop as failure:
        result |= failure.as_result()
    return result


class Verification:
    def __init__(self, airflow: Callable[[Deadline], Airflow], options: Options, result: dict[str, Any]) -> None:
        if options.timeout <= 0 or options.lineage_timeout < 0:
            raise BrokenHop(Hop.OPTIONS, "timeout must be above 0 and lineage_timeout at least 0, both in seconds.")
        self._options = options
        self._result = result
        self._dag_id = options.dag_id
        self._task_hosts = options.task_hosts or {}
        self._concurrency = _slots(options.worker_concurrency or {})
        self._expectation = Expectation(options.expect)
        self._deadline = Deadline(options.timeout)
        self._airflow = airflow(self._deadline)
        self._health = Health(self._airflow, self._deadline)
        self._arrival = _arrival(options, self._deadline)
        self._dropped_before: dict[str, int] = {}

    def run(self) -> None:
        self._deadline.within(self._deadline.seconds / 2).retry(self._airflow.connect)
        triggered_at = None if self._options.run_id else self._trigger()
        run_id = self._result["run_id"]
        dag_run = Execution(
            self._airflow, self._health, self._deadline, self._dag_id, run_id, self._task_hosts, self._concurrency
        ).wait()
        summary = f"The run {run_id} of {self._dag_id} succeeded"
        if self._arrival.is_readable:
            self._await_lineage(dag_run)
            if triggered_at is not None:
                self._result["latency_seconds"] = round(self._deadline.elapsed - triggered_at, 1)
        if folder := self._options.remote_logs:
            await_logs(self._airflow, dag_run, folder.rstrip("/"), self._task_hosts, self._deadline)
        if triggered_at is not None:
            self._health.confirm()
        if self._arrival.is_readable:
            self._result.update(proven=True, msg=f"{summary}, and {self._arrival.outcome}.")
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
        receipts = self._arrival.check(self._options.namespace)
        self._dropped_before = {receipt.name: receipt.status.get("dropped") or 0 for receipt in receipts}
        if dag.get("is_paused"):
            self._airflow.unpause(self._dag_id)
        run_id = f"verify_{datetime.now(UTC):%Y%m%dT%H%M%SZ}_{uuid.uuid4().hex[:8]}"
        triggered_at = self._deadline.elapsed
        self._airflow.trigger(self._dag_id, run_id, self._options.conf or {})
        self._result["run_id"] = run_id
        return triggered_at

    def _await_lineage(self, dag_run: DagRun) -> None:
        tasks = [task for task in dag_run.tasks if task.emits]
        namespace = self._options.namespace
        diagnosis = Diagnosis(self._airflow, dag_run, namespace, tasks, self._task_hosts, self._dropped_before)
        trace = DagTrace(diagnosis, self._expectation, self._deadline)
        try:
            self._arrival.wait(trace)
        finally:
            self._result.update(trace.as_result(), connections=self._arrival.connections)


def _arrival(options: Options, deadline: Deadline) -> Arrival:
    marquez = Marquez(options.marquez, deadline) if options.marquez else None
    collected = parse_results(options.receipts or [], options.run_id)
    relays = [] if collected else [Relay(relay, deadline) for relay in options.relays or []]
    name = next((each.name for each in collected or relays if each.stored), "marquez")
    patience = options.lineage_timeout
    if collected and not any(receipt.is_behind for receipt in collected):
        patience = min(patience, SETTLE_SECONDS)  # openlineage_receipts has done the waiting
    return Arrival({name: marquez} if marquez else {}, relays, deadline, patience, collected)


def _slots(option: Mapping[str, Any]) -> dict[str, int]:
    for host, slots in option.items():
        if not str(slots).isdecimal() or int(slots) < 1:
            raise BrokenHop(Hop.OPTIONS, f"worker_concurrency.{host} is {slots!r}. Write a whole number above 0.")
    return {host: int(slots) for host, slots in option.items()}
