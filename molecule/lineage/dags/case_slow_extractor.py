"""The lineage method takes 15 or 70 s, as a catalog query on a busy warehouse may."""

import time

from airflow.providers.common.compat.sdk import DAG, BaseOperator
from airflow.providers.openlineage.extractors import OperatorLineage


class Slow(BaseOperator):
    def execute(self, context):
        pass

    def get_openlineage_facets_on_start(self):
        return OperatorLineage()

    def get_openlineage_facets_on_complete(self, task_instance):
        time.sleep(int(self.task_id.removeprefix("takes_")))
        return OperatorLineage()


with DAG("slow_extractor", schedule=None):
    Slow(task_id="takes_15")
    Slow(task_id="takes_70")
