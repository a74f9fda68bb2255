"""Lets a plain script report its run and datasets through the host's spools. Standard library only.

A fault of lineage, a wrong argument included, is logged and never raised.
"""

import json
import logging
import os
import traceback
import uuid
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import KW_ONLY, dataclass, replace
from datetime import UTC, datetime
from typing import Any, Self
from urllib.parse import quote

from lineage_agent.base import paths
from lineage_agent.base.events import Json
from lineage_agent.base.masking import mask_event, mask_name, mask_text
from lineage_agent.base.shapes import StrPath
from lineage_agent.quality import Report
from lineage_agent.spool.writer import write_event

__all__ = ["Column", "Dataset", "Run"]

log = logging.getLogger(__name__)


_PRODUCER = "urn:lineage-stack:emitter"
_SPEC = "https://openlineage.io/spec"
_FACET_VERSIONS = {
    "ColumnLineageDatasetFacet": "1-2-0",
    "DataQualityAssertionsDatasetFacet": "1-1-0",
    "DataQualityMetricsInputDatasetFacet": "1-0-3",
    "DatasourceDatasetFacet": "1-0-1",
    "ErrorMessageRunFacet": "1-0-1",
    "JobTypeJobFacet": "2-0-4",
    "ParentRunFacet": "1-1-0",
    "SchemaDatasetFacet": "1-2-0",
}
_MAX_ERROR_TEXT = 16_000


@dataclass(frozen=True)
class Dataset:
    """`schema` maps each column to its type. An output's `lineage` maps columns to those that they are made from."""

    namespace: str
    name: str
    _: KW_ONLY
    schema: Mapping[str, str] | None = None
    lineage: "Mapping[str, Sequence[Column]] | None" = None
    quality: Report | None = None

    def column(self, name: str) -> "Column":
        return Column(self, name)

    def checked(self, report: Report) -> "Dataset":
        """The dataset with the results of its checks, to list as an input."""
        return replace(self, quality=report)


@dataclass(frozen=True)
class Column:
    dataset: Dataset
    name: str


class Run:
    """Reports START on entry, and COMPLETE or FAIL on exit. `inputs` and `outputs` are lists, to add to meanwhile."""

    def __init__(
        self,
        job: str,
        *,
        namespace: str | None = None,
        inputs: Iterable[Dataset] = (),
        outputs: Iterable[Dataset] = (),
        spools: Iterable[StrPath] | None = None,
    ) -> None:
        self.job = job
        self.namespace = namespace or os.environ.get("OPENLINEAGE_NAMESPACE") or "default"
        self.inputs: list[Dataset] = _listed(inputs)
        self.outputs: list[Dataset] = _listed(outputs)
        self.run_id = str(uuid.uuid4())
        self._spools: list[StrPath] | None = None if spools is None else _listed(spools)
        self._pid: int | None = None

    def __enter__(self) -> Self:
        if self._pid is not None:
            self.run_id = str(uuid.uuid4())
        self._pid = os.getpid()
        self._emit("START", None)
        return self

    def __exit__(self, _kind: object, error: BaseException | None, _traceback: object) -> None:
        # A forked child that exits passes through here too.
        if os.getpid() == self._pid:
            succeeded = error is None or (isinstance(error, SystemExit) and error.code in (None, 0))
            self._emit("COMPLETE" if succeeded else "FAIL", None if succeeded else error)

    def _emit(self, kind: str, error: BaseException | None) -> None:
        with _logged(f"Dropped the lineage event {kind}"):
            body = json.dumps(mask_event(self._event(kind, error))).encode()
            if not (spools := paths.spools() if self._spools is None else self._spools):
                raise LookupError(f"there is no spool. Name one with spools=, or deploy a relay to get {paths.SPOOLS}.")
            for spool in dict.fromkeys(spools):
                with _logged(f"Dropped the lineage event {kind}"):
                    write_event(spool, body)

    def _event(self, kind: str, error: BaseException | None) -> Json:
        job_type = _facet("JobTypeJobFacet", processingType="BATCH", integration="PYTHON", jobType="JOB")
        facets = _parent() | ({} if error is None else {"errorMessage": _error(error)})
        return {
            "eventType": kind,
            "eventTime": datetime.now(UTC).isoformat(),
            "producer": _PRODUCER,
            "schemaURL": f"{_SPEC}/2-0-2/OpenLineage.json#/$defs/RunEvent",
            "run": {"runId": self.run_id, "facets": facets},
            "job": {"namespace": _name(self.namespace), "name": _name(self.job), "facets": {"jobType": job_type}},
            **serialized(self.inputs, self.outputs),
        }


def serialized(inputs: Iterable[Dataset], outputs: Iterable[Dataset]) -> dict[str, list[Json]]:
    """The `inputs` and `outputs` of an event."""
    sources: list[Dataset] = []
    written = _datasets(_listed(outputs), sources)
    return {"inputs": _datasets([*sources, *_listed(inputs)], None), "outputs": written}


