"""Turns stale tables into their root causes, so that one failure raises one alert."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

from lineage_agent.graph.model import Job, Key
from lineage_agent.graph.questions.answers import ask
from lineage_agent.graph.questions.names import Node, matching
from lineage_agent.graph.questions.view import View
from lineage_agent.graph.questions.why import why
from lineage_agent.graph.tags.declarations import load
from lineage_agent.monitoring.checks.result import Result
from lineage_agent.monitoring.monitor.finding import WAITS_FOR
from lineage_agent.monitoring.monitor.record import Record

_NAMES_SHOWN = 5
_HEADS_EXPLAINED = 50
_CAUSE = "root_cause"


@dataclass
class Root:
    """A job that failed or is late, or else the stale dataset that is furthest upstream."""

    name: str
    message: str
    since: int = 0  # the last write of its oldest stale dataset
    heads: list[Key] = field(default_factory=list)


def of_stale(view: View, jobs: list[Job], stale: dict[Key, int]) -> list[Root]:
    """The newest first."""
    roots: dict[str, Root] = {}
    for place, head in enumerate(sorted(_heads(jobs, stale), key=lambda key: (-stale[key], key))):
        name = "/".join(head)
        found = _root(view, head) if place < _HEADS_EXPLAINED else None
        found = found or Root(name, f"{name} is not written, and no job upstream of it has failed or is late.")
        root = roots.setdefault(found.name, found)
        root.since = stale[head]
        root.heads = list(dict.fromkeys([*root.heads, *found.heads, head]))
    return sorted(roots.values(), key=lambda root: (-root.since, root.name))


def describe(view: View, root: Root) -> str:
    answers = [ask(view, "impact", Node(head), load()).as_json() for head in root.heads]
    hit = [*(head.name for head in root.heads), *(item["name"] for answer in answers for item in answer["datasets"])]
    owned = (item for one in answers for item in (*one["writers"], one["subject"], *one["jobs"], *one["datasets"]))
    owners = [name for item in owned for name in item["owners"]]
    return f"{root.message.rstrip('.')}. It hits {some(hit)}." + (f" Owners: {some(owners, 10)}." if owners else "")


def of_freshness(view: View, found: Result, subject: str, problems: Iterable[Record]) -> Result:
    """A stale table names its root cause. It raises no alert if another check, as severe, has told of that one."""
    nodes = matching(view, subject) or matching(view, subject.rpartition(".")[0])
    if len(nodes) != 1 or not (root := _root(view, nodes[0].dataset)):
        return found
    values = found.values | {_CAUSE: root.name}
    for other in problems:
        told = other.values.get(_CAUSE) == root.name and WAITS_FOR not in other.values and other.name != found.name
        if told and other.severity in ("critical", found.severity):
            values[WAITS_FOR] = other.name
    return replace(found, message=f"{found.message} Root cause: {describe(view, root)}", values=values)


def some(names: Sequence[str], most: int = _NAMES_SHOWN) -> str:
    names = list(dict.fromkeys(names))
    return ", ".join(names[:most]) + (f" and {len(names) - most:,} more" if names[most:] else "")


def _root(view: View, dataset: Key) -> Root | None:
    """Of the jobs upstream that failed or are late, the furthest."""
    for found in why(view, Node(dataset)).found:
        if found.cause.job and found.cause.kind in ("failed", "late"):
            return Root("/".join(found.cause.job.key), found.cause.message, heads=[found.cause.dataset])
    return None


def _heads(jobs: list[Job], stale: dict[Key, int]) -> list[Key]:
    """The stale datasets that come from no other. Of a cycle, that is the oldest."""
    fed: dict[Key, list[Key]] = {}
    for job in jobs:
        written = [edge.dataset for edge in job.outputs if edge.dataset in stale or job.is_view]
        for edge in job.inputs:
            fed.setdefault(edge.dataset, []).extend(key for key in written if key != edge.dataset)
    later = {key for source in stale for key in fed.get(source, ())}
    heads, covered = [], set[Key]()
    for key in sorted(stale, key=lambda key: (key in later, stale[key], key)):
        if key not in covered:
            heads.append(key)
            waiting = [key]
            while waiting:
                covered.add(source := waiting.pop())
                waiting += [one for one in fed.get(source, ()) if one not in covered]
    return heads
