"""The facets that PostgresExtractor adds. An Airflow that still runs the previous agent imports it by this name."""

from collections import Counter
from contextlib import closing
from typing import Any

from airflow.providers.openlineage.extractors import OperatorLineage
from openlineage.client.event_v2 import OutputDataset

from lineage_agent.airflow_lineage import databases, hook_calls, scope
from lineage_agent.tracing import facets

_ROWS = {"select": "read", "write": "written", "create": "written", "delete": "deleted", "truncate": "deleted"}


def enriched(found: OperatorLineage, operator: Any, task_instance: Any, succeeded: bool) -> OperatorLineage:
    """`task_instance` is None at the start."""
    rows = _rows(operator) if succeeded else {}
    statistics = facets.of_output(rows, len(found.outputs))
    return OperatorLineage(
        inputs=found.inputs,
        outputs=[OutputDataset(d.namespace, d.name, outputFacets=statistics, facets=d.facets) for d in found.outputs],
        job_facets=found.job_facets | facets.of_job(operator),
        run_facets=found.run_facets | (facets.of_run(task_instance, rows) if task_instance else {}),
    )


def _rows(operator: Any) -> dict[str, int]:
    """Of several statements in one string, the server counts only one's rows, so they are left out."""
    traced = scope.current().traced
    scripts = hook_calls.apart(traced)[0]
    texts = [text for script in scripts for text in script.texts]
    counts = [count for script in scripts for count in script.rows]
    if not texts:
        return {}
    if texts == traced[0].texts:
        statements = traced[0].lineage.statements
    else:
        database: Any = databases.of_hook(operator.get_db_hook(), operator.database)
        with closing(database):
            statements = database.trace(texts).lineage.statements
    sizes, rows = Counter(statement.part for statement in statements), dict[str, int]()
    for action, _, part in statements:
        if (key := _ROWS.get(action or "")) and sizes[part] == 1 and (count := counts[part]) is not None:
            rows[key] = rows.get(key, 0) + count
    return rows
