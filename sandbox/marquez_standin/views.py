"""Rows as the JSON that Marquez answers."""

from datetime import datetime, timedelta
from uuid import UUID

from .database import Connection, Json
from .refusals import require_listable

COLUMN_EDGES = """
    SELECT edge.*, target.namespace AS output_namespace, target.name AS output_dataset,
           source.namespace AS input_namespace, source.name AS input_dataset
    FROM column_lineage edge
    JOIN dataset_versions target ON target.uuid = output_version
    JOIN dataset_versions source ON source.uuid = input_version"""


def timestamp(time: datetime | None) -> str | None:
    if time is None:
        return None
    precision = "microseconds" if time.microsecond % 1000 else "milliseconds" if time.microsecond else "seconds"
    return time.replace(tzinfo=None).isoformat(timespec=precision) + "Z"


def facets(db: Connection, kind: str, owner: UUID | None) -> Json:
    rows = db.execute(f"SELECT * FROM {kind}_facets WHERE owner = %s ORDER BY lineage_event_time, position", (owner,))
    return {row["name"]: row["facet"] for row in rows}


def run_datasets(db: Connection, run_uuid: UUID, side: str) -> list[Json]:
    return db.execute(
        """SELECT namespace, name, version, facets FROM run_datasets used JOIN dataset_versions ON uuid = version
           WHERE used.run = %s AND side = %s ORDER BY namespace, name""",
        (run_uuid, side),
    ).fetchall()


def dataset_ids(datasets: list[Json]) -> list[Json]:
    pairs = sorted({(dataset["namespace"], dataset["name"]) for dataset in datasets})
    return [{"namespace": pair[0], "name": pair[1]} for pair in pairs]


def _milliseconds(time: datetime) -> int:
    return (time - datetime.min) // timedelta(milliseconds=1)


def _times(row: Json) -> Json:
    return {"createdAt": timestamp(row["created_at"]), "updatedAt": timestamp(row["updated_at"])}


def _identity(row: Json) -> Json:
    require_listable(row["namespace"], row["name"])
    key = {"namespace": row["namespace"], "name": row["name"]}
    return {"id": key, **key, **_times(row), "description": row["description"]}


def namespace(row: Json) -> Json:
    require_listable(row["name"])
    return {
        "name": row["name"],
        **_times(row),
        "ownerName": row["owner"],
        "description": row["description"],
        "isHidden": False,
    }


def _dataset_versions(db: Connection, run_uuid: UUID, side: str) -> list[Json]:
    versions = []
    for row in run_datasets(db, run_uuid, side):
        require_listable(row["namespace"], row["name"])
        key = {name: row[name] for name in ("namespace", "name", "version")}
        versions.append({"datasetVersionId": key, "facets": row["facets"]})
    return versions


def run(db: Connection, row: Json) -> Json:
    started, ended, version = row["started_at"], row["ended_at"], row["job_version_uuid"]
    return {
        "id": row["uuid"],
        **_times(row),
        "nominalStartTime": None,
        "nominalEndTime": None,
        "state": row["current_run_state"] or "NEW",
        "startedAt": timestamp(started),
        "endedAt": timestamp(ended),
        "durationMs": _milliseconds(ended) - _milliseconds(started) if started and ended else None,
        "args": row["standin_args"],
        "jobVersion": version and {"namespace": row["namespace_name"], "name": row["job_name"], "version": version},
        "inputDatasetVersions": _dataset_versions(db, row["uuid"], "inputs"),
        "outputDatasetVersions": _dataset_versions(db, row["uuid"], "outputs"),
        "facets": facets(db, "run", row["uuid"]),
    }


def _latest_runs(db: Connection, job_row: Json) -> list[Json]:
    rows = db.execute(
        """SELECT * FROM runs WHERE namespace_name = %s AND job_name = %s
           ORDER BY transitioned_at DESC, started_at DESC LIMIT 10""",
        (job_row["namespace"], job_row["name"]),
    )
    return [run(db, row) for row in rows]


