"""The table-level and column-level lineage graphs."""

from . import views
from .database import Connection, Json
from .refusals import not_found


def _id(kind: str, row: Json) -> str:
    return f"{kind}:{row['namespace']}:{row['name']}"


def _edges(pairs: set[tuple[str, str]]) -> list[Json]:
    return [{"origin": origin, "destination": destination} for origin, destination in sorted(pairs)]


def _datasets_of(job: Json) -> set[str]:
    return {_id("dataset", dataset) for dataset in job["inputs"] + job["outputs"]}


def lineage(db: Connection, node_id: str, depth: int) -> list[Json]:
    """Each step of depth adds the jobs that share a dataset with one already found, upstream or downstream."""
    kind = node_id.partition(":")[0]
    if kind not in ("job", "dataset"):
        raise not_found()
    jobs = {_id("job", row): row for row in db.execute("SELECT * FROM jobs")}
    datasets = {_id("dataset", row): row for row in db.execute("SELECT * FROM datasets")}
    if node_id not in jobs and node_id not in datasets:
        raise not_found(f"{kind.title()} '{node_id.rpartition(':')[2]}' not found.")

    users = [key for key, job in jobs.items() if node_id == key or node_id in _datasets_of(job)]
    found = set(users[:1])
    for _ in range(min(depth, len(jobs))):
        shared = {dataset for key in found for dataset in _datasets_of(jobs[key])}
        found |= {key for key, job in jobs.items() if shared & _datasets_of(job)}
    edges = {(_id("dataset", dataset), key) for key in found for dataset in jobs[key]["inputs"]}
    edges |= {(key, _id("dataset", dataset)) for key in found for dataset in jobs[key]["outputs"]}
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
    types = {}
    start = set()
    for field in db.execute(
        """SELECT v.namespace, v.name, f.name AS field, f.type
           FROM dataset_fields f JOIN dataset_versions v ON v.uuid = f.version ORDER BY position"""
    ):
        key = f"{_id('datasetField', field)}:{field['field']}"
        types[key] = field["type"]
        if node_id in (key, _id("dataset", field)):
            start.add(key)
    if not start:
        raise not_found("Could not find node")

    # Between two columns, the edge of the dataset's current version is preferred, by coming last.
    rows = db.execute(
        views.COLUMN_EDGES + " ORDER BY output_version IN (SELECT current_version_uuid FROM datasets) IS TRUE"
    )
    known = {(_field_id(row, "output"), _field_id(row, "input")): row for row in rows}
    found: set[tuple[str, str]] = set()
    # The walk starts from the edges into the node, so a column that nothing feeds has no graph, even downstream.
    step = {pair for pair in known if pair[0] in start}
    for _ in range(min(max(depth, 1), len(known))):
        found |= step
        outputs, inputs = {pair[0] for pair in step}, {pair[1] for pair in step}
        step = {pair for pair in known if pair[0] in inputs or (downstream and pair[1] in outputs)} - found
    edges = {pair: known[pair] for pair in sorted(found)}
    return [_field_node(key, types[key], edges) for key in sorted(set().union(*found))]


def _field_node(key: str, field_type: str, edges: dict[tuple[str, str], Json]) -> Json:
    sources = {pair: edge for pair, edge in edges.items() if pair[0] == key}
    targets = {(key, pair[0]): edge for pair, edge in edges.items() if pair[1] == key}
    end = "output" if sources else "input"
    edge = next(iter((sources or targets).values()))
    return {
        "id": key,
        "type": "DATASET_FIELD",
        "data": {
            "namespace": edge[f"{end}_namespace"],
            "dataset": edge[f"{end}_dataset"],
            "datasetVersion": edge[f"{end}_version"],
            "field": edge[f"{end}_field"],
            "fieldType": field_type if sources else "",
            **views.transformation(edge if sources else None),
            "inputFields": [
                {**views.input_field(source), "datasetVersion": source["input_version"]} for source in sources.values()
            ],
        },
        # In this graph the node is the origin of its incoming edges too.
        "inEdges": _edges(set(sources)),
        "outEdges": _edges(set(targets)),
    }
