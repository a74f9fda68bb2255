# Managed by lineage.stack.
"""The canary DAG of an Airflow that was already there. It needs no connection, and no provider but OpenLineage's."""

from __future__ import annotations

from contextlib import suppress
from datetime import timedelta
from typing import Any

from airflow import DAG

try:
    from airflow.sdk import BaseOperator
except ImportError:
    from airflow.models import BaseOperator

NAMESPACE = "lineage_canary"


class CanaryOperator(BaseOperator):
    """Touches no data. Its two datasets exist only in its lineage."""

    def execute(self, context: Any) -> None:
        self.log.info("The lineage of this run is read back by lineage.stack.")

    def get_openlineage_facets_on_start(self) -> Any:
        from airflow.providers.openlineage.extractors import OperatorLineage
        from openlineage.client.event_v2 import Dataset
        from openlineage.client.facet_v2 import column_lineage_dataset, datasource_dataset, schema_dataset

        facets = {
            "dataSource": datasource_dataset.DatasourceDatasetFacet(name=NAMESPACE, uri="lineage://canary"),
            "schema": schema_dataset.SchemaDatasetFacet([schema_dataset.SchemaDatasetFacetFields("value", "integer")]),
        }
        source = column_lineage_dataset.InputField(NAMESPACE, "canary_source", "value")
        columns = column_lineage_dataset.ColumnLineageDatasetFacet({"value": column_lineage_dataset.Fields([source])})
        return OperatorLineage(
            inputs=[Dataset(NAMESPACE, "canary_source", facets=facets)],
            outputs=[Dataset(NAMESPACE, "canary_copy", facets=facets | {"columnLineage": columns})],
        )


with DAG(
    dag_id="lineage_canary_existing",
    description="Proves that lineage arrives. Triggered by lineage.stack.",
    schedule=None,
    is_paused_upon_creation=False,
    dagrun_timeout=timedelta(minutes=15),
    tags=["lineage"],
) as dag:
    CanaryOperator(task_id="copy", retries=0, do_xcom_push=False, priority_weight=10_000)

# For [openlineage] selective_enable. A host that shares the DAGs folder may not have the provider yet.
with suppress(ImportError):
    from airflow.providers.openlineage.utils.selective_enable import enable_lineage

    enable_lineage(dag)
