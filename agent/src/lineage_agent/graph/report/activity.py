"""Folds events into runs. Unlike Marquez's own state of a run, the result is the same in any order of arrival."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime
from functools import lru_cache
from typing import Any

from lineage_agent.base.events import Json, mapping, objects, text
from lineage_agent.graph.catalog import Key, parse_time

Columns = tuple[tuple[str, str], ...]

_ENDS = {"COMPLETE": "completed", "FAIL": "failed", "ABORT": "aborted"}
# A schema that the relay made has only the columns that column lineage names.
_RELAY = "urn:lineage-stack:relay"


@dataclass(slots=True)
class Use:
    """What one run said about one dataset."""

    columns: Columns = ()
    rows: int | None = None
    assertions: list[Json] | None = None


@dataclass(slots=True)
class Activity:
    """One run. Only this much is kept, since a week's events may not fit in memory."""

    job: Key
    seen: datetime
    parent: str | None = None
    state: str = "open"
    started: datetime | None = None
    ended: datetime | None = None
    streams: bool = False
    error: str | None = None
    inputs: dict[Key, Use] = field(default_factory=dict)
    outputs: dict[Key, Use] = field(default_factory=dict)

    @property
    def at(self) -> datetime:
        return self.ended or self.seen

    @property
    def wrote(self) -> bool:
        """A stream writes all the time, and never completes."""
        return self.state == "completed" or (self.streams and self.state == "open")

    @property
    def seconds(self) -> float | None:
        if self.state == "completed" and self.started and self.ended and self.started <= self.ended:
            return (self.ended - self.started).total_seconds()
        return None


def fold(events: Iterable[Json]) -> dict[str, Activity]:
    """By run id. The events come oldest first."""
    runs: dict[str, Activity] = {}
    for event in events:
        moment, kind = parse_time(event["eventTime"]), (text(event, "eventType") or "").upper()
        run = runs.setdefault(event["run"]["runId"].lower(), Activity(_shared(Key.of(event["job"])), moment))
        facets = mapping(event, "run", "facets")
        run.seen = moment
        run.parent = run.parent or text(facets, "parent", "job", "name") or text(facets, "parentRun", "job", "name")
        run.streams |= (text(event, "job", "facets", "jobType", "processingType") or "").upper() == "STREAMING"
        run.error = text(facets, "errorMessage", "message") or run.error
        if kind == "START":
            run.started = run.started or moment
        # Spark follows a FAIL with a COMPLETE for the same run. Only Airflow's database may overrule a FAIL.
        elif kind in _ENDS and (run.state != "failed" or kind == "FAIL" or "lineageStack_reconciled" in facets):
            run.state, run.ended = _ENDS[kind], moment
        for side, uses in (("inputs", run.inputs), ("outputs", run.outputs)):
            for dataset in objects(event, side):
                _note(uses.setdefault(_shared(Key.of(dataset)), Use()), dataset)
    return runs


def columns_of(fields: list[Json]) -> Columns:
    """Marquez stores a missing type as UNKNOWN."""
    pairs = ((text(column, "name") or "", (text(column, "type") or "").lower()) for column in fields)
    columns: Columns = _shared(tuple((name, "" if kind == "unknown" else kind) for name, kind in pairs))
    return columns


def _note(use: Use, dataset: Json) -> None:
    facets = mapping(dataset, "facets") | mapping(dataset, "inputFacets") | mapping(dataset, "outputFacets")
    if text(facets, "schema", "_producer") != _RELAY:
        use.columns = columns_of(objects(facets, "schema", "fields")) or use.columns
    rows = mapping(facets, "outputStatistics").get("rowCount")
    if type(rows) is int and rows >= 0:
        use.rows = rows
    use.assertions = objects(facets, "dataQualityAssertions", "assertions") or use.assertions


@lru_cache(maxsize=50_000)
def _shared(value: Any) -> Any:
    """One copy of a name or schema that every run repeats."""
    return value
