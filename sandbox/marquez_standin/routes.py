"""The routes that the product uses."""

import time
from typing import Any
from uuid import UUID

import psycopg

from . import graphs, ingest, validation, views
from .database import Connection, Json
from .refusals import Refusal, is_valid, not_found, unreadable
from .server import Answer, Request, Routes

_STARTED = time.time()
_last_seconds = {"JobResource_list": 0.0}


def _one(db: Connection, kind: str, query: str, *keys: Any) -> Json:
    row = db.execute(query, keys).fetchone()
    if row is None:
        raise not_found(f"{kind} '{keys[-1]}' not found.")
    return row


def _namespace(db: Connection, name: str) -> Json:
    if not is_valid(name):
        raise not_found()
    return _one(db, "Namespace", "SELECT * FROM namespaces WHERE name = %s", name)


def _job(db: Connection, namespace: str, name: str) -> Json:
    _namespace(db, namespace)
    return _one(db, "Job", "SELECT * FROM jobs WHERE namespace_name = %s AND name = %s", namespace, name)


def _page(db: Connection, request: Request, source: str, order: str, *keys: Any) -> tuple[list[Json], int]:
    rows = db.execute(f"SELECT * FROM {source} ORDER BY {order} LIMIT %s OFFSET %s", (*keys, *request.page()))
    (total,) = db.execute(f"SELECT count(*) FROM {source}", keys)
    return rows.fetchall(), total["count"]


def _node_id(request: Request) -> str:
    if "nodeId" not in request.query:
        raise Refusal(400, {"errors": ["query param nodeId must not be null"]})
    return request.query["nodeId"]


def post_event(request: Request) -> Answer:
    event = request.json()
    validation.check(event)
    try:
        with request.database.connection() as db:
            ingest.store(db, event)
    except psycopg.OperationalError as error:
        # The same answer as for an event that can never be stored.
        raise Refusal(500) from error
    return 201, None


def list_events(request: Request) -> Answer:
    try:
        after = validation.parse_time(request.query.get("after", "1970-01-01"))
        before = validation.parse_time(request.query.get("before", "2030-01-01"))
    except ValueError as error:
        raise Refusal(400, {"code": 400, "message": str(error)}) from error
    order = "event_time ASC" if request.query.get("sortDirection", "").lower() == "asc" else "event_time DESC"
    source = "lineage_events WHERE event_time >= %s AND event_time < %s"
    with request.database.connection() as db:
        rows, _ = _page(db, request, source + " AND _event_type = 'RUN_EVENT'", order, after, before)
        # The total counts job and dataset events too, which the pages leave out.
        (total,) = db.execute(f"SELECT count(*) FROM {source}", (after, before))
    return 200, {"events": [views.event(row["event"]) for row in rows], "totalCount": total["count"]}


def list_namespaces(request: Request) -> Answer:
    with request.database.connection() as db:
        rows, _ = _page(db, request, "namespaces", "name")
    return 200, {"namespaces": [views.namespace(row) for row in rows]}


def get_namespace(request: Request, name: str) -> Answer:
    with request.database.connection() as db:
        return 200, views.namespace(_namespace(db, name))


def put_namespace(request: Request, name: str) -> Answer:
    if not is_valid(name):
        raise not_found()
    meta = request.json()
    if not meta.get("ownerName"):
        raise unreadable("ownerName is missing")
    with request.database.connection() as db:
        (row,) = db.execute(
            """INSERT INTO namespaces VALUES (%s, now(), now(), %s, %s)
               ON CONFLICT (name) DO UPDATE SET updated_at = now(), owner = excluded.owner RETURNING *""",
            (name, meta["ownerName"], meta.get("description")),
        )
    return 200, views.namespace(row)


def list_jobs(request: Request, namespace: str) -> Answer:
    start = time.monotonic()
    with request.database.connection() as db:
        rows, total = _page(db, request, "jobs WHERE namespace_name = %s", "updated_at DESC, name", namespace)
        jobs = [views.listed_job(db, row) for row in rows]
    _last_seconds["JobResource_list"] = time.monotonic() - start
    return 200, {"jobs": jobs, "totalCount": total}


def get_job(request: Request, namespace: str, name: str) -> Answer:
    with request.database.connection() as db:
        return 200, views.job(db, _job(db, namespace, name))


def list_runs(request: Request, namespace: str, name: str) -> Answer:
    source = "runs WHERE namespace_name = %s AND job_name = %s"
    with request.database.connection() as db:
        _job(db, namespace, name)
        rows, total = _page(db, request, source, "started_at DESC NULLS LAST, uuid", namespace, name)
        return 200, {"runs": [views.run(db, row) for row in rows], "totalCount": total}


def get_run(request: Request, run_id: str) -> Answer:
    try:
        uuid = UUID(run_id)
    except ValueError as error:
        raise not_found() from error
    with request.database.connection() as db:
        return 200, views.run(db, _one(db, "Run", "SELECT * FROM runs WHERE uuid = %s", uuid))


def list_datasets(request: Request, namespace: str) -> Answer:
    with request.database.connection() as db:
        _namespace(db, namespace)
        rows, total = _page(db, request, "datasets WHERE namespace_name = %s", "name", namespace)
        listed = [views.dataset(db, row) for row in rows]
    # Marquez looks up the facets of ten datasets, whatever the limit.
    return 200, {"datasets": listed[:10] + [view | {"facets": {}} for view in listed[10:]], "totalCount": total}


