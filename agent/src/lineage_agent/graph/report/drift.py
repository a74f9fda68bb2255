"""Changes of datasets' columns."""

from collections.abc import Iterator
from dataclasses import dataclass

from lineage_agent.graph.columns import difference
from lineage_agent.graph.model import Column, Key
from lineage_agent.graph.report.reading import Reading

Columns = tuple[Column, ...]


@dataclass(frozen=True)
class Change:
    dataset: Key
    job: Key
    at: int
    added: list[tuple[str, str]]
    removed: list[tuple[str, str]]
    retyped: list[tuple[str, str, str]]

    @property
    def names(self) -> tuple[frozenset[str], ...]:
        return tuple(frozenset(column[0] for column in part) for part in (self.added, self.removed, self.retyped))


def find(reading: Reading) -> tuple[list[Change], set[Key]]:
    """The changes, and the datasets that had two schemas to compare.

    Each job is compared with itself: engines have their own names for types, and a reader may name only some columns.
    """
    last: dict[tuple[Key, Key | None, str], Columns] = {
        (key, write.job, "outputs"): write.columns for key, write in reading.earlier.items()
    }
    changes: list[Change] = []
    compared: set[Key] = set()
    witnesses: dict[tuple[Key, tuple[frozenset[str], ...]], set[tuple[Key, str]]] = {}
    for key, job, side, at, columns in _sightings(reading):
        before, last[key, job, side] = last.get((key, job, side)), columns
        if not before:
            continue
        compared.add(key)
        if before == columns or not any((change := Change(key, job, at, *difference(before, columns))).names):
            continue
        # Every reader sees the writer's change again. It is a new one only when the same job sees it twice.
        seen_by = witnesses.setdefault((key, change.names), set())
        if not seen_by or (job, side) in seen_by:
            seen_by.clear()
            changes.append(change)
        seen_by.add((job, side))
    return changes, compared


def _sightings(reading: Reading) -> Iterator[tuple[Key, Key, str, int, Columns]]:
    for run in reading.runs:
        for side, uses in (("outputs", run.outputs if run.wrote else {}), ("inputs", run.inputs)):
            for key, use in uses.items():
                if use.columns and not use.partial and key in reading.datasets:
                    yield key, run.job, side, run.at, use.columns
