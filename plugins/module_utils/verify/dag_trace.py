"""What a finished DAG run must have left in Marquez and in the relays."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from . import graph
from .clock import Deadline
from .diagnosis import Diagnosis
from .errors import BrokenHop
from .evidence import Evidence, StoredRuns, from_events
from .expect import Expectation
from .marquez import Marquez
from .readiness import CANARY
from .relay import Receipt, dag_run_query

# Marquez shows a run as completed a moment before it has stored all of the run's datasets.
SETTLE_SECONDS = 3


class DagTrace:
    def __init__(self, diagnosis: Diagnosis, expectation: Expectation, deadline: Deadline) -> None:
        self._run = diagnosis.dag_run
        self._diagnosis = diagnosis
        self._expectation = expectation
        self._deadline = deadline
        self._stored: StoredRuns | None = None
        self._evidence = Evidence()
        self._opted_out: set[str] = set()
        self.query: Mapping[str, str] = dag_run_query(self._run.dag_id, self._run.run_id)

    def is_stored(self, marquez: Marquez, window: Deadline) -> bool:
        stored = self._stored = self._stored or StoredRuns(marquez, self._diagnosis.namespace, self._run)
        if not window.retry(lambda: self._read(stored)):
            return False
        for waited in self._deadline.within(SETTLE_SECONDS if window.seconds else 0).polls():
            if waited:
                stored.forget()
                window.retry(lambda: self._read(stored))
            if not self._expectation.mismatch(self._evidence.lineage()):
                break
        self._compare(self._evidence)
        # A canary proves the delivery, and must not wait for a query that scans all of Marquez's column edges.
        if not (self._expectation.is_empty or self._run.dag_id.startswith(CANARY)):
            self._compare_graph(stored, window)
        return True

    def is_delivered(self, receipts: list[Receipt]) -> bool:
        delivered = [event for receipt in receipts for event in receipt.in_state("delivered")]
        seen = from_events(delivered, self._run.dag_id, self._diagnosis.namespace)
        if not self._stored:
            self._evidence = seen
        if not seen.covers(self._diagnosis.tasks) or any(receipt.in_state("waiting") for receipt in receipts):
            return False
        self._compare(seen)
        return True

    def diagnose(self, marquez: Marquez | None, receipts: list[Receipt]) -> BrokenHop | None:
        if marquez and self._stored:
            return self._diagnosis.of_marquez(self._stored, receipts)
        return self._diagnosis.of_relays(receipts)

    def as_result(self) -> dict[str, Any]:
        operators = {task.task_id: task.operator for task in self._run.tasks}
        without: dict[str, list[str]] = {}
        for task, lineage in sorted(self._evidence.lineage().items()):
            if not (lineage.inputs or lineage.outputs) and (self._evidence.tasks[task] or task in self._opted_out):
                without.setdefault(operators.get(task, "unknown"), []).append(task)
        return {"runs": [run.as_result() for run in self._evidence.runs], "tasks_without_datasets": without}

    def _compare(self, evidence: Evidence) -> None:
        if failure := self._expectation.mismatch(evidence.lineage()):
            raise failure

    def _compare_graph(self, stored: StoredRuns, window: Deadline) -> None:
        named, columns = self._evidence.lineage(), self._expectation.columns
        shown = window.retry(lambda: graph.shown(stored.marquez, stored.families, named, columns))
        if failure := self._expectation.mismatch(shown, graph=True):
            raise failure

    def _read(self, stored: StoredRuns) -> bool:
        self._evidence = stored.look(self._diagnosis.tasks)
        if self._evidence.dag_completed and not self._evidence.covers(self._diagnosis.tasks):
            self._excuse(stored)
        return self._evidence.covers(self._diagnosis.tasks)

    def _excuse(self, stored: StoredRuns) -> None:
        """A user's DAG may switch lineage off for some of its tasks, though not for all."""
        if self._run.dag_id == CANARY:
            return
        excused = stored.opted_out() - set(self._expectation.tasks) - set(self._diagnosis.task_hosts)
        if rest := [task for task in self._diagnosis.tasks if task.task_id not in excused]:
            self._opted_out |= excused & {task.task_id for task in self._diagnosis.tasks}
            self._diagnosis.tasks = rest
