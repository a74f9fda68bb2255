from airflow.providers.openlineage.extractors.base import BaseExtractor, OperatorLineage
from openlineage.client.event_v2 import Dataset
from openlineage.client.facet_v2 import external_query_run


class StampExtractor(BaseExtractor):
    @classmethod
    def get_operator_classnames(cls):
        return ["Stamp"]

    def _execute_extraction(self):
        return OperatorLineage(outputs=[Dataset("file", "/stamps")])


def team_facet(task_instance, state):
    return {"team": external_query_run.ExternalQueryRunFacet(externalQueryId="1", source="company")}
