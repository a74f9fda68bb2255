"""Notes which tries and DAG runs this host has started and ended, for `lineage_agent.reconciling`."""

import json
import logging
import time
from collections.abc import Sequence
from pathlib import Path

from lineage_agent.base import files
from lineage_agent.base.events import FINAL_TYPES, Json, mapping, text
from lineage_agent.base.masking import MASK

log = logging.getLogger(__name__)

FORMAT = 1
FILE = "notes"
# It is emptied four times a minute, so it gets this large only after days without a reconciler.
MAX_BYTES = 256 * 2**20
# A backend may take a job's description from its latest event, so a reconciled end repeats these.
_JOB_FACETS = ("documentation", "ownership", "tags")
_RUN_FACETS = ("parent", "nominalTime", "lineageStack_code")


def note(folder: str, event: Json, missed: Sequence[str] = ()) -> None:
    """`missed` has the URLs of the backends that did not take the event. A fault is only logged."""
    if not (found := note_of(event)):
        return
    path = Path(folder, FILE)
    try:
        if path.exists() and path.stat().st_size > MAX_BYTES:
            raise OSError("it is full, since the reconciler does not run")
        files.append_line(path, json.dumps(found | {"missed": list(missed)}).encode(), shared=True)
        files.sync(path)
    except OSError as error:
        log.warning("Cannot note this run in %s: %s", path, error)


def note_of(event: Json) -> Json | None:
    kind, job = event.get("eventType"), mapping(event, "job")
    job_facets, facets = mapping(job, "facets"), mapping(event, "run", "facets")
    job_type = text(job_facets, "jobType", "jobType")
    if text(job_facets, "jobType", "integration") != "AIRFLOW" or job_type not in ("TASK", "DAG"):
        return None
    if kind not in ("START", *FINAL_TYPES):
        return None
    found = {
        "format": FORMAT,
        "id": text(event, "run", "runId"),
        "sent": kind,
        "at": time.time(),
        "event_time": event.get("eventTime"),
        "job": {"namespace": job.get("namespace"), "name": job.get("name")},
        **_row(facets, job_type),
        "run_facets": {name: facets[name] for name in _RUN_FACETS if name in facets},
    }
    if kind == "START":
        tasks = mapping(job_facets, "airflow", "tasks")
        found["started"], found["start_time"] = found["at"], found["event_time"]
        found["emitting"] = [name for name in tasks if mapping(tasks, name).get("emits_ol_events")] or None
        found["job_facets"] = {name: job_facets[name] for name in _JOB_FACETS if name in job_facets}
    return {key: value for key, value in found.items() if value is not None}


def _row(facets: Json, job_type: str) -> Json:
    """What finds the run in Airflow's database. The end of a task that was marked by hand has only its id."""
    airflow = mapping(facets, "airflow" if job_type == "TASK" else "airflowDagRun")
    found: Json = {key: text(airflow, "dagRun", key) for key in ("dag_id", "run_id")}
    instance = mapping(airflow, "taskInstance")
    if job_type == "TASK":
        found |= {"task_id": text(airflow, "task", "task_id"), "try_number": instance.get("try_number")}
    # A masked name would find no row, and the run would be taken for deleted.
    if any(value is None or MASK in str(value) for value in found.values()):
        return {}
    return found | {"map_index": instance.get("map_index")}
