"""openlineage_test from start to end: tests users' DAGs, and words the result."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, field
from datetime import UTC, datetime
from typing import Any

from .airflow import AirflowApi, DagRun
from .clock import Deadline
from .errors import BrokenHop, Hop
from .evidence import StoredRuns
from .expect import Expectation
from .marquez import Marquez
from .options import EXPECT_OPTIONS
from .readiness import CANARY
from .verification import Options, prove


@dataclass
class Outcome:
    """`state` is passed, failed, unproven (its lineage cannot be read) or unjudged (it has no run)."""

    dag_id: str
    state: str
    msg: str
    triggered: bool = False
    run_id: str | None = None
    hop: str | None = None
    differences: list[dict[str, Any]] = field(default_factory=list)

    def lines(self) -> Iterator[str]:
        yield f"{self.dag_id}: {self.state.upper()}. {self.msg}"
        for difference in self.differences:
            place = f"task {difference['task']}: " if difference["task"] else ""
            for side in ("missing", "unexpected"):
                for name in difference[side]:
                    column = difference["column"]
                    what = f"column edge {name} -> {column}" if column else f"{difference['kind'][:-1]} {name}"
                    yield f"  {place}{side} {what}"


def run_tests(check_mode: bool, **params: Any) -> dict[str, Any]:
    """The module's result. It fails only when no DAG could be looked at."""
    try:
        for index, dag in enumerate(params["dags"]):
            Expectation(_expect(dag), f"dags[{index}]")
        if check_mode:
            return {"changed": False, "skipped": True, "msg": "Check mode: no DAG was tested."}
        return Suite(params).run()
    except BrokenHop as failure:
        return {"changed": False, **failure.as_result()}


def _expect(dag: Mapping[str, Any]) -> dict[str, Any]:
    return {key: dag.get(key) for key in EXPECT_OPTIONS}


