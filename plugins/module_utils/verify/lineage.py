"""What a backend or a relay knows about a run, whichever engine made it."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple


class Dataset(NamedTuple):
    namespace: str
    name: str

    @classmethod
    def of(cls, value: Mapping[str, Any]) -> Dataset:
        return cls(value["namespace"], value["name"])


class Job(NamedTuple):
    namespace: str
    name: str


@dataclass
class Lineage:
    """`columns` maps "table.column" of an output to the "table.column" names that it is made from."""

    inputs: set[Dataset] = field(default_factory=set)
    outputs: set[Dataset] = field(default_factory=set)
    columns: dict[str, set[str]] = field(default_factory=dict)

    def add_column(self, table: str, column: str, sources: Iterable[Mapping[str, Any]]) -> None:
        self.columns.setdefault(f"{table}.{column}", set()).update(f"{s['name']}.{s['field']}" for s in sources)

    @classmethod
    def union(cls, parts: Iterable[Lineage]) -> Lineage:
        total = cls()
        for part in parts:
            total.inputs |= part.inputs
            total.outputs |= part.outputs
            for column, sources in part.columns.items():
                total.columns.setdefault(column, set()).update(sources)
        return total


@dataclass
class Run:
    id: str
    namespace: str
    job: str
    state: str
    lineage: Lineage = field(default_factory=Lineage)
    facets: dict[str, Any] = field(default_factory=dict)
    started_at: str | None = None
    ended_at: str | None = None
    task_id: str | None = None

    @property
    def completed(self) -> bool:
        return self.state == "COMPLETED"

    def as_result(self) -> dict[str, Any]:
        return {
            "id": self.id,
            "namespace": self.namespace,
            "job": self.job,
            "state": self.state,
            "inputs": [dataset._asdict() for dataset in sorted(self.lineage.inputs)],
            "outputs": [dataset._asdict() for dataset in sorted(self.lineage.outputs)],
            "columns": {column: sorted(sources) for column, sources in sorted(self.lineage.columns.items())},
        }
