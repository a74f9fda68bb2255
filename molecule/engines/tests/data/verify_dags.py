"""A DAG that names its tables by an address and without their schema, and one that never runs."""

from airflow import DAG
from airflow.providers.openlineage.extractors import OperatorLineage
from airflow.providers.standard.operators.bash import BashOperator
from airflow.sdk import BaseOperator
from openlineage.client.event_v2 import Dataset
from openlineage.client.facet_v2 import column_lineage_dataset as columns
from openlineage.client.facet_v2 import schema_dataset as schema

SERVER = "postgres://192.0.2.7:5432"


class ScoreOperator(BaseOperator):
    def execute(self, context):
        pass

    def get_openlineage_facets_on_start(self):
        fields = {"schema": schema.SchemaDatasetFacet([schema.SchemaDatasetFacetFields("email", "text")])}
        source = columns.Fields([columns.InputField(SERVER, "crm.leads", "email")])
        edges = {"columnLineage": columns.ColumnLineageDatasetFacet({"email": source})}
        leads, scores = (
            Dataset(SERVER, "crm.leads", facets=fields),
            Dataset(SERVER, "crm.scores", facets=fields | edges),
        )
        return OperatorLineage(inputs=[leads], outputs=[scores])


with DAG("verify_scores", schedule=None, is_paused_upon_creation=False):
    ScoreOperator(task_id="score")
    BashOperator(task_id="notify", bash_command="true")

with DAG("verify_idle", schedule=None, is_paused_upon_creation=False):
    BashOperator(task_id="wait", bash_command="true")
