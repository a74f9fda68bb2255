"""What the tracer found, as OpenLineage's datasets and facets."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from airflow.providers.openlineage.extractors import OperatorLineage
from airflow.providers.openlineage.sqlparser import SQLParser
from openlineage.client.event_v2 import Dataset
from openlineage.client.facet_v2 import datasource_dataset, lifecycle_state_change_dataset, schema_dataset, sql_job

from lineage_agent.airflow_lineage.scope import Traced
from lineage_agent.tracing import facets
from lineage_agent.tracing.facets import PRODUCER
from lineage_agent.tracing.sql.model import DIRECT, Output, Source, Table

# The provider takes out comments with sqlparse, which is slow and refuses long statements.
_LONGEST_TIDIED = 20_000
# An event must stay below the spool's limit, whatever JSON makes of the characters.
_LONGEST_SHOWN = 1_200_000
_COMMENT = re.compile(r"--|/\*|#")


def lineage(traced: Traced) -> Any:
    return OperatorLineage(
        inputs=[dataset(traced, table) for table in traced.lineage.inputs],
        outputs=[written(traced, output) for output in traced.lineage.outputs],
        job_facets=sql_facet(traced.texts),
    )


def sql_facet(texts: list[str], tidy: bool = True) -> dict[str, Any]:
    query = ";\n".join(text.strip().rstrip(" ;\r\n") for text in texts)
    if len(query) > _LONGEST_SHOWN:
        query = f"{query[:_LONGEST_SHOWN]}…"  # the mask also hides the start of a secret before these dots
    elif tidy and len(query) <= _LONGEST_TIDIED and _COMMENT.search(query):
        with suppress(Exception):
            query = SQLParser.normalize_sql(texts)
    return {"sql": sql_job.SQLJobFacet(query)} if query else {}


def dataset(traced: Traced, table: Table) -> Dataset:
    namespace = traced.namespace
    own: dict[str, Any] = {
        "dataSource": datasource_dataset.DatasourceDatasetFacet(namespace, namespace, producer=PRODUCER)
    }
    if table.columns:
        fields = [schema_dataset.SchemaDatasetFacetFields(c.name, c.type, c.description) for c in table.columns]
        own["schema"] = schema_dataset.SchemaDatasetFacet(fields, producer=PRODUCER)
    return Dataset(namespace, traced.name(table.name), facets=own)


def written(traced: Traced, output: Output) -> Dataset:
    found: Any = dataset(traced, output.table)
    found.facets |= column_facet(traced, output)
    if output.change:
        module = lifecycle_state_change_dataset
        previous = output.previous and module.PreviousIdentifier(traced.name(output.previous), traced.namespace)
        found.facets["lifecycleStateChange"] = module.LifecycleStateChangeDatasetFacet(
            module.LifecycleStateChange(output.change), previous, producer=PRODUCER
        )
    return found  # type: ignore[no-any-return]


def column_facet(traced: Traced, output: Output) -> dict[str, Any]:
    def field(source: Source) -> facets.InputField:
        kinds = [{"type": "DIRECT" if kind in DIRECT else "INDIRECT", "subtype": kind} for kind in source.kinds]
        return facets.InputField(traced.namespace, traced.name(source.table), source.column, kinds)

    fields = {name: facets.Fields(list(map(field, sources))) for name, sources in output.columns.items()}
    facet = facets.ColumnLineageDatasetFacet(fields, list(map(field, output.indirect)), producer=PRODUCER)
    return {"columnLineage": facet} if fields or output.indirect else {}


def unresolved(traced: Traced) -> Iterator[dict[str, str]]:
    for table, column, reason in traced.lineage.unresolved:
        yield {"name": ".".join(filter(None, (table and traced.name(table), column))), "reason": reason}
