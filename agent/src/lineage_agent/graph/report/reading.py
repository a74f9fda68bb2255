"""Everything that a report takes from the graph."""

from dataclasses import dataclass, field

from lineage_agent.base.events import Json
from lineage_agent.graph.catalog import CatalogError
from lineage_agent.graph.model import Dataset, Job, Key, Version, micros
from lineage_agent.graph.questions.names import Node
from lineage_agent.graph.questions.view import View
from lineage_agent.graph.reader import Graph, Write
from lineage_agent.graph.report import labels
from lineage_agent.graph.report.period import Period
from lineage_agent.graph.runs import Run, fold
from lineage_agent.graph.tags.declarations import Declarations
from lineage_agent.graph.tags.tagging import Tagging, Violation

_SERVED_SECONDS = 60


@dataclass
class Reading:
    jobs: dict[Key, Job] = field(default_factory=dict)
    datasets: dict[Key, Dataset] = field(default_factory=dict)
    versions: dict[int, Version] = field(default_factory=dict)  # those whose columns count
    other_names: dict[Key, set[Key]] = field(default_factory=dict)  # by symlinks
    labels: dict[Node, Json] = field(default_factory=dict)
    violations: list[Violation] = field(default_factory=list)
    runs: list[Run] = field(default_factory=list)  # by their end
    earlier: dict[Key, Write] = field(default_factory=dict)  # each dataset's last write before the period
    gaps: list[str] = field(default_factory=list)


def read(graph: Graph, period: Period, declared: Declarations | None = None, served: bool = False) -> Reading:
    start, end = micros(period.start), micros(period.end)
    reading = Reading(gaps=_update_for_visit(graph, start) if served else list(graph.update(start).gaps))
    with graph.db.reading():
        reading.jobs = {job.key: job for job in graph.jobs()}
        reading.datasets = {dataset.key: dataset for dataset in graph.datasets()}
        edges = (edge for job in reading.jobs.values() for edge in (*job.inputs, *job.outputs))
        reading.versions = graph.db.docs("versions", Version, {one for edge in edges for one in edge.versions})
        view = View(graph.db)
        for key in {name for one in reading.datasets.values() if one.symlinks for name in (one.key, *one.symlinks)}:
            reading.other_names[key] = set(view.names_of(key)) - {key}
        if declared:
            tagging = Tagging(view, declared)
            reading.labels, reading.violations = labels.find(tagging), tagging.violations()
        runs = [run for run in map(fold, graph.events(start, end).values()) if run.at >= start]
        reading.earlier = graph.last_writes(start)
    reading.runs = sorted((run for run in runs if run.job in reading.jobs), key=lambda run: (run.at, run.id))
    if left_out := len(runs) - len(reading.runs):
        reading.gaps.append(f"Runs left out, because Marquez does not list their job (deleted ones): {left_out:,}.")
    return reading


def _update_for_visit(graph: Graph, start: int) -> list[str]:
    """The gaps. A visitor gets the graph as it is, rather than no page."""
    try:
        progress = graph.update(start, seconds=_SERVED_SECONDS)
    except CatalogError as error:
        return [f"The graph may lack the newest events, as Marquez cannot be read. {error}"]
    building = f"The graph is being built, and has {progress.share:.0%} of Marquez's events."
    return progress.gaps + ([] if progress.complete else [building])
