"""The examples' warehouse, and their first runs."""

from __future__ import annotations

import json
import uuid
from collections.abc import Iterator
from typing import Any

from ..host import agent, files, paths
from ..host.task import TaskError
from .airflow import AirflowApi
from .clock import Deadline
from .errors import BrokenHop
from .execution import Execution
from .readiness import Health, wait_for_dag

STAMP = paths.EXAMPLES_RECORD


def warehouse(login: dict[str, Any], script: str, check_mode: bool) -> dict[str, Any]:
    if check_mode and not agent.is_ready():
        return {"changed": True, "identity": None}
    return agent.ask("example_warehouse", {"login": login, "script": script, "check_mode": check_mode})


def runs(
    airflow: dict[str, Any], dags: dict[str, str], identity: str | None, scheduled: bool, timeout: int, check_mode: bool
) -> dict[str, Any]:
    done = files.read_json(STAMP) or {}
    wanted = {dag: [checksum, identity, scheduled] for dag, checksum in dags.items()}
    pending = [dag for dag in dags if done.get(dag) != wanted[dag]]
    if pending and not check_mode:
        STAMP.parent.mkdir(parents=True, exist_ok=True)
        for dag in _run(airflow, pending, scheduled, Deadline(timeout)):
            done[dag] = wanted[dag]
            files.write(STAMP, json.dumps(done, indent=2) + "\n", 0o644)
    diff = {"prepared": "\n".join(f"run {dag}" for dag in pending)} if pending else {}
    return {"changed": bool(pending), "ran": pending, "diff": diff}


def _run(settings: dict[str, Any], dags: list[str], scheduled: bool, deadline: Deadline) -> Iterator[str]:
    """Runs the DAGs side by side, and yields each that succeeds. One that fails does not hold the others up."""
    run_id, problems = f"examples_{uuid.uuid4().hex[:12]}", []
    try:
        airflow = AirflowApi(settings, deadline)
        deadline.within(60).retry(airflow.connect)
        health = Health(airflow, deadline)
        found = {dag: wait_for_dag(airflow, health, dag, set(), deadline) for dag in dags}
        for dag in dags:
            airflow.unpause(dag)
            airflow.trigger(dag, run_id, {})
        for dag, details in found.items():
            try:
                Execution(airflow, health, deadline, dag, run_id).wait()
            except BrokenHop as failure:
                problems.append(f"{dag}: {failure.message}")
            else:
                yield dag
            if not scheduled and (details.get("timetable_summary") or details.get("schedule_interval")):
                _pause_when_idle(airflow, dag, deadline)
    except BrokenHop as failure:
        problems.append(failure.message)
    if problems:
        advice = "The play waits for lineage_examples_timeout seconds, and the next one runs what is left."
        raise TaskError("\n".join(["Not every example ran to its end.", *problems, advice]))


def _pause_when_idle(airflow: AirflowApi, dag: str, deadline: Deadline) -> None:
    """Unpausing has also started a scheduled run, which a pause would leave unfinished."""
    while True:
        deadline.until(lambda: airflow.is_idle(dag))
        airflow.pause(dag)
        if deadline.passed or airflow.is_idle(dag):
            return
        airflow.unpause(dag)
