"""Copies the day that Marquez stored to the days before it, in its own tables.

A copy has other run ids and earlier times, inside the JSON too, and each month has its own version of the DAGs' code.
Column edges are not copied, since the graph's rules keep only those of the latest write.
"""

from collections.abc import Callable
from typing import Any

import psycopg

from benchmarks.scale.pipelines import EVENTS, ID_PREFIX, dag_name

_PREFIX = f"{ID_PREFIX:08x}"
_POSTED, _FRESH = (f"BETWEEN '{at:08x}{'0' * 24}' AND '{at:08x}{'f' * 24}'" for at in (ID_PREFIX, ID_PREFIX + 1))
_OF_RUN = f"run_uuid {_POSTED}"
# A table that is only read keeps its one version.
_WRITTEN = f"dataset_version_uuid IN (SELECT uuid FROM dataset_versions WHERE {_OF_RUN})"

# For each table: the posted day's rows, and the columns whose ids are new each day.
_TABLES = {
    "lineage_events": (_OF_RUN, "run_uuid"),
    "runs": (f"uuid {_POSTED}", "uuid parent_run_uuid start_run_state_uuid end_run_state_uuid"),
    "run_states": (_OF_RUN, "uuid run_uuid"),
    "run_facets": (_OF_RUN, "run_uuid"),
    "job_facets": (_OF_RUN, "run_uuid"),
    "dataset_versions": (_OF_RUN, "uuid version run_uuid"),
    "dataset_versions_field_mapping": (_WRITTEN, ""),
    "dataset_facets": (_OF_RUN, "run_uuid"),
    "runs_input_mapping": (_OF_RUN, "run_uuid"),
}
_JSON = {"lineage_events": "event", "run_facets": "facet"}
_CODE = '"lineageStack_code": {"version": "'
_CREATED_ON_THE_FIRST_DAY = {
    "jobs": "true",
    "job_versions": "true",
    "datasets": "true",
    "dataset_fields": "true",
    "dataset_versions": "run_uuid IS NULL",
}


def extend(database: psycopg.Connection[Any], held: int, days: int, progress: Callable[[str], None]) -> None:
    """From `held` days to `days`, in one transaction. Needs a superuser, who can skip triggers and foreign keys."""
    with database.transaction():
        database.execute("SET LOCAL session_replication_role = replica; SET LOCAL maintenance_work_mem = '512MB'")
        if held == 1:
            database.execute("UPDATE lineage_events SET created_at = event_time + interval '1 second'")
        # The posted day spans two dates.
        database.execute(f"""
            CREATE TEMPORARY TABLE days ON COMMIT DROP AS
            SELECT day * interval '1 day' AS back, lpad(to_hex({ID_PREFIX} - day), 8, '0') AS prefix,
                   coalesce(nullif(day / 30, 0) || '-', '') AS month,
                   (last - 1)::text AS old_first, (last - 1 - day)::text AS new_first,
                   last::text AS old_last, (last - day)::text AS new_last
            FROM (SELECT max(event_time)::date AS last FROM lineage_events) posted,
                 generate_series({days - 1}, {held}, -1) day""")
        for table in _TABLES:
            progress(f"copying {table} to {days * EVENTS:,} events")
            _copy(database, table)
        for table, rows in _CREATED_ON_THE_FIRST_DAY.items():
            database.execute(f"UPDATE {table} SET created_at = created_at - interval '{days - held} days' WHERE {rows}")
    progress("vacuuming")
    database.execute("VACUUM (ANALYZE)")


def add_fresh_run(database: psycopg.Connection[Any], number: int) -> None:
    """The events of one more run of that DAG, which ends now. They go only into the log that the graph reads."""
    database.execute(f"""
        WITH posted AS (
            SELECT *, event_time + (now() - max(event_time) OVER ()) AS at, '{ID_PREFIX + 1:08x}' AS prefix
            FROM lineage_events WHERE {_OF_RUN} AND starts_with(job_name, '{dag_name(number)}'))
        INSERT INTO lineage_events (event_time, event, event_type, job_name, job_namespace, producer, run_uuid)
        SELECT at, replace(event::text, '{_PREFIX}-', prefix || '-')::jsonb || jsonb_build_object('eventTime', at),
               event_type, job_name, job_namespace, producer, {_moved("run_uuid")} FROM posted""")


def remove_fresh_runs(database: psycopg.Connection[Any]) -> None:
    database.execute(f"DELETE FROM lineage_events WHERE run_uuid {_FRESH}")


def _copy(database: psycopg.Connection[Any], table: str) -> None:
    rows, ids = _TABLES[table]
    columns = dict(
        database.execute(
            "SELECT attname, atttypid::regtype::text FROM pg_attribute"
            " WHERE attrelid = %s::regclass AND attnum > 0 AND NOT attisdropped AND attgenerated = ''",
            [table],
        ).fetchall()
    )
    values = {name: f"{name} - back" if kind.startswith("timestamp") else name for name, kind in columns.items()}
    values |= {name: _moved(name) for name in ids.split()}
    extras = ""
    if (version := "dataset_version_uuid") in columns:
        extras += f", {_WRITTEN} AS written"
        values[version] = f"CASE WHEN written THEN {_moved(version)} ELSE {version} END"
    if json := _JSON.get(table):
        # Most facets name no run, time or code, and so need not be parsed again.
        changes = rf"{_PREFIX}-|\d-\d\d-\d\dT|lineageStack_code"
        extras += f", CASE WHEN {json}::text ~ '{changes}' THEN {json}::text END AS json_text"
        dated = "replace(replace(json_text, old_first, new_first), old_last, new_last)"
        coded = f"replace({dated}, '{_CODE}', '{_CODE}' || month)"
        values[json] = f"coalesce(replace({coded}, '{_PREFIX}-', prefix || '-')::jsonb, {json})"

    indexes = database.execute(
        "SELECT indexrelid::regclass::text, pg_get_indexdef(indexrelid) FROM pg_index"
        " WHERE indrelid = %s::regclass AND NOT indisunique",
        [table],
    ).fetchall()
    order = "ORDER BY created_at" if "created_at" in columns else ""
    # OFFSET 0 keeps the days in the outer loop, so that the rows lie in the order of time.
    statements = [
        *(f"DROP INDEX {name}" for name, _ in indexes),
        f"""WITH posted AS MATERIALIZED (SELECT *{extras} FROM {table} WHERE {rows} {order})
            INSERT INTO {table} ({", ".join(values)})
            SELECT copy.* FROM days, LATERAL (SELECT {", ".join(values.values())} FROM posted OFFSET 0) copy""",
        *(definition for _, definition in indexes),
    ]
    for statement in statements:
        database.execute(statement)


def _moved(column: str) -> str:
    return f"(prefix || substr({column}::text, 9))::uuid"
