"""The lineage of the dbt commands that a task ran: child jobs, or the task's own if Cosmos made it for one node."""

import hashlib
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import attrs
from airflow.providers.openlineage.extractors import OperatorLineage
from openlineage.client.event_v2 import InputDataset, Job, OutputDataset, Run, RunEvent, RunState
from openlineage.client.facet_v2 import documentation_dataset, error_message_run, job_type_job, parent_run
from openlineage.client.uuid import generate_new_uuid

from lineage_agent.airflow_lineage import sql_datasets
from lineage_agent.airflow_lineage.scope import Traced
from lineage_agent.tracing import dbt_report, facets
from lineage_agent.tracing.facets import PRODUCER

_LONGEST_ERROR = 16_000
_CHECKS = ("test", "freshness")


class Commands:
    """Takes the reports out of the task's folder, and removes it."""

    def __init__(self, folder: str, task: Any) -> None:
        try:
            reports = dbt_report.read(Path(folder))
        finally:
            shutil.rmtree(folder, ignore_errors=True)
        self.faults = [fault for report in reports for fault in report.faults]
        self._codes = sorted({report.code for report in reports})
        jobs = [(job, Traced([], job.lineage, report.namespace)) for report in reports for job in report.jobs]
        self.scripts = [traced for _, traced in jobs]
        self.of_cosmos = bool(reports) and any(c.__module__.startswith("cosmos.") for c in type(task).__mro__)

        self._own: list[tuple[dbt_report.Job, Traced]] = []
        if self.of_cosmos and (node := (task.extra_context or {}).get("dbt_node_config")):
            about = [pair for pair in jobs if pair[0].node == node.get("unique_id")]
            # dbt also runs the tests of other tables that refer to this one. Those few would hide a table's full list.
            jobs = [pair for pair in jobs if not about or pair in about or pair[0].kind not in _CHECKS]
            builds = [pair for pair in jobs if pair[0].kind not in _CHECKS]
            self._own = [pair for pair in builds if pair in about] if builds else jobs
        self._children = [pair for pair in jobs if pair not in self._own]

    def code(self, of_task: str | None) -> str | None:
        """A change to the project is a change to the task's code."""
        if not self._codes:
            return of_task
        return hashlib.sha256(" ".join([of_task or "", *self._codes]).encode()).hexdigest()[:16]

    def own_lineage(self) -> Any:
        found = OperatorLineage()
        for job, traced in self._own:
            found.inputs += _inputs(job, traced)
            found.outputs += _outputs(job, traced)
            found.job_facets |= sql_datasets.sql_facet([job.sql or ""])
        return found

    def unresolved(self) -> Iterator[dict[str, str]]:
        yield from ({"name": "", "reason": fault} for fault in self.faults)
        for _, traced in self._own:
            yield from sql_datasets.unresolved(traced)

    def events(self, task: Any, code: dict[str, Any]) -> Iterator[RunEvent]:
        """`task` is the event at the task's end. A job has its own outcome, since a later failure undoes no table."""
        run, name = parent_run.Run(task.run.runId), parent_run.Job(task.job.namespace, task.job.name)
        parent = attrs.evolve(task.run.facets["parent"], run=run, job=name)
        for job, traced in self._children:
            kind = job_type_job.JobTypeJobFacet(processingType="BATCH", integration="DBT", jobType=job.kind.upper())
            shown = sql_datasets.sql_facet([job.sql or ""], tidy=False)
            own = Job(name.namespace, f"{name.name}.{job.name}", shown | {"jobType": kind})
            run_id, known = str(generate_new_uuid()), code | {"parent": parent}
            yield RunEvent(eventType=RunState.START, eventTime=job.started, run=Run(run_id, known), job=own)
            known = known | facets.of_unresolved(sql_datasets.unresolved(traced))
            if job.error:
                known["errorMessage"] = error_message_run.ErrorMessageRunFacet(job.error[:_LONGEST_ERROR], "sql")
            yield RunEvent(
                eventType=RunState.FAIL if job.error else RunState.COMPLETE,
                eventTime=job.ended,
                run=Run(run_id, known),
                job=own,
                inputs=_inputs(job, traced),
                outputs=_outputs(job, traced),
            )


def _inputs(job: dbt_report.Job, traced: Traced) -> list[Any]:
    found = []
    for table in job.lineage.inputs:
        dataset = sql_datasets.dataset(traced, table)
        checks = facets.of_assertions(item for item in job.assertions if item.table == table.name)
        found.append(InputDataset(dataset.namespace, dataset.name, facets=dataset.facets, inputFacets=checks))
    return found


def _outputs(job: dbt_report.Job, traced: Traced) -> list[Any]:
    found = []
    for output in job.lineage.outputs:
        dataset: Any = sql_datasets.written(traced, output)
        if job.description:
            facet = documentation_dataset.DocumentationDatasetFacet(job.description, producer=PRODUCER)
            dataset.facets["documentation"] = facet
        rows = facets.of_output({} if job.rows is None else {"written": job.rows}, 1)
        found.append(OutputDataset(dataset.namespace, dataset.name, facets=dataset.facets, outputFacets=rows))
    return found
