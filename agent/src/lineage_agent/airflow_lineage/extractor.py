"""An extractor for SQL on PostgreSQL. Name it in `airflow_lineage.extractors`.

Airflow's long-lived processes import this file, so it imports the rest of the agent only inside a task.
"""

from typing import Any

from airflow.providers.openlineage.extractors.base import DefaultExtractor, OperatorLineage

from lineage_agent.airflow_lineage import startup  # noqa: F401 (a rollback may restore settings that lack it)

__all__ = ["PostgresExtractor"]


class PostgresExtractor(DefaultExtractor):  # type: ignore[misc]
    """Adds rows, timing, owners and tags to the traced lineage. After a fault, that goes out as it is."""

    @classmethod
    def get_operator_classnames(cls) -> list[str]:
        return ["SQLExecuteQueryOperator"]

    def _execute_extraction(self) -> OperatorLineage | None:
        return self._enriched(super()._execute_extraction(), None, succeeded=False)

    def extract_on_complete(self, task_instance: Any) -> OperatorLineage | None:
        return self._enriched(super().extract_on_complete(task_instance), task_instance, succeeded=True)

    def extract_on_failure(self, task_instance: Any) -> OperatorLineage | None:
        # The provider's own method would call extract_on_complete, which reports the tables as changed.
        return self._enriched(super().extract_on_complete(task_instance), task_instance, succeeded=False)

    def _enriched(self, found: OperatorLineage | None, task_instance: Any, succeeded: bool) -> OperatorLineage | None:
        try:
            if found is not None and self.operator.get_db_hook().conn_type == "postgres":
                from lineage_agent.airflow_lineage.postgres import enriched

                return enriched(found, self.operator, task_instance, succeeded)
        except Exception as error:
            self.log.warning("The lineage of %s lacks PostgreSQL's facets: %s", self.operator.task_id, error)
        return found
