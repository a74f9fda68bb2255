"""Rows as the JSON that Marquez answers."""

from datetime import datetime, timedelta
from uuid import UUID

from .database import Connection, Json
from .refusals import require_listable, server_error

# Between two columns, the edge of the latest event.
COLUMN_EDGES = """
    SELECT DISTINCT ON (target.uuid, source.uuid)
           target.uuid AS output, output_dataset_version_uuid AS output_version, target.name AS output_field,
           written.namespace_name AS output_namespace, written.name AS output_dataset, target.type AS output_type,
           source.uuid AS input, input_dataset_version_uuid AS input_version, source.name AS input_field,
           read.namespace_name AS input_namespace, read.name AS input_dataset,
           transformation_description AS description, transformation_type AS type
    FROM column_lineage edge
    JOIN dataset_fields target ON target.uuid = output_dataset_field_uuid
    JOIN datasets written ON written.uuid = target.dataset_uuid
    JOIN dataset_fields source ON source.uuid = input_dataset_field_uuid
    JOIN datasets read ON read.uuid = source.dataset_uuid
    WHERE {} ORDER BY target.uuid, source.uuid, edge.updated_at DESC"""
_OF_VERSION = "dataset_version_uuid = %s AND type <> 'OUTPUT'"


def timestamp(time: datetime | None) -> str | None:
    if time is None:
        return None
    precision = "microseconds" if time.microsecond % 1000 else "milliseconds" if time.microsecond else "seconds"
    return time.replace(tzinfo=None).isoformat(timespec=precision) + "Z"


def _facets(db: Connection, kind: str, condition: str, *keys: UUID | None) -> Json:
    rows = db.execute(f"SELECT * FROM {kind}_facets WHERE {condition} ORDER BY lineage_event_time, position", keys)
    return {row["name"]: row["facet"][row["name"]] for row in rows}


def run_datasets(db: Connection, run_uuid: UUID, side: str) -> list[Json]:
    read = "uuid IN (SELECT dataset_version_uuid FROM runs_input_mapping WHERE run_uuid = %s)"
    return db.execute(
        f"""SELECT namespace_name AS namespace, dataset_name AS name, uuid AS version FROM dataset_versions
            WHERE {read if side == "inputs" else "run_uuid = %s"} ORDER BY namespace, name, created_at""",
        (run_uuid,),
    ).fetchall()


def job_datasets(db: Connection, condition: str, *keys: UUID | None) -> dict[str, list[Json]]:
    rows = db.execute(
        f"""SELECT io_type, namespace_name AS namespace, name
            FROM job_versions_io_mapping JOIN datasets ON uuid = dataset_uuid WHERE {condition}""",
        keys,
    ).fetchall()
    sides = {"inputs": "INPUT", "outputs": "OUTPUT"}
    return {side: dataset_ids([row for row in rows if row["io_type"] == kind]) for side, kind in sides.items()}


def dataset_ids(datasets: list[Json]) -> list[Json]:
    pairs = sorted({(dataset["namespace"], dataset["name"]) for dataset in datasets})
    return [{"namespace": pair[0], "name": pair[1]} for pair in pairs]


def _milliseconds(time: datetime) -> int:
    return (time - datetime.min) // timedelta(milliseconds=1)


def _times(row: Json) -> Json:
    return {"createdAt": timestamp(row["created_at"]), "updatedAt": timestamp(row["updated_at"])}


def _identity(row: Json) -> Json:
    require_listable(row["namespace_name"], row["name"])
    key = {"namespace": row["namespace_name"], "name": row["name"]}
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


def source(row: Json) -> Json:
    if not row["connection_url"].strip():
        raise server_error()
    url = row["connection_url"]
    return {"type": "POSTGRESQL", "name": row["name"], **_times(row), "connectionUrl": url, "description": None}


def search_result(row: Json) -> Json:
    require_listable(row["namespace_name"], row["name"])
    return {
        "type": row["type"].upper(),
        "name": row["name"],
        "updatedAt": timestamp(row["updated_at"]),
        "namespace": row["namespace_name"],
        "nodeId": f"{row['type']}:{row['namespace_name']}:{row['name']}",
    }


