"""Runs the canary DAG, and reads that very run back from Marquez."""

import subprocess
import time
from datetime import UTC, datetime, timedelta

from lineage_agent.base.events import mapping
from lineage_agent.errors import AgentError
from lineage_agent.graph.catalog import Catalog, CatalogError
from lineage_agent.graph.model import micros
from lineage_agent.monitoring.checks.result import Result
from lineage_agent.monitoring.monitor.config import Block
from lineage_agent.monitoring.monitor.finding import outcome, put_off
from lineage_agent.monitoring.monitor.postgres import Server, literal

DAG = "lineage_canary"
_ADVICE = "Run verify.yml, which names the broken step."
_POLL_SECONDS = 3
# Events carry the time of the host that ran the task.
_SKEW = timedelta(minutes=1)
_READINESS = f"""SELECT json_build_object(
    'paused', (SELECT is_paused FROM dag WHERE dag_id = '{DAG}'),
    'scheduled', EXISTS (SELECT FROM job WHERE job_type = 'SchedulerJob' AND state = 'running'
                         AND latest_heartbeat > now() - interval '5 minutes'))"""
_RUN = """SELECT json_build_object(
    'state', (SELECT state FROM dag_run WHERE {this}),
    'tasks', (SELECT json_object_agg(task_id, state) FROM task_instance WHERE {this}))"""


def prove(settings: Block, airflow: Server, marquez: Catalog | None) -> Result:
    ready = airflow.ask(_READINESS)
    if not ready["scheduled"]:  # runs would pile up
        return put_off("canary", "scheduler", "The canary was not started, as no scheduler has a heartbeat.")
    if ready["paused"] is not False:
        state = "paused. Unpause it" if ready["paused"] else "missing. Run site.yml"
        return outcome("canary", False, f"The DAG {DAG} is {state}, or set lineage_monitor_canary to false.")
    triggered, ended = datetime.now(UTC), None
    start, run_id = time.monotonic(), f"monitor_{triggered:%Y%m%dT%H%M%S_%f}"
    _trigger(settings["airflow"], run_id, settings["timeout"])
    query = _RUN.format(this=f"dag_id = '{DAG}' AND run_id = {literal(run_id)}")
    while True:
        run = airflow.ask(query)
        tasks = run["tasks"] or {}
        if run["state"] == "success":
            ended = ended or datetime.now(UTC)
            window = triggered - _SKEW, ended + _SKEW
            lack = _unreported(marquez, settings["namespace"], list(tasks), run_id, window) if marquez else None
        else:
            left = ", ".join(f"{task} is {state or 'waiting'}" for task, state in tasks.items() if state != "success")
            lack = f"is {run['state'] or 'gone'} in Airflow" + (f" ({left})" if left else "")
        seconds = round(time.monotonic() - start, 1)
        if not lack:
            message = "its lineage is in Marquez" if marquez else "there is no Marquez to read it back from"
            return outcome("canary", True, f"The canary ran, and {message}.", seconds=seconds, run_id=run_id)
        if run["state"] == "failed" or seconds > settings["timeout"]:
            message = f"After {seconds:.0f} s, the canary's run {run_id} {lack}. {_ADVICE}"
            return outcome("canary", False, message, seconds=seconds, run_id=run_id)
        time.sleep(_POLL_SECONDS)


def _trigger(airflow: list[str], run_id: str, timeout: int) -> None:
    """The command line is the same in Airflow 2 and 3, and needs neither a login nor a webserver."""
    command = [*airflow, "dags", "trigger", DAG, "--run-id", run_id]
    try:
        done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, cwd="/", timeout=timeout)
    except subprocess.TimeoutExpired:
        raise AgentError(f"Airflow did not trigger the canary in {timeout} s. {_ADVICE}") from None
    if done.returncode:
        # Airflow's traceback may quote its settings, and an alert goes to many readers.
        raise AgentError(f"Airflow did not trigger the canary. To see why, run: sudo airflow dags trigger {DAG}")


def _unreported(
    marquez: Catalog, namespace: str, tasks: list[str], run_id: str, window: tuple[datetime, datetime]
) -> str | None:
    """The events of these minutes tell the runs' ids. A job's list of runs costs Marquez that job's whole history."""
    try:
        jobs = {
            event["run"]["runId"]: event["job"]["name"]
            for event in marquez.events(*map(micros, window))
            if event["job"]["namespace"] == namespace
            and mapping(event, "run", "facets", "airflow", "dagRun").get("run_id") == run_id
        }
        runs = [(job, marquez.get("jobs", "runs", uuid)) for uuid, job in jobs.items()]
    except CatalogError as error:
        return f"cannot be read back ({error})"
    reported = {
        job: run
        for job, run in runs
        if run["state"] == "COMPLETED" and "lineageStack_reconciled" not in mapping(run, "facets")
    }
    for task in tasks:
        if not (run := reported.get(f"{DAG}.{task}", {})):
            return f"succeeded, but Marquez has no completed run of {task}"
        if not (run.get("inputDatasetVersions") and run.get("outputDatasetVersions")):
            return f"is in Marquez without the tables of {task}"
    return None if tasks else "has no task"