def _dataset(db: Connection, namespace: str, name: str) -> Json:
    _namespace(db, namespace)
    return _one(db, "Dataset", "SELECT * FROM datasets WHERE namespace_name = %s AND name = %s", namespace, name)


def get_dataset(request: Request, namespace: str, name: str) -> Answer:
    with request.database.connection() as db:
        return 200, views.dataset(db, _dataset(db, namespace, name))


def list_versions(request: Request, namespace: str, name: str) -> Answer:
    source = "dataset_versions WHERE namespace_name = %s AND dataset_name = %s"
    with request.database.connection() as db:
        _dataset(db, namespace, name)
        rows, total = _page(db, request, source, "created_at DESC, uuid", namespace, name)
        return 200, {"versions": [views.dataset_version(db, row) for row in rows], "totalCount": total}


def _tag(db: Connection, name: str) -> UUID:
    insert = "INSERT INTO tags VALUES (gen_random_uuid(), now(), now(), %s)"
    (row,) = db.execute(f"{insert} ON CONFLICT (name) DO UPDATE SET updated_at = now() RETURNING uuid", (name,))
    uuid: UUID = row["uuid"]
    return uuid


def tag_job(request: Request, namespace: str, name: str, tag: str) -> Answer:
    with request.database.connection() as db:
        row = _job(db, namespace, name)
        db.execute("INSERT INTO jobs_tag_mapping VALUES (%s, %s)", (row["uuid"], _tag(db, tag)))
        return 200, views.job(db, row)


def tag_dataset(request: Request, namespace: str, name: str, tag: str) -> Answer:
    with request.database.connection() as db:
        row = _dataset(db, namespace, name)
        insert = "INSERT INTO datasets_tag_mapping VALUES (%s, %s, now()) ON CONFLICT DO NOTHING"
        db.execute(insert, (row["uuid"], _tag(db, tag)))
        return 200, views.dataset(db, row)


def list_sources(request: Request) -> Answer:
    with request.database.connection() as db:
        rows, _ = _page(db, request, "sources", "name")
    return 200, {"sources": [views.source(row) for row in rows]}


def search(request: Request) -> Answer:
    if not request.query.get("q", "").strip():
        raise Refusal(400, {"errors": ["query param q must not be blank"]})
    values = {"namespace": None, "filter": None, **request.query, "limit": request.number("limit", 10)}
    with request.database.connection() as db:
        rows = db.execute(
            """SELECT * FROM (SELECT 'dataset' AS type, namespace_name, name, updated_at FROM datasets
                              UNION ALL SELECT 'job', namespace_name, name, updated_at FROM jobs) found
               WHERE name ILIKE '%%' || %(q)s || '%%' AND type = coalesce(lower(%(filter)s), type)
                 AND namespace_name = coalesce(%(namespace)s, namespace_name) LIMIT %(limit)s""",
            values,
        ).fetchall()
    return 200, {"totalCount": len(rows), "results": [views.search_result(row) for row in rows]}


def get_lineage(request: Request) -> Answer:
    with request.database.connection() as db:
        return 200, {"graph": graphs.lineage(db, _node_id(request), request.number("depth", 20))}


def get_column_lineage(request: Request) -> Answer:
    downstream = request.query.get("withDownstream") == "true"
    with request.database.connection() as db:
        return 200, {"graph": graphs.column_lineage(db, _node_id(request), request.number("depth", 20), downstream)}


def metrics(request: Request) -> Answer:
    lines = [f'marquez_api_{timer}{{quantile="0.5",}} {seconds:f}' for timer, seconds in _last_seconds.items()]
    return 200, "\n".join([*lines, f"process_start_time_seconds {_STARTED}", ""])


def healthcheck(request: Request) -> Answer:
    try:
        with request.database.connection() as db:
            db.execute("SELECT 1")
    except psycopg.Error as error:
        return 500, {"deadlocks": {"healthy": True}, "postgresql": {"healthy": False, "message": str(error)}}
    return 200, {"deadlocks": {"healthy": True}, "postgresql": {"healthy": True}}


API: Routes = {
    ("GET", "/metrics"): metrics,
    ("POST", "/api/v1/lineage"): post_event,
    ("GET", "/api/v1/lineage"): get_lineage,
    ("GET", "/api/v1/column-lineage"): get_column_lineage,
    ("GET", "/api/v1/events/lineage"): list_events,
    ("GET", "/api/v1/jobs/runs/*"): get_run,
    ("GET", "/api/v1/search"): search,
    ("GET", "/api/v1/sources"): list_sources,
    ("GET", "/api/v1/namespaces"): list_namespaces,
    ("GET", "/api/v1/namespaces/*"): get_namespace,
    ("PUT", "/api/v1/namespaces/*"): put_namespace,
    ("GET", "/api/v1/namespaces/*/jobs"): list_jobs,
    ("GET", "/api/v1/namespaces/*/jobs/*"): get_job,
    ("GET", "/api/v1/namespaces/*/jobs/*/runs"): list_runs,
    ("GET", "/api/v1/namespaces/*/datasets"): list_datasets,
    ("GET", "/api/v1/namespaces/*/datasets/*"): get_dataset,
    ("GET", "/api/v1/namespaces/*/datasets/*/versions"): list_versions,
    ("POST", "/api/v1/namespaces/*/jobs/*/tags/*"): tag_job,
    ("POST", "/api/v1/namespaces/*/datasets/*/tags/*"): tag_dataset,
}
ADMIN: Routes = {("GET", "/healthcheck"): healthcheck}
