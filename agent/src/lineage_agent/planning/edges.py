"""The edges that come and go."""

from collections.abc import Iterator

from lineage_agent.graph.questions.view import Step
from lineage_agent.planning.findings import Edge
from lineage_agent.planning.sides import Change


def changed(change: Change) -> Iterator[Edge]:
    for job in change.jobs:
        before, after = (set(_edges(view.step(job))) for view in (change.before, change.after))
        yield from (Edge(job.name, "-", text) for *_, text in sorted(before - after))
        yield from (Edge(job.name, "+", text) for *_, text in sorted(after - before))


def _edges(step: Step | None) -> Iterator[tuple[int, str, str]]:
    """Each with its rank and its namespaces, as a table may move to another server."""
    if not step:
        return
    yield from ((0, dataset.namespace, f"reads {dataset.name}") for dataset in step.reads)
    for dataset, versions in step.writes.items():
        yield 1, dataset.namespace, f"writes {dataset.name}"
        for use in (use for version in versions for use in version.outputs if use.dataset == dataset):
            for column, sources in use.sources.items():
                for source in sources or [None]:
                    start = f"{source.dataset.name}.{source.column}" if source else "(no column)"
                    yield 2, dataset.namespace, f"{start} -> {dataset.name}.{column}"
            for one in use.indirect:
                yield 3, dataset.namespace, f"{one.dataset.name}.{one.column} filters, joins or sorts {dataset.name}"
