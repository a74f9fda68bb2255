"""The facets that the agent defines. The JSON schemas of the custom ones are in `lineage_agent/schemas`."""

from collections.abc import Iterable
from datetime import UTC, datetime
from typing import Any

import attrs
from openlineage.client.facet_v2 import DatasetFacet, InputDatasetFacet, JobFacet, OutputDatasetFacet, RunFacet
from openlineage.client.generated.output_statistics_output_dataset import OutputStatisticsOutputDatasetFacet

from lineage_agent.tracing.dbt_report import Assertion

PRODUCER = "urn:lineage-stack:airflow"
_MOST_UNRESOLVED = 2000


class _Custom:
    __slots__ = ()

    @classmethod
    def _get_schema(cls) -> str:
        return f"urn:lineage-stack:facets:1-0-0:{cls.__name__}"


@attrs.define
class LineageStackOwnershipJobFacet(_Custom, JobFacet):
    owners: list[dict[str, str]]


@attrs.define
class LineageStackTagsJobFacet(_Custom, JobFacet):
    tags: list[str]
    labels: dict[str, list[str]]


@attrs.define
class LineageStackRowsRunFacet(_Custom, RunFacet):
    read: int | None = None
    written: int | None = None
    deleted: int | None = None


@attrs.define
class LineageStackPerformanceRunFacet(_Custom, RunFacet):
    durationSeconds: float
    cpuSeconds: float | None = None
    rowsPerSecond: float | None = None


@attrs.define
class LineageStackCodeRunFacet(_Custom, RunFacet):
    version: str


@attrs.define
class LineageStackUnresolvedRunFacet(_Custom, RunFacet):
    items: list[dict[str, str]]


@attrs.define
class InputField:
    namespace: str
    name: str
    field: str
    transformations: list[dict[str, str]]


@attrs.define
class Fields:
    inputFields: list[InputField]


@attrs.define
class ColumnLineageDatasetFacet(DatasetFacet):
    """The standard facet. The clients that fit an older Airflow lack its `dataset` and `transformations`."""

    fields: dict[str, Fields]
    dataset: list[InputField]

    @staticmethod
    def _get_schema() -> str:
        return (
            "https://openlineage.io/spec/facets/1-2-0/ColumnLineageDatasetFacet.json#/$defs/ColumnLineageDatasetFacet"
        )


@attrs.define
class DataQualityAssertionsDatasetFacet(InputDatasetFacet):
    """The standard facet. The clients that fit an older Airflow know only `assertion`, `success` and `column`."""

    assertions: list[dict[str, Any]]

    @staticmethod
    def _get_schema() -> str:
        kind = "DataQualityAssertionsDatasetFacet"
        return f"https://openlineage.io/spec/facets/1-1-0/{kind}.json#/$defs/{kind}"


def of_assertions(items: Iterable[Assertion]) -> dict[str, InputDatasetFacet]:
    listed = [
        {"assertion": item.test, "name": item.name, "success": item.passed, "severity": item.severity}
        | ({"column": item.column} if item.column else {})
        | ({} if item.bad_rows is None else {"actual": f"{item.bad_rows} bad rows"})
        for item in items
    ]
    return {"dataQualityAssertions": DataQualityAssertionsDatasetFacet(listed, producer=PRODUCER)} if listed else {}


def of_code(version: str | None) -> dict[str, RunFacet]:
    return {"lineageStack_code": LineageStackCodeRunFacet(version, producer=PRODUCER)} if version else {}


def of_unresolved(items: Iterable[dict[str, str]]) -> dict[str, RunFacet]:
    listed = list({(item["name"], item["reason"]): item for item in items}.values())
    if (more := len(listed) - _MOST_UNRESOLVED) > 0:
        listed[_MOST_UNRESOLVED:] = [{"name": "", "reason": f"{more} more are not listed"}]
    return {"lineageStack_unresolved": LineageStackUnresolvedRunFacet(listed, producer=PRODUCER)} if listed else {}


def of_job(task: Any) -> dict[str, JobFacet]:
    """From the task's `owner`, and its DAG's `owner_links` and `tags`."""
    links = task.dag.owner_links or {}
    names = [name for part in task.owner.split(",") if (name := part.strip())]
    owners = [{"name": name} | ({"contact": links[name]} if name in links else {}) for name in names]
    tags: list[str] = []
    labels: dict[str, list[str]] = {}
    for tag in sorted(task.dag.tags or ()):
        key, _, value = (part.strip() for part in tag.partition(":"))
        if key and value:
            labels.setdefault(key, []).append(value)
        else:
            tags.append(tag)
    return {
        "lineageStack_ownership": LineageStackOwnershipJobFacet(owners, producer=PRODUCER),
        "lineageStack_tags": LineageStackTagsJobFacet(tags, labels, producer=PRODUCER),
    }


def of_output(rows: dict[str, int], outputs: int) -> dict[str, OutputDatasetFacet]:
    """The standard facet for the rows written, unless they are spread over several outputs."""
    if outputs != 1 or "written" not in rows:
        return {}
    return {"outputStatistics": OutputStatisticsOutputDatasetFacet(rows["written"], producer=PRODUCER)}


def of_run(task_instance: Any, rows: dict[str, int], cpu_seconds: float | None = None) -> dict[str, RunFacet]:
    """`rows` has those of `read`, `written` and `deleted` that are known."""
    found: dict[str, RunFacet] = {}
    if rows:
        found["lineageStack_rows"] = LineageStackRowsRunFacet(**rows, producer=PRODUCER)
    if task_instance.start_date:
        end = getattr(task_instance, "end_date", None) or datetime.now(UTC)
        seconds = max((end - task_instance.start_date).total_seconds(), 0.001)
        found["lineageStack_performance"] = LineageStackPerformanceRunFacet(
            durationSeconds=round(seconds, 3),
            cpuSeconds=None if cpu_seconds is None else round(cpu_seconds, 3),
            rowsPerSecond=round(max(rows.values()) / seconds, 1) if rows else None,
            producer=PRODUCER,
        )
    return found
