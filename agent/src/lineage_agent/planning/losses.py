"""The datasets and columns that a change takes away, and the jobs that still need them."""

import re
from collections.abc import Iterator

from lineage_agent.graph.columns import written_columns
from lineage_agent.graph.model import Key
from lineage_agent.graph.questions.drawing import ago
from lineage_agent.graph.questions.names import Node
from lineage_agent.graph.questions.view import Step, View
from lineage_agent.graph.questions.walk import downstream
from lineage_agent.planning.findings import Break
from lineage_agent.planning.model import STAR
from lineage_agent.planning.sides import Change, Predicted


def breaks(change: Change) -> Iterator[Break]:
    gone, unwritten = set(_gone(change)), set(_unwritten(change))
    for node in sorted(gone | unwritten, key=lambda node: node.full_name):
        if node.column and Node(node.dataset) in gone | unwritten:
            continue
        victims = {**(dict(_writers(change, node)) if node in gone else {}), **dict(_readers(change, node))}
        if victims:
            cause = f"{node.name} is {'no longer written' if node in unwritten else 'dropped'}"
            yield Break(node.name, cause, [victims[job] for job in sorted(victims)])


def named(view: View, step: Step) -> str:
    owners = ", ".join(view.owners(step.job))
    return step.job.key.name + (f" ({owners})" if owners else "")


def _gone(change: Change) -> Iterator[Node]:
    """What the warehouse would no longer have."""
    for dataset, table in change.staged.tables.items():
        before = change.live.tables[dataset].columns if dataset in change.live.tables else table.stored
        if before is not None and table.columns is None:
            yield Node(dataset)
        elif before and table.columns:
            yield from (Node(dataset, column) for column in set(before) - set(table.columns))


def _unwritten(change: Change) -> Iterator[Node]:
    steps = filter(None, map(change.before.step, change.jobs))
    for dataset in {dataset for step in steps for dataset in step.writes}:
        if not change.after.writers(dataset):
            yield Node(dataset)
            continue
        before, after = (
            {column for step, name in view.writers(dataset) for column in _written(step, name)}
            for view in (change.before, change.after)
        )
        yield from (Node(dataset, column) for column in before - after)


def _written(step: Step, dataset: Key) -> Iterator[str]:
    for version in step.writes[dataset]:
        for use in (use for use in version.outputs if use.dataset == dataset):
            yield from written_columns(use, version.unresolved, version.is_sql)


def _readers(change: Change, node: Node) -> Iterator[tuple[Key, str]]:
    hops: dict[Key, bool] = {}
    for hop in downstream(change.after, node):
        hops[hop.job.key] = hops.get(hop.job.key, False) or not hop.uncertain
    for step, name in change.after.readers(node.dataset):
        key = step.job.key
        certain = hops.get(key)
        if node.column and (predicted := change.staged.jobs.get(key)):
            certain = _needs(predicted, name, node.column, certain)
        if certain is not None:
            yield key, _sentence(change.after, step, "read" if certain else "may have read", certain)


def _needs(predicted: Predicted, dataset: Key, column: str, by_edges: bool | None) -> bool | None:
    """Whether it is certain that the job needs the column, or None if it does not.

    Edges alone would miss a column that feeds nothing, and a job that is not fully analysed still has its old ones.
    """
    job, shape = predicted.job, predicted.shape
    if _lacks(predicted, column):
        return True
    is_named = set(re.findall(r"\w+", column.lower())) <= set(job.words)
    if not job.words or (by_edges and (is_named or STAR in job.words)):
        return by_edges
    schemas = [[one.name for one in use.columns] for use in shape.inputs if use.dataset == dataset]
    if is_named and any(column in schema or not schema for schema in schemas):
        return False
    return False if STAR in job.words and (predicted.doubt or not shape.outputs) else None


def _writers(change: Change, node: Node) -> Iterator[tuple[Key, str]]:
    """Those that would write to what is gone. An analysed job that drops or makes the table is not among them."""
    for step, name in change.after.writers(node.dataset):
        if predicted := change.staged.jobs.get(step.job.key):
            fails = _lacks(predicted, node.column) if node.column else bool(predicted.doubt)
        else:
            fails = node.column is None or node.column in _written(step, name)
        if fails:
            yield step.job.key, _sentence(change.after, step, "wrote", True)


def _lacks(predicted: Predicted, column: str) -> bool:
    return column.lower() in map(str.lower, predicted.job.missing)


def _sentence(view: View, step: Step, verb: str, certain: bool) -> str:
    if last := step.job.latest:
        return f"{named(view, step)} {verb} it {ago(last.at)}"
    return f"{named(view, step)} {'needs' if certain else 'may need'} it, and has not run yet"
