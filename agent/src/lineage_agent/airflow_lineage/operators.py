"""Operators whose lineage no SQL parser could find."""

import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from airflow.providers.openlineage.extractors import OperatorLineage
from airflow.providers.postgres.hooks.postgres import PostgresHook
from airflow.providers.standard.operators.python import PythonOperator
from openlineage.client.event_v2 import InputDataset, OutputDataset

from lineage_agent import emitter, quality, tables
from lineage_agent.tracing import facets, pg_catalog

__all__ = ["Lineage", "LineageOperator", "QualityOperator"]


@dataclass
class Lineage:
    """What a task says about its own work. The event at its end has what this holds by then."""

    inputs: list[emitter.Dataset] = field(default_factory=list)
    outputs: list[emitter.Dataset] = field(default_factory=list)
    rows_read: int | None = None
    rows_written: int | None = None


class LineageOperator(PythonOperator):  # type: ignore[misc]
    """A Python task that declares its datasets: as `inputs` and `outputs`, or through its argument `lineage`."""

    def __init__(
        self, *, inputs: Iterable[emitter.Dataset] = (), outputs: Iterable[emitter.Dataset] = (), **kwargs: Any
    ) -> None:
        super().__init__(**kwargs)
        self._declared = (tuple(inputs), tuple(outputs))
        self._lineage: Lineage | None = None
        self._cpu_seconds: float | None = None

    def determine_kwargs(self, context: Any) -> Any:
        context["lineage"] = self._lineage = Lineage(list(self._declared[0]), list(self._declared[1]))
        return super().determine_kwargs(context)

    def execute_callable(self) -> Any:
        started = time.process_time()
        try:
            return super().execute_callable()
        finally:
            self._cpu_seconds = time.process_time() - started

    def get_openlineage_facets_on_start(self) -> OperatorLineage:
        lineage = self._lineage
        datasets = emitter.serialized(*((lineage.inputs, lineage.outputs) if lineage else self._declared))
        return OperatorLineage(
            inputs=[InputDataset(**dataset) for dataset in datasets["inputs"]],
            outputs=[OutputDataset(**dataset) for dataset in datasets["outputs"]],
            job_facets=facets.of_job(self),
        )

    def get_openlineage_facets_on_complete(self, task_instance: Any) -> OperatorLineage:
        found, lineage = self.get_openlineage_facets_on_start(), self._lineage or Lineage()
        counts: dict[str, Any] = {"read": lineage.rows_read, "written": lineage.rows_written}
        # A driver's rowcount is -1 when it does not know.
        rows = {key: int(count) for key, count in counts.items() if hasattr(count, "__index__") and count >= 0}
        for output in found.outputs:
            output.outputFacets = facets.of_output(rows, len(found.outputs))
        found.run_facets = facets.of_run(task_instance, rows, self._cpu_seconds)
        return found


class QualityOperator(LineageOperator):
    """Measures a PostgreSQL table, stores and reports the results, and then fails if an assertion did."""

    def __init__(
        self,
        *,
        conn_id: str,
        table: str,
        assertions: Sequence[quality.Assertion],
        columns: Sequence[str] = (),
        results_table: str | None = "data_quality.check_results",
        **kwargs: Any,
    ) -> None:
        # Airflow renders op_kwargs as templates and stores them, so they hold plain values.
        settings = {
            "conn_id": conn_id,
            "table": table,
            "assertions": [[item.name, item.column, item.bad_when] for item in assertions],
            "columns": list(columns),
            "results_table": results_table,
        }
        super().__init__(python_callable=_check, op_kwargs=settings, **kwargs)


def _check(
    lineage: Lineage,
    ti: Any,
    conn_id: str,
    table: str,
    assertions: list[list[str]],
    columns: list[str],
    results_table: str | None,
) -> None:
    with pg_catalog.connected(PostgresHook(conn_id)) as connection:
        dataset = tables.table(connection, table)
        report = quality.measure(connection, table, [quality.Assertion(*item) for item in assertions], columns)
        lineage.inputs.append(dataset.checked(report))
        lineage.rows_read = report.rows
        if results_table:
            run_id = f"{ti.dag_id}/{ti.task_id}/{ti.run_id}"
            written = report.store(connection, results_table, dataset=dataset.name, run_id=run_id)
            connection.commit()
            lineage.outputs.append(tables.table(connection, results_table))
            lineage.rows_written = written
    report.raise_for_status()