class Suite:
    def __init__(self, params: Mapping[str, Any]) -> None:
        self._params = params
        self._deadline = Deadline(params["timeout"] * (len(params["dags"]) + 1))
        # One login serves every DAG: Airflow limits their rate.
        self._airflow = AirflowApi(params["airflow"], self._deadline)
        self._silent: dict[str, set[str]] = {}

    def run(self) -> dict[str, Any]:
        self._deadline.within(self._params["timeout"] / 2).retry(self._airflow.connect)
        outcomes = [self._test(dag) for dag in self._params["dags"]]
        notes = self._survey() if self._params["survey_timeout"] and self._params["marquez"] else []
        silent = {operator: sorted(tasks) for operator, tasks in sorted(self._silent.items())}
        lines = [line for outcome in outcomes for line in outcome.lines()]
        if silent:
            lines.append("These tasks ran without reporting a dataset. Give them inlets and outlets, or an extractor:")
            lines += [f"  {operator}: {', '.join(tasks)}" for operator, tasks in silent.items()]
        return {
            "changed": False,
            "dags": [asdict(outcome) for outcome in outcomes],
            "tasks_without_datasets": silent,
            "report": lines + notes,
            "problems": [
                *_sentence(
                    outcomes, "failed", "The lineage test fails for {}. Correct the DAG and run it, or the test."
                ),
                *_sentence(outcomes, "unproven", "The lineage test of {} is UNPROVEN: its lineage cannot be read."),
            ],
            "notices": _sentence(outcomes, "unjudged", "Not tested, for lack of a successful run: {}."),
        }

    def _test(self, dag: Mapping[str, Any]) -> Outcome:
        dag_id = dag["dag_id"]
        if not (self._params["marquez"] or self._params["relays"]):
            return Outcome(dag_id, "unproven", "There is no Marquez to read its lineage from.")
        try:
            return self._check(dag, None) if dag["trigger"] else self._check_latest(dag)
        except BrokenHop as failure:
            return Outcome(dag_id, "failed", str(failure), hop=failure.hop.value)

    def _check_latest(self, dag: Mapping[str, Any]) -> Outcome:
        dag_id = dag["dag_id"]
        if not self._airflow.dag(dag_id):
            raise BrokenHop(Hop.DAG, f"Airflow has no DAG {dag_id}. Check dag_id, and that its file imports.")
        good, bad = (self._airflow.latest_run(dag_id, state) for state in ("success", "failed"))
        if not good:
            reason = (
                f"No run has succeeded (the last, {bad['dag_run_id']}, failed)" if bad else "It has no finished run"
            )
            return Outcome(dag_id, "unjudged", f"{reason}, so nothing was tested. Run it, or set trigger: true.")
        outcome = self._check(dag, good)
        if bad and _end(bad) > _end(good):
            outcome.msg += f" The later run {bad['dag_run_id']} failed, and a failed run's lineage is incomplete."
        return outcome

    def _check(self, dag: Mapping[str, Any], run: Mapping[str, Any] | None) -> Outcome:
        params, dag_id = self._params, dag["dag_id"]
        age = max(0, (datetime.now(UTC) - _end(run)).total_seconds()) if run else 0
        options = Options(
            dag_id=dag_id,
            namespace=params["namespace"],
            timeout=params["timeout"],
            lineage_timeout=max(0, params["lineage_timeout"] - age),
            marquez=params["marquez"],
            # A relay forgets, so it is asked about an earlier run only when nothing else can be.
            relays=None if run and params["marquez"] else params["relays"],
            run_id=run["dag_run_id"] if run else None,
            conf=dag["conf"],
            expect=_expect(dag),
        )
        result = prove(lambda _: self._airflow, options)
        for operator, tasks in result["tasks_without_datasets"].items():
            self._silent.setdefault(operator, set()).update(f"{dag_id}.{task}" for task in tasks)
        subject = f"The run {result['run_id']}" + (f", which ended at {_end(run):%Y-%m-%d %H:%M} UTC," if run else "")
        triggered = bool(result["run_id"] and not run)
        outcome = Outcome(dag_id, "failed", result["msg"], triggered, result["run_id"], result.get("hop"))
        if result["proven"]:
            outcome.state, outcome.msg = "passed", f"{subject} has the expected lineage."
        elif result.get("differences"):
            verb = "is right, but Marquez's graph differs" if outcome.hop == Hop.GRAPH else "differs"
            outcome.differences, outcome.msg = result["differences"], f"{subject} {verb} from what is expected."
        elif run and not params["marquez"] and outcome.hop in (Hop.EMISSION, Hop.TASK_EMISSION, Hop.SCHEDULER_EMISSION):
            outcome.state, outcome.msg = "unproven", f"{subject} is not all in the relay's record. Set trigger: true."
        return outcome

    def _survey(self) -> list[str]:
        """Look for silent tasks in the DAGs that have no test. Returns what kept it from seeing them all."""
        deadline = Deadline(self._params["survey_timeout"])
        marquez = Marquez(self._params["marquez"], deadline)
        tested = {dag["dag_id"] for dag in self._params["dags"]}
        try:
            rest = [name for name in self._airflow.dag_ids() if name not in tested and name != CANARY]
            for done, dag_id in enumerate(rest):
                if deadline.passed:
                    return [f"{len(rest) - done} of {len(rest)} DAGs were not searched for silent tasks in that time."]
                self._find_silent(marquez, dag_id)
        except BrokenHop as failure:
            return [f"The search for silent tasks ended early: {failure.message}"]
        return []

    def _find_silent(self, marquez: Marquez, dag_id: str) -> None:
        run = self._airflow.latest_run(dag_id, "success")
        if not run:
            return
        dag_run = DagRun.of(dag_id, run["dag_run_id"], run, self._airflow.task_instances(dag_id, run["dag_run_id"]))
        tasks = [task for task in dag_run.tasks if task.emits]
        evidence = StoredRuns(marquez, self._params["namespace"], dag_run, columns=False).look(tasks)
        # The events of a run that has only just ended may be on their way.
        young = (datetime.now(UTC) - dag_run.end).total_seconds() < self._params["lineage_timeout"]
        awaited, lineage = evidence.missing(tasks) if young else [], evidence.lineage()
        for task in tasks:
            if task not in awaited and not (lineage[task.task_id].inputs or lineage[task.task_id].outputs):
                self._silent.setdefault(task.operator, set()).add(f"{dag_id}.{task.task_id}")


def _sentence(outcomes: list[Outcome], state: str, form: str) -> list[str]:
    names = dict.fromkeys(outcome.dag_id for outcome in outcomes if outcome.state == state)
    return [form.format(", ".join(names))] if names else []


def _end(run: Mapping[str, Any]) -> datetime:
    return datetime.fromisoformat(run["end_date"]).astimezone(UTC)
