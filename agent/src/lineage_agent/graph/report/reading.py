"""Everything that a report takes from the graph."""

from dataclasses import dataclass, field

from lineage_agent.graph.model import Dataset, Job, Key, micros
from lineage_agent.graph.reader import Graph, Write
from lineage_agent.graph.report.period import Period
from lineage_agent.graph.runs import Run, fold


@dataclass
class Reading:
    jobs: dict[Key, Job] = field(default_factory=dict)
    datasets: dict[Key, Dataset] = field(default_factory=dict)
    runs: list[Run] = field(default_factory=list)  # by their end
    earlier: dict[Key, Write] = field(default_factory=dict)  # each dataset's last write before the period
    gaps: list[str] = field(default_factory=list)


def read(graph: Graph, period: Period) -> Reading:
    start, end = micros(period.start), micros(period.end)
    reading = Reading(gaps=list(graph.update(start).gaps))
    with graph.db.reading():
        reading.jobs = {job.key: job for job in graph.jobs()}
        reading.datasets = {dataset.key: dataset for dataset in graph.datasets()}
        runs = [run for run in map(fold, graph.events(start, end).values()) if run.at >= start]
        reading.earlier = graph.last_writes(start)
    reading.runs = sorted((run for run in runs if run.job in reading.jobs), key=lambda run: (run.at, run.id))
    if left_out := len(runs) - len(reading.runs):
        reading.gaps.append(f"Runs left out, because Marquez does not list their job (deleted ones): {left_out:,}.")
    return reading
