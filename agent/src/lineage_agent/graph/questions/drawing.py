"""An answer for people: as a tree, or as a Mermaid diagram."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import pairwise

from lineage_agent.base.terminal import printable
from lineage_agent.graph.model import END_OF_TIME, Job, Key, now
from lineage_agent.graph.questions.answers import Answer
from lineage_agent.graph.questions.names import Node
from lineage_agent.graph.questions.view import View
from lineage_agent.graph.questions.walk import Hop

_NOTES = {"filter": "filters, joins or sorts", "unknown": "columns unknown"}
_STATES = {"completed": "ran", "open": "running, seen"}
_UNITS = (("day", 86400), ("hour", 3600), ("minute", 60))
_MOST_INDENT = 120
_COLUMNS_SHOWN = 8


def ago(at: int, until: int = END_OF_TIME) -> str:
    seconds = (min(now(), until) - at) // 10**6
    for unit, length in _UNITS:
        if (amount := seconds // length) > (unit == "day"):
            return f"{amount:,} {unit}{'s' * (amount > 1)} {'ago' if until == END_OF_TIME else 'before'}"
    return "just now"


def counted(amount: int, noun: str) -> str:
    return f"{amount:,} {noun}{'s' * (amount != 1)}"


def about(view: View, job: Job) -> str:
    last = f"{_STATES.get(run.state, run.state)} {ago(run.at, view.until)}" if (run := job.latest) else ""
    notes = "; ".join(filter(None, [", ".join(view.owners(job)), last]))
    return f"job {job.key.name}" + (f" ({notes})" if notes else "")


def tree(answer: Answer) -> list[str]:
    found, subject = answer.as_json(), answer.subject
    lines = [f"{subject.name} ({subject.dataset.namespace}){_labels(answer, subject)}", *_Tree(answer).lines()]
    lines += [f"Written by {about(answer.view, job)}" for job in answer.writers]
    side = "downstream" if answer.question == "impact" else "upstream"
    sizes = ", ".join(counted(len(found[f"{noun}s"]), noun) for noun in ("dataset", "column", "job"))
    uncertain = sum(job["uncertain"] for job in found["jobs"])
    doubt = f", of which {uncertain:,} uncertain" if uncertain else ""
    total = f"{side.capitalize()}: {sizes}{doubt}." if answer.hops else f"Nothing is known {side}."
    return [*map(printable, lines), total]


def mermaid(answer: Answer, notes: Iterable[tuple[Node, str]] = ()) -> list[str]:
    """A dotted line is uncertain."""
    ids: dict[Node | Key, str] = {}
    lines = ["flowchart LR"]

    def box(item: Node | Key) -> str:
        if item not in ids:
            ids[item] = f"n{len(ids)}"
            label = _label(item.name)
            lines.append(f'  {ids[item]}["{label}"]' if isinstance(item, Node) else f'  {ids[item]}(["{label}"])')
        return ids[item]

    box(answer.subject)
    links: dict[tuple[str, str], str] = {}
    for hop in answer.hops:
        chain = [box(item) for item in (hop.start, hop.job.key, hop.end) if item]
        for pair in pairwise(chain):
            links.setdefault(
                pair if answer.question == "impact" else (pair[1], pair[0]), "-.->" if hop.uncertain else "-->"
            )
    for place, (node, text) in enumerate(notes):
        links[f'note{place}>"{_label(text)}"]', box(node)] = "---"
    return lines + [f"  {start} {arrow} {end}" for (start, end), arrow in links.items()]


def _label(text: str) -> str:
    return "".join(c if c.isalnum() or c in " ._-/" else f"#{ord(c)};" for c in text)


class _Tree:
    def __init__(self, answer: Answer) -> None:
        self._answer, self._view = answer, answer.view
        self._after = defaultdict[Hop | None, dict[Key, list[Hop]]](dict)
        for hop in answer.hops:
            self._after[hop.previous].setdefault(hop.job.key, []).append(hop)
        self._followed = {hop.start for hop in answer.hops}
        self._columns = defaultdict[Key, set[str]](set)
        for end in (hop.end for hop in answer.column_hops):
            if end and end.column:
                self._columns[end.dataset].add(end.column)

    def lines(self) -> Iterator[str]:
        """With no recursion, as a chain may be long."""
        waiting: list[tuple[str, str, Hop | list[Hop]]] = self._branches("", [*self._after[None].values()])
        while waiting:
            lead, indent, item = waiting.pop()
            if isinstance(item, list):
                doubt = "" if any(hop.end for hop in item) else _note(item[0])
                yield lead + about(self._view, item[0].job) + doubt
                waiting += self._branches(indent, [hop for hop in item if hop.end])
            else:
                yield lead + self._end(item)
                waiting += self._branches(indent, [*self._after[item].values()])

    def _end(self, hop: Hop) -> str:
        assert hop.end
        columns = sorted(self._columns[hop.end.dataset])
        shown = ", ".join(columns[:_COLUMNS_SHOWN]) + (", ..." if columns[_COLUMNS_SHOWN:] else "")
        again = " (followed elsewhere)" if hop.end in self._followed and not self._after[hop] else ""
        return hop.end.name + (f": {shown}" if shown else "") + _labels(self._answer, hop.end) + _note(hop) + again

    @staticmethod
    def _branches(indent: str, items: list[Hop] | list[list[Hop]]) -> list[tuple[str, str, Hop | list[Hop]]]:
        indent, last = indent[:_MOST_INDENT], len(items) - 1
        marks = [("└─ ", "   ") if place == last else ("├─ ", "│  ") for place in range(len(items))]
        return [(indent + marks[place][0], indent + marks[place][1], items[place]) for place in range(last, -1, -1)]


def _labels(answer: Answer, node: Node) -> str:
    owners = answer.tagging.owners(node) or answer.tagging.owners(Node(node.dataset))
    parts = [", ".join(one.label for one in answer.tagging.of(node)), "owned by " * bool(owners) + ", ".join(owners)]
    return f" {{{'; '.join(filter(None, parts))}}}" if any(parts) else ""


def _note(hop: Hop) -> str:
    notes = ["uncertain" * hop.uncertain, _NOTES.get(hop.how)]
    return f" [{': '.join(filter(None, notes))}]" if any(notes) else ""
