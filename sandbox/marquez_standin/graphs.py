"""The table-level and column-level lineage graphs."""

from uuid import UUID

from . import views
from .database import Connection, Json
from .refusals import not_found, server_error


def _id(kind: str, row: Json) -> str:
    return f"{kind}:{row.get('namespace') or row['namespace_name']}:{row['name']}"


def _edges(pairs: set[tuple[str, str]]) -> list[Json]:
    return [{"origin": origin, "destination": destination} for origin, destination in sorted(pairs)]


def _datasets_of(job: Json) -> set[str]:
    return {_id("dataset", dataset) for dataset in job["inputs"] + job["outputs"]}


def lineage(db: Connection, node_id: str, depth: int) -> list[Json]:
    """Each step of depth adds the jobs that share a dataset with one already found, upstream or downstream."""
    kind = node_id.partition(":")[0]
    if kind not in ("job", "dataset"):
        raise not_found()
    rows = db.execute("SELECT * FROM jobs")
    jobs: dict[str, Json] = {_id("job", row): row | {"inputs": [], "outputs": []} for row in rows}
    users = []
    for edge in db.execute(
        """SELECT io_type, is_current_job_version AS current, d.namespace_name AS namespace, d.name,
                  concat_ws(':', 'job', j.namespace_name, j.name) AS job
           FROM job_versions_io_mapping io JOIN datasets d ON d.uuid = dataset_uuid JOIN jobs j ON j.uuid = io.job_uuid
           JOIN job_versions v ON v.uuid = job_version_uuid ORDER BY io_type DESC, v.created_at DESC"""
    ):
        if edge["current"]:
            jobs[edge["job"]][f"{edge['io_type'].lower()}s"].append({key: edge[key] for key in ("namespace", "name")})
        if node_id == _id("dataset", edge):
            users.append(edge["job"])
    datasets = {_id("dataset", row): row for row in db.execute("SELECT * FROM datasets")}
    if node_id not in jobs and node_id not in datasets:
        raise not_found(f"{kind.title()} '{node_id.rpartition(':')[2]}' not found.")

    # From a dataset, the walk starts at one job that ever had it, and is given up if it does not come back to it.
    found = {node_id} if node_id in jobs else set(users[:1])
    for _ in range(min(depth, len(jobs))):
        shared = {dataset for key in found for dataset in _datasets_of(jobs[key])}
        found |= {key for key, job in jobs.items() if shared & _datasets_of(job)}
    edges = {(_id("dataset", dataset), key) for key in found for dataset in jobs[key]["inputs"]}
    edges |= {(key, _id("dataset", dataset)) for key in found for dataset in jobs[key]["outputs"]}
    if not any(node_id in edge for edge in edges):
        edges = set()
    return [
        {
            "id": key,
            "type": "JOB" if key in jobs else "DATASET",
            "data": views.job_node(db, jobs[key]) if key in jobs else views.dataset_node(db, datasets[key]),
            "inEdges": _edges({edge for edge in edges if edge[1] == key}),
            "outEdges": _edges({edge for edge in edges if edge[0] == key}),
        }
        for key in sorted({node_id}.union(*edges))
    ]


def _field_id(edge: Json, end: str) -> str:
    return f"datasetField:{edge[f'{end}_namespace']}:{edge[f'{end}_dataset']}:{edge[f'{end}_field']}"


def column_lineage(db: Connection, node_id: str, depth: int, downstream: bool) -> list[Json]:
    if node_id.partition(":")[0] not in ("dataset", "datasetField"):
        raise not_found()
    fields = db.execute(
        """SELECT f.uuid FROM dataset_fields f JOIN datasets d ON d.uuid = dataset_uuid
           WHERE %s IN (concat_ws(':', 'dataset', namespace_name, d.name),
                        concat_ws(':', 'datasetField', namespace_name, d.name, f.name))""",
        (node_id,),
    )
    start = {field["uuid"] for field in fields}
    if not start:
        raise not_found("Could not find node")
    if len(start) > 1 and node_id.startswith("datasetField"):
        raise server_error()

    known = {(row["output"], row["input"]): row for row in db.execute(views.COLUMN_EDGES.format("true"))}
    found: set[tuple[UUID, UUID]] = set()
    # The walk starts from the edges into the node, so a column that nothing feeds has no graph, even downstream.
    step = {pair for pair in known if pair[0] in start}
    for _ in range(min(max(depth, 1), len(known))):
        found |= step
        outputs, inputs = {pair[0] for pair in step}, {pair[1] for pair in step}
        step = {pair for pair in known if pair[0] in inputs or (downstream and pair[1] in outputs)} - found
    named = {(_field_id(known[pair], "output"), _field_id(known[pair], "input")): known[pair] for pair in found}
    edges = dict(sorted(named.items()))
    return [_field_node(key, edges) for key in sorted(set().union(*edges))]


def _field_node(key: str, edges: dict[tuple[str, str], Json]) -> Json:
    sources = {pair: edge for pair, edge in edges.items() if pair[0] == key}
    targets = {(key, pair[0]): edge for pair, edge in edges.items() if pair[1] == key}
    end = "output" if sources else "input"
    edge = next(iter((sources or targets).values()))
    # The node's data is that of one write, though its edges are those of all.
    listed = [source for source in sources.values() if source["output_version"] == edge["output_version"]]
    return {
        "id": key,
        "type": "DATASET_FIELD",
        "data": {
            "namespace": edge[f"{end}_namespace"],
            "dataset": edge[f"{end}_dataset"],
            "datasetVersion": edge[f"{end}_version"],
            "field": edge[f"{end}_field"],
            "fieldType": edge["output_type"] if sources else "",
            **views.transformation(edge if sources else None),
            "inputFields": [
                {**views.input_field(source), "datasetVersion": source["input_version"]} for source in listed
            ],
        },
        # In this graph the node is the origin of its incoming edges too.
        "inEdges": _edges(set(sources)),
        "outEdges": _edges(set(targets)),
    }
