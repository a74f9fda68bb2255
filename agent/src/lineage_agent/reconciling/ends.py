"""The event that ends a run."""

from datetime import UTC, datetime, timedelta

from lineage_agent.base.events import FINAL_TYPES, Json, mapping
from lineage_agent.reconciling.outcomes import Outcome

_PRODUCER = "urn:lineage-stack:airflow"
_SPEC = "https://openlineage.io/spec"
_RUN_FACET = f"{_SPEC}/2-0-2/OpenLineage.json#/$defs/RunFacet"
_RECONCILED = "urn:lineage-stack:facets:1-0-0:LineageStackReconciledRunFacet"


def event(entry: Json, outcome: Outcome, noticed: float) -> Json:
    """It names no dataset, since only the task knew what it had touched."""
    is_task, reason = "task_id" in entry, outcome.reason
    if entry.get("sent") in FINAL_TYPES and entry["sent"] not in outcome.accepts:
        reason = f"Airflow overruled the {entry['sent']} that was sent."
    airflow: Json = {"dag": {"dag_id": entry["dag_id"]}, "dagRun": {key: entry[key] for key in ("dag_id", "run_id")}}
    if is_task:
        index = entry.get("map_index", -1)
        instance = {"try_number": entry["try_number"], **({"map_index": index} if index >= 0 else {})}
        airflow |= {"task": {"task_id": entry["task_id"]}, "taskInstance": instance, "taskUuid": entry["id"]}
    facets = {
        "airflow" if is_task else "airflowDagRun": _facet(_RUN_FACET, **airflow),
        "lineageStack_reconciled": _facet(_RECONCILED, airflowState=outcome.state, reason=reason),
    }
    job_type = _facet(
        f"{_SPEC}/facets/2-0-3/JobTypeJobFacet.json#/$defs/JobTypeJobFacet",
        processingType="BATCH",
        integration="AIRFLOW",
        jobType="TASK" if is_task else "DAG",
    )
    return {
        "eventType": outcome.event_type,
        "eventTime": _time(entry, outcome.time or datetime.fromtimestamp(noticed, UTC)).isoformat(),
        "producer": _PRODUCER,
        "schemaURL": f"{_SPEC}/2-0-2/OpenLineage.json#/$defs/RunEvent",
        "run": {"runId": entry["id"], "facets": mapping(entry, "run_facets") | facets},
        "job": entry["job"] | {"facets": mapping(entry, "job_facets") | {"jobType": job_type}},
        "inputs": [],
        "outputs": [],
    }


def parent_facet(dag_run: Json, its_parent: Json) -> Json:
    """That of a task in this DAG run."""
    parent = {"run": {"runId": dag_run["id"]}, "job": dag_run["job"]}
    schema = f"{_SPEC}/facets/1-1-0/ParentRunFacet.json#/$defs/ParentRunFacet"
    return _facet(schema, **parent, root=its_parent.get("root", parent))


def _facet(schema: str, **fields: object) -> Json:
    return {"_producer": _PRODUCER, "_schemaURL": schema, **fields}


def _time(entry: Json, ended: datetime) -> datetime:
    """A backend may order a run's events by their times, so this one is not before the one that it follows."""
    if "event_time" not in entry:
        return ended
    return max(ended, datetime.fromisoformat(entry["event_time"]) + timedelta(milliseconds=1))
