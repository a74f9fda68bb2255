"""Follows a dataset or a column through the graph, downstream or upstream."""

import heapq
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import count
from typing import Literal, NamedTuple

from lineage_agent.graph.columns import has_unknown_sources
from lineage_agent.graph.model import Job, Key, Version
from lineage_agent.graph.questions.names import Node
from lineage_agent.graph.questions.view import Step, View

# A column's values flow, or it filters, joins, groups or sorts, or the job takes the whole dataset, or nobody knows.
How = Literal["values", "filter", "dataset", "unknown"]


@dataclass(frozen=True, eq=False)
class Hop:
    """Through one job. A job that leads no further has no `end`."""

    start: Node
    job: Job
    end: Node | None
    how: How
    uncertain: bool = False  # this hop, or one before it
    previous: "Hop | None" = None


Neighbours = Callable[[View, Node], Iterable[Hop]]


def walk(view: View, starts: Iterable[Node], neighbours: Neighbours) -> list[Hop]:
    """Every hop once, by its shortest path, and by a certain one if there is one. So a cycle ends."""
    order, found, passed = count(), [], set()
    waiting: list[tuple[bool, int, Node, Hop | None]] = [(False, next(order), node, None) for node in starts]
    while waiting:
        uncertain, _, node, previous = heapq.heappop(waiting)
        if (same := (view.names_of(node.dataset)[0], node.column)) in passed:
            continue
        passed.add(same)
        best: dict[tuple[Key, Node | None], Hop] = {}
        for hop in sorted(neighbours(view, node), key=lambda hop: (hop.uncertain, hop.how != "values")):
            best.setdefault((hop.job.key, hop.end), hop)
        leading_on = {job for (job, end), hop in best.items() if end and not hop.uncertain}
        for (job, end), hop in best.items():
            if end or job not in leading_on:
                found.append(Hop(hop.start, hop.job, end, hop.how, uncertain or hop.uncertain, previous))
            if end:
                heapq.heappush(waiting, (found[-1].uncertain, next(order), end, found[-1]))
    return found


def downstream(view: View, node: Node) -> Iterator[Hop]:
    for step, name in view.readers(node.dataset):
        versions = step.reads[name]
        # A run that failed or was skipped says little of its columns.
        for version in [one for one in versions if one.succeeded] or versions:
            if not version.outputs:
                known = node.column is None
                yield Hop(node, step.job, None, "dataset" if known else "unknown", not known)
            elif node.column is None:
                yield from (Hop(node, step.job, Node(use.dataset), "dataset") for use in version.outputs)
            else:
                yield from _uses_of_column(node, name, step, version)


def upstream(view: View, node: Node) -> Iterator[Hop]:
    for step, name in view.writers(node.dataset):
        for version in step.writes[name]:
            use = next(use for use in version.outputs if use.dataset == name)
            if node.column is None:
                yield from _from_inputs(node, step, version, "dataset")
            elif node.column in use.sources:
                for source in (*use.sources[node.column], *use.indirect):
                    yield Hop(node, step.job, Node(*source[:2]), "values" if source.direct else "filter")
                yield Hop(node, step.job, None, "values")
            elif has_unknown_sources(use, version, node.column):
                yield from _from_inputs(node, step, version, "unknown")


def values(neighbours: Neighbours) -> Neighbours:
    """Only where a column's values flow."""
    return lambda view, node: (hop for hop in neighbours(view, node) if hop.how == "values" and hop.end)


class _Uses(NamedTuple):
    """Where one version of a job takes the columns of one dataset. Each is a hop's end, its how and its doubt."""

    by_column: dict[str, list[tuple[Node, How, bool]]]
    of_any: list[tuple[Node | None, How, bool]]


def _uses_of_column(node: Node, name: Key, step: Step, version: Version) -> Iterator[Hop]:
    # Found once for all columns, or a wide table would cost its width squared.
    if (key := (name, id(version))) not in step.notes:
        step.notes[key] = _uses(name, step, version)
    uses: _Uses = step.notes[key]
    return (Hop(node, step.job, *use) for use in (*uses.by_column.get(node.column or "", ()), *uses.of_any))


def _uses(name: Key, step: Step, version: Version) -> _Uses:
    found = _Uses({}, [])
    for use in version.outputs:
        # A later write of the job has replaced this one, which may or may not come again.
        former = not any(version is one for one in step.writes.get(use.dataset, ()))
        for target, sources in (*use.sources.items(), (None, use.indirect)):
            for source in (source for source in sources if source.dataset == name):
                how: How = "values" if source.direct and target is not None else "filter"
                found.by_column.setdefault(source.column, []).append((Node(use.dataset, target), how, former))
        if has_unknown_sources(use, version):
            found.of_any.append((Node(use.dataset), "unknown", True))
    if not found.by_column or version.unresolved:
        found.of_any.append((None, "unknown", True))
    return found


def _from_inputs(node: Node, step: Step, version: Version, how: How) -> Iterator[Hop]:
    ends: list[Node | None] = [Node(use.dataset) for use in version.read]
    for end in ends or [None]:
        yield Hop(node, step.job, end, how, how == "unknown")