def _job_summary(row: Json, runs: list[Json]) -> Json:
    return {
        **_identity(row),
        "type": row["type"],
        "simpleName": row["simple_name"],
        "parentJobName": row["parent_name"],
        "parentJobUuid": row["parent_job_uuid"],
        "inputs": row["inputs"],
        "outputs": row["outputs"],
        "location": row["location"],
        "latestRun": runs[0] if runs else None,
    }


def job_node(db: Connection, row: Json) -> Json:
    # In a graph, a task's latestRun is its DAG's run.
    current = db.execute("SELECT * FROM runs WHERE uuid = %s", (row["current_run_uuid"],))
    return {**_job_summary(row, [run(db, found) for found in current]), "currentRunUuid": row["current_run_uuid"]}


def job(db: Connection, row: Json) -> Json:
    runs = _latest_runs(db, row)
    job_type = row["facets"].get("jobType", {})
    view = {
        **_job_summary(row, runs),
        "latestRuns": runs,
        "facets": row["facets"],
        "currentVersion": row["current_version_uuid"],
        "labels": [job_type[key] for key in ("jobType", "integration") if key in job_type],
        "tags": [],
    }
    for side in ("inputs", "outputs"):
        if runs and not view[side]:
            view[side] = dataset_ids(run_datasets(db, runs[0]["id"], side))
    return view


def listed_job(db: Connection, row: Json) -> Json:
    """In a listing, a job has the datasets of its latest run, even if that has none."""
    view = job(db, row)
    if latest := view["latestRun"]:
        view |= {side: dataset_ids(run_datasets(db, latest["id"], side)) for side in ("inputs", "outputs")}
    return view


def _fields(db: Connection, version: UUID | None) -> list[Json]:
    query = "SELECT name, type, description FROM dataset_fields WHERE version = %s ORDER BY position"
    return [{**field, "tags": []} for field in db.execute(query, (version,))]


def dataset_version(db: Connection, row: Json) -> Json:
    writer = db.execute("SELECT * FROM runs WHERE uuid = %s", (row["run_uuid"],)).fetchone()
    return {
        "namespace": row["namespace"],
        "name": row["name"],
        "version": row["uuid"],
        "createdAt": timestamp(row["created_at"]),
        "fields": _fields(db, row["uuid"]),
        "createdByRun": writer and run(db, writer),
        "facets": facets(db, "dataset", row["uuid"]),
    }


def dataset_node(db: Connection, row: Json) -> Json:
    return {
        **_identity(row),
        "type": "DB_TABLE",
        "physicalName": row["name"],
        "sourceName": row["source"],
        "fields": _fields(db, row["current_version_uuid"]),
        "tags": [],
        "lastModifiedAt": None,
        "lastLifecycleState": "" if row["current_version_uuid"] else None,
    }


def transformation(edge: Json | None) -> Json:
    return {"transformationDescription": edge and edge["description"], "transformationType": edge and edge["type"]}


def input_field(edge: Json) -> Json:
    return {
        "namespace": edge["input_namespace"],
        "dataset": edge["input_dataset"],
        "field": edge["input_field"],
        **transformation(edge),
    }


def dataset(db: Connection, row: Json) -> Json:
    columns: dict[str, Json] = {}
    for edge in db.execute(COLUMN_EDGES + " WHERE output_version = %s", (row["current_version_uuid"],)):
        name = edge["output_field"]
        column = columns.setdefault(name, {"name": name, "inputFields": [], **transformation(edge)})
        column["inputFields"].append(input_field(edge))
    return {
        **dataset_node(db, row),
        "currentVersion": row["current_version_uuid"],
        "columnLineage": list(columns.values()) or None,
        "facets": facets(db, "dataset", row["current_version_uuid"]),
        "deleted": False,
    }


def event(stored: Json) -> Json:
    """Marquez gives an event back with null for each part that it knows and the event lacks."""
    view = {"eventType": None, "inputs": None, "outputs": None, "schemaURL": None, **stored}
    known = {"run": ("nominalTime", "parent"), "job": ("documentation", "sourceCodeLocation", "sql", "jobType")}
    for part, names in known.items():
        given = stored[part].get("facets")
        view[part] = {**stored[part], "facets": None if given is None else dict.fromkeys(names) | given}
    return view
