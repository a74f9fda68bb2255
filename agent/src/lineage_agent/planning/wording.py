"""A plan for people: as lines, or as Markdown for a pull request."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from lineage_agent.base.terminal import printable
from lineage_agent.graph.questions.drawing import counted
from lineage_agent.planning.findings import Break, Plan, Unanalysed

# A pull request's comment holds 65,536 characters, and a play's output is read by a person.
_MOST_EDGES, _MOST_BREAKS, _MOST_UNANALYSED, _MOST_VICTIMS = 200, 50, 50, 10
_UNANALYSED = "Not analysed, so not known to be safe"


def summary(plan: Plan) -> str:
    come = sum(edge.sign == "+" for edge in plan.edges)
    accepted = len(plan.breaks) - len(plan.refused)
    breaks = counted(len(plan.refused), "break") + (f", {accepted:,} accepted" if accepted else "")
    edges = f"{counted(come, 'edge')} added, {len(plan.edges) - come:,} removed"
    return f"{breaks}; {edges}; {counted(plan.analysed, 'job')} analysed, {len(plan.unanalysed):,} not."


def lines(plan: Plan) -> list[str]:
    found = list(_edges(plan))
    if plan.unanalysed:
        found += [f"{_UNANALYSED}:", *(f"  {line}" for line in _unanalysed(plan.unanalysed))]
    found += _first([f"{'Accepted' if one.accepted else 'BREAKS'}: {_told(one)}" for one in plan.breaks], _MOST_BREAKS)
    return list(map(printable, [*found, *plan.notes, f"Lineage plan: {summary(plan)}"]))


def markdown(plan: Plan) -> str:
    """Names come from DAGs and from any producer, so they stand only in code blocks."""
    parts = ["## Lineage plan", summary(plan)]
    sections = {
        "Breaks": _first([_told(one) for one in plan.breaks if not one.accepted], _MOST_BREAKS),
        "Accepted breaks": _first([_told(one) for one in plan.breaks if one.accepted], _MOST_BREAKS),
        "Edges": list(_edges(plan)),
        _UNANALYSED: _unanalysed(plan.unanalysed),
        "Notes": plan.notes,
    }
    for title, listed in sections.items():
        if text := "\n".join(map(printable, listed)):
            fence = "`" * max([2, *map(len, re.findall("`+", text))]) + "`"
            parts += [f"### {title}", f"{fence}{'diff' if title == 'Edges' else 'text'}\n{text}\n{fence}"]
    return "\n\n".join(parts) + "\n"


def _told(one: Break) -> str:
    return "; ".join([one.cause, *_first(one.victims, _MOST_VICTIMS)])


def _edges(plan: Plan) -> Iterator[str]:
    for job, edges in groupby(plan.edges[:_MOST_EDGES], lambda edge: edge.job):
        yield f"job {job}"
        yield from (f"{edge.sign} {edge.text}" for edge in edges)
    if more := plan.edges[_MOST_EDGES:]:
        yield f"and {len(more):,} more"


def _unanalysed(listed: Sequence[Unanalysed]) -> list[str]:
    ordered = sorted(listed, key=lambda one: not one.changed)
    return _first([f"{one.job}{' (changed)' * one.changed}: {one.reason}" for one in ordered], _MOST_UNANALYSED)


def _first(items: list[str], most: int) -> list[str]:
    return items[:most] + ([f"and {len(items) - most:,} more"] if items[most:] else [])
