"""Whether the time of a question follows the size of its answer, and not that of the graph."""

import json
from datetime import UTC, datetime
from statistics import median

from benchmarks.scale import cost, pipelines
from benchmarks.scale.fill import need_own
from benchmarks.scale.marquez import Marquez
from benchmarks.scale.table import Row
from lineage_agent.errors import AgentError

_TURNS = 11
# Posting so many wide tables would take an hour. The graph reads only Marquez's log of events and its lists of names.
_NAMES = f"""
INSERT INTO namespaces (uuid, created_at, updated_at, name)
SELECT gen_random_uuid(), now(), now(), unnest(ARRAY['{pipelines.NAMESPACE}', '{pipelines.WAREHOUSE}'])
ON CONFLICT DO NOTHING;
INSERT INTO jobs (uuid, type, created_at, updated_at, namespace_uuid, namespace_name, name, simple_name)
SELECT gen_random_uuid(), 'BATCH', min(event_time), max(event_time), n.uuid, n.name, job_name, job_name
FROM lineage_events JOIN namespaces n ON n.name = job_namespace GROUP BY n.uuid, job_name ON CONFLICT DO NOTHING;
INSERT INTO datasets (uuid, type, created_at, updated_at, namespace_uuid, namespace_name, name, physical_name)
SELECT gen_random_uuid(), 'DB_TABLE', now(), now(), uuid, name, used ->> 'name', used ->> 'name'
FROM lineage_events, jsonb_array_elements((event -> 'inputs') || (event -> 'outputs')) used, namespaces
WHERE name = used ->> 'namespace' ON CONFLICT DO NOTHING;
INSERT INTO dataset_symlinks (dataset_uuid, name, namespace_uuid, is_primary, created_at, updated_at)
SELECT uuid, name, namespace_uuid, true, now(), now() FROM datasets ON CONFLICT DO NOTHING;
ANALYZE"""
_EMPTY = (
    "TRUNCATE lineage_events, jobs, datasets, dataset_symlinks CASCADE; DROP SCHEMA IF EXISTS lineage_graph CASCADE"
)


def row(marquez: Marquez) -> Row:
    """Asks with the last tenth of the DAGs, and again with all. Afterwards the Marquez is as empty as before.

    The sizes cannot take turns. So each takes turns with a process that only starts, which cancels the machine's drift.
    """
    need_own(marquez)
    if marquez.value(
        "SELECT EXISTS (SELECT FROM lineage_events UNION ALL SELECT FROM jobs UNION ALL SELECT FROM datasets)"
    ):
        raise AgentError(f"The row impact needs an empty Marquez, and {marquez.url} is not one.")
    split, edges, starts, answers = pipelines.DAGS * 9 // 10, 0, [], set()
    try:
        for dags in (range(split, pipelines.DAGS), range(split)):
            edges += _insert(marquez, dags)
            cost.of_program(marquez, "update")
            turns = [(cost.of_program(marquez, "impact"), cost.of_program(marquez, "idle")) for _ in range(_TURNS)]
            starts.append(median(asked.seconds / idle.seconds for asked, idle in turns))
            answers |= {int(asked.output) for asked, _ in turns}
        datasets = marquez.value("SELECT count(*) FROM datasets")
    finally:
        with marquez.connect() as database:
            database.execute(_EMPTY)
    if len(answers) != 1 or not all(answers):
        raise AgentError(f"The answers have {sorted(answers)} steps, so there is no figure.")
    tenth, whole = starts
    measure = f"`impact` with {datasets:,} datasets and {edges:,} column edges, against a tenth of that"
    sides = f"{whole:.2f} and {tenth:.2f} times the agent's start, for {answers.pop():,} steps"
    return Row(measure, "at most", 2, whole / tenth, sides)


def _insert(marquez: Marquez, dags: range) -> int:
    """Returns the number of column edges."""
    end, edges = datetime.now(UTC), 0
    columns = "event_time, event, event_type, job_name, job_namespace, run_uuid"
    with marquez.connect() as database:
        with database.cursor().copy(f"COPY lineage_events ({columns}) FROM STDIN") as copy:
            for event in (event for number in dags for event in pipelines.dag_run(number, end, all_wide=True)):
                job, run = event["job"], event["run"]["runId"]
                copy.write_row(
                    (event["eventTime"], json.dumps(event), event["eventType"], job["name"], job["namespace"], run)
                )
                for output in event["outputs"]:
                    edges += sum(
                        len(one["inputFields"]) for one in output["facets"]["columnLineage"]["fields"].values()
                    )
        database.execute(_NAMES)
    return edges