def _dataset_versions(db: Connection, run_uuid: UUID, side: str) -> list[Json]:
    versions = []
    for row in run_datasets(db, run_uuid, side):
        require_listable(row["namespace"], row["name"])
        key = {name: row[name] for name in ("namespace", "name", "version")}
        own = f"run_uuid = %s AND dataset_version_uuid = %s AND type = '{side[:-1].upper()}'"
        versions.append({"datasetVersionId": key, "facets": _facets(db, "dataset", own, run_uuid, row["version"])})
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
        "facets": _facets(db, "run", "run_uuid = %s", row["uuid"]),
    }


def _latest_runs(db: Connection, job_row: Json) -> list[Json]:
    rows = db.execute(
        """SELECT * FROM runs WHERE namespace_name = %s AND job_name = %s
           ORDER BY transitioned_at DESC, started_at DESC LIMIT 10""",
        (job_row["namespace_name"], job_row["name"]),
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
    facets = _facets(db, "job", "job_version_uuid = %s", row["current_version_uuid"])
    job_type = facets.get("jobType", {})
    view = {
        **_job_summary(row | job_datasets(db, "job_version_uuid = %s", row["current_version_uuid"]), runs),
        "latestRuns": runs,
        "facets": facets,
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


def _field(field: Json) -> Json:
    return {**field, "type": "UNKNOWN" if field["type"] is None else field["type"], "tags": field.get("tags", [])}


def _fields(db: Connection, version: UUID | None) -> list[Json]:
    query = """SELECT name, type, description, ARRAY(
                   SELECT tags.name FROM dataset_fields_tag_mapping JOIN tags ON tags.uuid = tag_uuid
                   WHERE dataset_field_uuid = dataset_fields.uuid
               ) AS tags FROM dataset_fields
               JOIN dataset_versions_field_mapping ON dataset_field_uuid = uuid
               WHERE dataset_version_uuid = %s ORDER BY position"""
    return [_field(field) for field in db.execute(query, (version,))]


def _fields_as_sent(db: Connection, version: UUID | None) -> list[Json]:
    rows = db.execute("SELECT fields FROM dataset_versions WHERE uuid = %s", (version,))
    return [_field(field) for row in rows for field in row["fields"]]


def dataset_version(db: Connection, row: Json) -> Json:
    writer = db.execute("SELECT * FROM runs WHERE uuid = %s", (row["run_uuid"],)).fetchone()
    return {
        "namespace": row["namespace_name"],
        "name": row["dataset_name"],
        "version": row["uuid"],
        "createdAt": timestamp(row["created_at"]),
        "fields": _fields_as_sent(db, row["uuid"]),
        "createdByRun": writer and run(db, writer),
        "facets": _facets(db, "dataset", _OF_VERSION, row["uuid"]),
    }


def dataset_node(db: Connection, row: Json) -> Json:
    return {
        **_identity(row),
        "type": "DB_TABLE",
        "physicalName": row["name"],
        "sourceName": row["source_name"],
        "fields": _fields_as_sent(db, row["current_version_uuid"]),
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
    for edge in db.execute(COLUMN_EDGES.format("written.uuid = %s"), (row["uuid"],)):
        name = edge["output_field"]
        column = columns.setdefault(name, {"name": name, "inputFields": [], **transformation(edge)})
        column["inputFields"].append(input_field(edge))
    tags = "SELECT name FROM datasets_tag_mapping JOIN tags ON uuid = tag_uuid WHERE dataset_uuid = %s"
    return {
        **dataset_node(db, row),
        "tags": [tag["name"] for tag in db.execute(tags, (row["uuid"],))],
        "fields": _fields(db, row["current_version_uuid"]),
        "currentVersion": row["current_version_uuid"],
        "columnLineage": list(columns.values()) or None,
        "facets": _facets(db, "dataset", _OF_VERSION, row["current_version_uuid"]),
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
