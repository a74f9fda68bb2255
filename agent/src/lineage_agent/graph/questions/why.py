"""Why a dataset or a column is stale or wrong: the causes upstream of it, and which of them are the roots."""

from collections.abc import Sequence
from dataclasses import dataclass

from lineage_agent.base.events import Json
from lineage_agent.base.terminal import printable
from lineage_agent.graph.model import Key, moment_of
from lineage_agent.graph.questions import causes, drawing
from lineage_agent.graph.questions.answers import Answer, named
from lineage_agent.graph.questions.causes import Cause, FailedCheck
from lineage_agent.graph.questions.names import Node
from lineage_agent.graph.questions.view import View
from lineage_agent.graph.questions.walk import Hop, upstream, walk


@dataclass(frozen=True)
class Found:
    cause: Cause
    is_root: bool
    hops: list[Hop]  # from the cause's dataset down to the subject

    @property
    def path(self) -> list[str]:
        return [self.cause.dataset.name, *(name for hop in self.hops for name in (hop.job.key.name, hop.start.name))]


@dataclass(frozen=True)
class Why:
    view: View
    subject: Node
    found: list[Found]  # the roots first

    def as_json(self) -> Json:
        return {"question": "why", "subject": named(self.subject), "causes": [*map(self._cause, self.found)]}

    def tree(self) -> list[str]:
        view, lines = self.view, [f"{self.subject.name} ({self.subject.dataset.namespace})"]
        for one in self.found:
            owners = ", ".join(view.owners(one.cause.job)) if one.cause.job else ""
            lines.append(f"{'Root cause' if one.is_root else 'Also'}: {one.cause.message}")
            lines += [f"  Owners: {owners}"] * bool(owners) + [f"  Path: {' -> '.join(one.path)}"] * bool(one.hops)
        if not self.found:
            lines.append("No job upstream has failed or is late, no check has failed, and no column has gone.")
        writers = [f"Written by {drawing.about(view, step.job)}" for step, _ in view.writers(self.subject.dataset)]
        return list(map(printable, lines + (writers or ["No known job writes it."])))

    def mermaid(self) -> list[str]:
        """The paths from the causes."""
        hops = dict.fromkeys(hop for one in self.found for hop in reversed(one.hops))
        notes = [(Node(one.cause.dataset), one.cause.message) for one in self.found]
        return drawing.mermaid(Answer(self.view, "origin", Node(self.subject.dataset), [*hops], [], []), notes)

    def _cause(self, one: Found) -> Json:
        cause = one.cause
        return {
            "kind": cause.kind,
            "root": one.is_root,
            "message": cause.message,
            "at": moment_of(cause.at).isoformat(timespec="seconds"),
            "dataset": cause.dataset._asdict(),
            "job": cause.job and cause.job.key._asdict() | {"owners": [*self.view.owners(cause.job)]},
            "path": one.path,
        }


def why(view: View, subject: Node, checks: Sequence[FailedCheck] = ()) -> Why:
    """A job fails over any of its inputs, so a column has the causes of its dataset."""
    reached = _upstream(view, subject.dataset)
    by_dataset = {key: listed for key in reached if (listed := causes.of_dataset(view, key, checks))}
    above = {key: _upstream(view, key).keys() & by_dataset.keys() for key in by_dataset}
    found: dict[str, Found] = {}
    for key, listed in by_dataset.items():
        # In a cycle, each is upstream of the others.
        is_root = all(key in above[other] for other in above[key])
        hops, hop = [], reached[key]
        while hop:
            hops.append(hop)
            hop = hop.previous
        # One failure or late DAG is behind several datasets. It counts at the one that is furthest upstream.
        found |= {c.message: Found(c, is_root, hops) for c in listed if is_root or c.message not in found}
    return Why(view, subject, sorted(found.values(), key=lambda one: (not one.is_root, -len(one.hops), one.cause.at)))


def _upstream(view: View, dataset: Key) -> dict[Key, Hop | None]:
    """The dataset and all that it comes from, each with the hop that reaches it."""
    reached: dict[Key, Hop | None] = {dataset: None}
    for hop in walk(view, [Node(dataset)], upstream):
        if hop.end:
            reached.setdefault(hop.end.dataset, hop)
    return reached