@contextmanager
def _logged(consequence: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        log.warning("%s: %s", consequence, error)


def _listed(items: Any) -> list[Any]:
    """One item in place of a list is a natural slip."""
    found = []
    with _logged("Cannot read a list of datasets, columns or spools"):
        if items is not None:
            found = list(items) if isinstance(items, Iterable) and not isinstance(items, str) else [items]
    return found


def _name(value: object) -> str:
    name = os.fspath(value) if isinstance(value, os.PathLike) else value
    if not isinstance(name, str) or not name.strip():
        raise ValueError(f"a name must be text that is not blank, and this {type(value).__name__} is not")
    return mask_name(name)


def _facet(kind: str, **content: object) -> Json:
    url = f"{_SPEC}/facets/{_FACET_VERSIONS[kind]}/{kind}.json#/$defs/{kind}"
    return {"_producer": _PRODUCER, "_schemaURL": url, **content}


def _parent() -> Json:
    """The run that started this script, as an Airflow task names it."""
    parent, root = (_named_run(f"OPENLINEAGE_{name}_ID") for name in ("PARENT", "ROOT_PARENT"))
    return {"parent": _facet("ParentRunFacet", **parent, **_present(root=root))} if parent else {}


def _named_run(variable: str) -> Json | None:
    with _logged(f"Ignored {variable}, which is not NAMESPACE/JOB/RUN_ID"):
        if value := os.environ.get(variable):
            namespace, job, run_id = value.rsplit("/", 2)
            return {"run": {"runId": str(uuid.UUID(run_id))}, "job": {"namespace": namespace, "name": job}}
    return None


def _error(error: BaseException) -> Json:
    return _facet(
        "ErrorMessageRunFacet",
        message=mask_text("".join(traceback.format_exception_only(error)).strip())[:_MAX_ERROR_TEXT],
        programmingLanguage="python",
        stackTrace=mask_text("".join(traceback.format_exception(error)))[-_MAX_ERROR_TEXT:],
    )


def _identity(dataset: object) -> dict[str, str]:
    if not isinstance(dataset, Dataset):
        raise TypeError(f"a {type(dataset).__name__} is no Dataset")
    return {"namespace": _name(dataset.namespace), "name": _name(dataset.name)}


def _datasets(datasets: Iterable[Dataset], sources: list[Dataset] | None) -> list[Json]:
    """Each dataset once. For outputs, `sources` collects the datasets that their columns come from."""
    found: dict[tuple[str, ...], Json] = {}
    for dataset in datasets:
        with _logged("Left a dataset, or its columns, out of the lineage"):
            identity = _identity(dataset)
            entry = found.setdefault(tuple(identity.values()), {**identity, "facets": {}})
            facets = entry["facets"]
            # Marquez cannot list its sources once it holds a dataset without one.
            namespace = identity["namespace"]
            uri = quote(namespace if "://" in namespace else f"{_PRODUCER}:{namespace}", safe=":/@[]%")
            facets["dataSource"] = _facet("DatasourceDatasetFacet", name=namespace, uri=uri)
            if dataset.schema:
                fields = [{"name": str(name), "type": str(kind)} for name, kind in dataset.schema.items()]
                facets["schema"] = _facet("SchemaDatasetFacet", fields=fields)
            if dataset.lineage and sources is not None:
                edges = {str(name): _origins(columns, sources) for name, columns in dataset.lineage.items()}
                facets["columnLineage"] = _facet("ColumnLineageDatasetFacet", fields=edges)
            if dataset.quality and sources is None:
                entry["inputFacets"] = _quality(dataset.quality)
    return list(found.values())


def _quality(report: Report) -> Json:
    assertions = [
        _present(assertion=o.name, column=o.column, success=o.passed)
        | ({} if o.bad_rows is None else {"actual": f"{o.bad_rows} bad rows"})
        for o in report.outcomes
    ]
    # The facet of metrics has no field for a score.
    if report.score is not None:
        score = {"assertion": "score", "success": report.score == 100, "expected": "100", "actual": f"{report.score:g}"}
        assertions.append(score)
    columns = {
        name: _present(nullCount=report.nulls.get(name), distinctCount=report.distinct.get(name))
        for name in {**report.nulls, **report.distinct}
    }
    metrics = _present(rowCount=report.rows, columnMetrics=columns)
    return {
        "dataQualityAssertions": _facet("DataQualityAssertionsDatasetFacet", assertions=assertions),
        "dataQualityMetrics": _facet("DataQualityMetricsInputDatasetFacet", **metrics),
    }


def _present(**values: object) -> Json:
    return {key: value for key, value in values.items() if value is not None}


def _origins(columns: Iterable[Column], sources: list[Dataset]) -> Json:
    fields = []
    for column in _listed(columns):
        if not isinstance(column, Column):
            raise TypeError(f"lineage holds a {type(column).__name__}. Write dataset.column(name).")
        fields.append(_identity(column.dataset) | {"field": str(column.name)})
        sources.append(column.dataset)
    return {"inputFields": fields}
