"""The page's columns, and the flows between them that its trace.js follows as `questions.walk` does."""

from collections.abc import Iterable

from lineage_agent.base.events import Json
from lineage_agent.graph.columns import has_unknown_sources, written_columns
from lineage_agent.graph.model import Job, Key, Source, Use, Version
from lineage_agent.graph.questions.names import Node
from lineage_agent.graph.report.reading import Reading


class Columns:
    """A column's number is its place among all datasets' columns. That of an indirect source is inverted."""

    def __init__(self, reading: Reading, places: dict[Key, int]) -> None:
        self._versions, self._labels, self._places = reading.versions, reading.labels, places
        # A source that nobody has described has the columns that its readers name.
        self._types = {key: {one.name: one.type for one in reading.datasets[key].columns} for key in places}
        for version in reading.versions.values():
            for use in version.outputs:
                named = [source[:2] for listed in (*use.sources.values(), use.indirect) for source in listed]
                for key, column in (*((use.dataset, column) for column in use.sources), *named):
                    if key in places:
                        self._types[key].setdefault(column, "")
        self._numbers: dict[Key, dict[str, int]] = {}
        count = 0
        for key, columns in self._types.items():
            self._numbers[key] = {column: number for number, column in enumerate(columns, count)}
            count += len(columns)

    def of(self, dataset: Key) -> list[Json]:
        return [
            {"name": name, "type": kind or None, **self._labels.get(Node(dataset, name), {})}
            for name, kind in self._types[dataset].items()
        ]

    def flows(self, job: Job) -> list[Json]:
        """One for each version of the job's lineage that counts."""
        reads: dict[int, list[Key]] = {}
        writes: dict[int, list[Key]] = {}
        for edge in job.inputs:
            # A run that failed or was skipped says little of its columns.
            for version in [one for one in edge.versions if self._versions[one].succeeded] or edge.versions:
                reads.setdefault(version, []).append(edge.dataset)
        for edge in job.outputs:
            for version in edge.versions:
                writes.setdefault(version, []).append(edge.dataset)
        return [self._flow(self._versions[one], reads.get(one, []), writes.get(one, [])) for one in reads | writes]

    def _flow(self, version: Version, reads: list[Key], writes: list[Key]) -> Json:
        lists = (listed for use in version.outputs for listed in (*use.sources.values(), use.indirect))
        traced = set() if version.unresolved else {source.dataset for listed in lists for source in listed}
        return {
            "reads": self._known(reads),
            "untraced": self._known(key for key in reads if key not in traced),
            "inputs": self._known(use.dataset for use in version.read),
            "outputs": [
                self._output(use, version) | {"latest": use.dataset in writes}
                for use in version.outputs
                if use.dataset in self._places
            ],
        }

    def _output(self, use: Use, version: Version) -> Json:
        numbers, unknown = self._numbers[use.dataset], has_unknown_sources(use, version)
        reasons = written_columns(use, version.unresolved, version.is_sql) if unknown else {}
        throughout = unknown and not (reasons or use.indirect)
        return {
            "dataset": self._places[use.dataset],
            "sources": [[numbers[column], *self._sources(listed)] for column, listed in use.sources.items()],
            "indirect": self._sources(use.indirect),
            "unknown": unknown,
            "unexplained": [number for column, number in numbers.items() if throughout or reasons.get(column)],
        }

    def _sources(self, sources: Iterable[Source]) -> list[int]:
        found = ((self._numbers[key][column], direct) for key, column, direct in sources if key in self._numbers)
        return [number if direct else ~number for number, direct in found]

    def _known(self, keys: Iterable[Key]) -> list[int]:
        """Without those that were deleted in Marquez."""
        return [self._places[key] for key in keys if key in self._places]
