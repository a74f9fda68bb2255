"""The `expect` option, and how lineage differs from it."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from .errors import BrokenHop, Hop
from .lineage import Dataset, Lineage

_DATASET_ADVICE = (
    "Correct expect, or the task: an operator without OpenLineage support needs inlets and outlets, or an extractor."
)
_COLUMN_ADVICE = "Correct expect, or the SQL. The run's facet lineageStack_unresolved names what could not be traced."
_GRAPH_ADVICE = (
    "An unexpected edge is left from another run of the task or of a child job. A Marquez that this collection did "
    "not install loses and keeps edges unless it gets the rules of lineage-agent graph-rules."
)


class Wanted(NamedTuple):
    namespace: str | None
    name: str

    def matches(self, dataset: Dataset) -> bool:
        return self.name == dataset.name and self.namespace in (None, dataset.namespace)


@dataclass(frozen=True)
class Expected:
    """A list that is None, and a column that is not named, are not checked."""

    inputs: list[Wanted] | None
    outputs: list[Wanted] | None
    columns: dict[str, set[str]]

    @classmethod
    def parse(cls, where: str, value: Any) -> Expected:
        if not isinstance(value, Mapping) or set(value) - {"inputs", "outputs", "columns"}:
            raise _refusal(where, value, "a mapping with inputs, outputs or columns")
        return cls(
            _datasets(f"{where}.inputs", value.get("inputs")),
            _datasets(f"{where}.outputs", value.get("outputs")),
            _columns(f"{where}.columns", value.get("columns") or {}),
        )

    def differences(self, found: Lineage) -> Iterator[dict[str, Any]]:
        for kind, wanted, datasets in (("inputs", self.inputs, found.inputs), ("outputs", self.outputs, found.outputs)):
            if wanted is None:
                continue
            missing = [_label(w) for w in wanted if not any(w.matches(d) for d in datasets)]
            unexpected = [_label(d) for d in sorted(datasets) if not any(w.matches(d) for w in wanted)]
            if missing or unexpected:
                yield {"kind": kind, "column": None, "missing": missing, "unexpected": unexpected}
        for column, sources in self.columns.items():
            actual = found.columns.get(column, set())
            if actual != sources:
                missing, unexpected = sorted(sources - actual), sorted(actual - sources)
                yield {"kind": "columns", "column": column, "missing": missing, "unexpected": unexpected}


class Expectation:
    """What the DAG run as a whole, and single tasks of it, must report."""

    def __init__(self, option: Mapping[str, Any] | None, where: str = "expect") -> None:
        whole = dict(option or {})
        tasks = whole.pop("tasks", None) or {}
        self.whole = Expected.parse(where, whole)
        self.tasks = {task: Expected.parse(f"{where}.tasks.{task}", value or {}) for task, value in tasks.items()}

    @property
    def columns(self) -> set[str]:
        return {column for expected in (self.whole, *self.tasks.values()) for column in expected.columns}

    @property
    def is_empty(self) -> bool:
        return all(expected == Expected(None, None, {}) for expected in (self.whole, *self.tasks.values()))

    def mismatch(self, by_task: Mapping[str, Lineage], graph: bool = False) -> BrokenHop | None:
        """`by_task` is what the run named, or with `graph` what Marquez draws for a run that was right."""
        differences = [{"task": None, **d} for d in self.whole.differences(Lineage.union(by_task.values()))]
        for task, expected in self.tasks.items():
            differences += [{"task": task, **d} for d in expected.differences(by_task.get(task, Lineage()))]
        if not differences:
            return None
        datasets = [d for d in differences if d["kind"] != "columns"]
        if graph:
            found, advice = "The run is as expected, but Marquez's graph is not.", _GRAPH_ADVICE
        elif datasets:
            found, advice = "The run arrived with other datasets than expected.", _DATASET_ADVICE
        else:
            found, advice = "The run arrived with other column lineage than expected.", _COLUMN_ADVICE
        return BrokenHop(
            Hop.GRAPH if graph else Hop.DATASETS if datasets else Hop.COLUMN_LINEAGE,
            f"{found} {_describe(datasets or differences)} {advice}",
            differences=differences,
        )


def _describe(differences: list[dict[str, Any]]) -> str:
    return " ".join(
        (f"Task {d['task']}, " if d["task"] else "The whole run, ")
        + f"{d['column'] or d['kind']}: "
        + "; ".join(f"{side} {', '.join(d[side])}" for side in ("missing", "unexpected") if d[side])
        + "."
        for d in differences[:6]
    )


def _label(dataset: Dataset | Wanted) -> str:
    return f"{dataset.name} in {dataset.namespace}" if dataset.namespace else dataset.name


def _datasets(where: str, value: Any) -> list[Wanted] | None:
    if value is None:
        return None
    if not isinstance(value, list):
        raise _refusal(where, value, "a list of datasets")
    return [_dataset(where, item) for item in value]


def _dataset(where: str, value: Any) -> Wanted:
    if isinstance(value, str):
        return Wanted(None, value)
    if isinstance(value, Mapping) and set(value) == {"namespace", "name"} and _all_text(list(value.values())):
        return Wanted(value["namespace"], value["name"])
    raise _refusal(where, value, "a name, or a mapping with namespace and name")


def _columns(where: str, value: Any) -> dict[str, set[str]]:
    if isinstance(value, Mapping) and all(_all_text(v) and all("." in n for n in (k, *v)) for k, v in value.items()):
        return {column: set(sources) for column, sources in value.items()}
    raise _refusal(where, value, "a mapping such as {out_table.column: [in_table.column]}")


def _all_text(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(item, str) for item in value)


def _refusal(where: str, value: Any, instead: str) -> BrokenHop:
    return BrokenHop(Hop.OPTIONS, f"{where} holds {value!r}. Write {instead}.")
