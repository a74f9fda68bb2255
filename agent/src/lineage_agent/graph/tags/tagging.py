"""The declarations, applied to the graph: who carries which tag, and which rules that breaks."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property

from lineage_agent.base.events import Json
from lineage_agent.graph.model import Key, name_id
from lineage_agent.graph.questions.names import Node
from lineage_agent.graph.questions.view import View
from lineage_agent.graph.questions.walk import Hop, downstream, upstream, walk
from lineage_agent.graph.tags.declarations import MAYBE, Declarations, Entry, Tag
from lineage_agent.graph.tags.selecting import Selector, unquoted

# Stands for the columns of a dataset that nobody has named.
_UNNAMED = "\0"
_PATH_HOPS = 50
_CANDIDATES = 5


@dataclass(frozen=True)
class Carried:
    tag: str
    node: Node
    hop: Hop | None = None  # the last of its path, or None where it is declared

    @property
    def certain(self) -> bool:
        """Otherwise the node may carry it: a job on the path does not tell where its columns come from."""
        return not (self.hop and self.hop.uncertain)

    @property
    def label(self) -> str:
        return self.tag if self.certain else MAYBE + self.tag

    @property
    def path(self) -> list[str]:
        """From where it is declared: a column, a job, a column, and so on. Of a very long one, the end."""
        names, hop = [self.node.name], self.hop
        while hop and len(names) < 2 * _PATH_HOPS:
            names[:0], hop = [hop.start.name, hop.job.key.name], hop.previous
        return names

    @property
    def jobs(self) -> list[Key]:
        """Those of the path, the last first."""
        found, hop = [], self.hop
        while hop:
            found.append(hop.job.key)
            hop = hop.previous
        return found

    def as_json(self) -> Json:
        return {"tag": self.tag, "declared": not self.hop, "uncertain": not self.certain, "path": self.path}


@dataclass(frozen=True)
class Violation:
    carried: Carried
    rule: str  # the name or pattern in `forbidden_in`

    @property
    def key(self) -> tuple[str, Node, bool]:
        """For comparing two graphs. Another path to the same place is the same violation."""
        return self.carried.tag, self.carried.node, self.carried.certain

    @property
    def name(self) -> str:
        return f"{self.carried.tag}:{self.carried.node.name}"

    @property
    def message(self) -> str:
        one = self.carried
        fact = f"{one.node.name} {'carries' if one.certain else 'may carry'} {one.tag}"
        return f"{fact}, which is forbidden in {self.rule}: {' -> '.join(one.path) if one.hop else 'declared there'}"


class Tagging:
    """For use within `db.reading()`, like its view. It reads nothing if nothing is declared.

    With `only`, it knows the tags of those datasets, and reads no more of the graph than what is upstream of them.
    """

    def __init__(self, view: View, declared: Declarations, only: Collection[Key] | None = None) -> None:
        self.view, self.declared, self._only = view, declared, only
        self._selector = Selector(view)
        self._unexplained = cache(self._read_unexplained)

    def carried(self) -> list[Carried]:
        """Every tag of every dataset and column, once, by its shortest path and by a certain one if there is one."""
        return [one for listed in self._by_dataset.values() for one in listed]

    def of(self, node: Node) -> list[Carried]:
        """One for each tag. A dataset has its own and its columns', and each names the `node` that has it."""
        found: dict[str, Carried] = {}
        for one in sorted(self.within(node), key=lambda one: (one.tag, not one.certain, bool(one.hop))):
            found.setdefault(one.tag, one)
        return list(found.values())

    def within(self, node: Node) -> list[Carried]:
        """Those of a column, or of a dataset and each of its columns."""
        listed = self._by_dataset.get(self._selector.own(node).dataset, ()) if self._by_dataset else ()
        return [one for one in listed if node.column in (None, one.node.column)]

    def owners(self, node: Node) -> list[str]:
        return list(dict.fromkeys(owner for entry in self._about(node) for owner in entry.owners))

    def description(self, node: Node) -> str:
        """A name's comes before a pattern's, and then the first."""
        return next((entry.description for entry in self._about(node) if entry.description), "")

    def described(self) -> list[Node]:
        """Those that may have owners or a description."""
        names = (entry.name for entries in self._describing.values() for entry in entries)
        return list(dict.fromkeys(node for name in names for node in self._selector.nodes(name)))

    def violations(self) -> list[Violation]:
        """The certain ones first."""
        found, tags = [], {tag.name: tag for tag in self.declared.tags}
        for one in self.carried():
            if tag := tags.get(one.tag):
                rule = next((name for name in tag.forbidden_in if self._selector.covers(name, one.node)), None)
                if rule and not self._is_excepted(tag.allowed_in, one.node):
                    found.append(Violation(one, rule))
        return sorted(found, key=lambda one: (not one.carried.certain, one.carried.node.full_name, one.carried.tag))

    def unclear(self) -> list[str]:
        """A sentence for each declared name that fits nothing, or fits several and is no pattern."""
        places = [("lineage_datasets", entry.name) for entry in self.declared.datasets]
        for tag in self.declared.tags:
            options = {"stops": tag.stops, "forbidden_in": tag.forbidden_in, "allowed_in": tag.allowed_in}
            places += [(f"{option} of {tag.name}", name) for option, names in options.items() for name in names]
        found = []
        for place, name in dict.fromkeys(places):
            nodes = self._selector.nodes(name)
            if not nodes:
                found.append(f"{name!r} in {place} fits no dataset or column that a run has named.")
            elif self._selector.is_ambiguous(name):
                shown = ", ".join(node.full_name for node in nodes[:_CANDIDATES])
                found.append(f"{name!r} in {place} fits {len(nodes):,} names. Give more of one, or use a *: {shown}.")
        return found

    @cached_property
    def _describing(self) -> dict[int | None, list[Entry]]:
        """By their names' last parts, so that an answer looks up only its own. The patterns are under None."""
        found: dict[int | None, list[Entry]] = {}
        for entry in self.declared.datasets:
            if entry.owners or entry.description:
                found.setdefault(None if "*" in entry.name else name_id(unquoted(entry.name)), []).append(entry)
        return found

    def _about(self, node: Node) -> list[Entry]:
        keys = self.view.names_of(node.dataset) if self._describing else ()
        endings = dict.fromkeys(name_id(Node(key, node.column).name) for key in keys)
        entries = (entry for ending in (*endings, None) for entry in self._describing.get(ending, ()))
        fitting = (entry for entry in entries if self._selector.selects(entry.name, node))
        return [entry for entry in fitting if not self._selector.is_ambiguous(entry.name)]

    def _is_excepted(self, names: Sequence[str], node: Node) -> bool:
        """An ambiguous name tags all that it fits and excepts none, so a new table of the same name hides nothing."""
        return any(self._selector.covers(name, node) and not self._selector.is_ambiguous(name) for name in names)

    @cached_property
    def _by_dataset(self) -> dict[Key, list[Carried]]:
        found: dict[Key, list[Carried]] = {}
        for tag in self.declared.in_use():
            best: dict[Node, Carried] = {}
            for one in self._spread(tag):
                best.setdefault(self._selector.own(one.node), one)
            for own, one in best.items():
                found.setdefault(own.dataset, []).append(one)
        return found

    @cached_property
    def _scope(self) -> set[Key] | None:
        return None if self._only is None else self.view.feeding(self._only)

    def _named(self, name: str) -> list[Node]:
        return self._selector.nodes(name) if self._scope is None else self._selector.among(name, self._scope)

    def _spread(self, tag: Tag) -> Iterator[Carried]:
        entries = (entry for entry in self.declared.datasets if tag.name in entry.tags)
        declared = [node for entry in entries for node in self._named(entry.name)]
        yield from (Carried(tag.name, node) for node in declared)
        starts = [node for node in declared if tag.follows_from(node.column is not None)]
        whole = [node.dataset for node in starts if node.column is None]
        starts += [Node(key, column) for key in whole for column in sorted(self.view.columns(key))]
        for hop in sorted(walk(self.view, starts, lambda _, node: self._onward(tag, node)), key=lambda h: h.uncertain):
            assert hop.end
            yield Carried(tag.name, hop.end, hop)

    def _onward(self, tag: Tag, node: Node) -> Iterator[Hop]:
        for hop in downstream(self.view, Node(node.dataset, node.column or _UNNAMED)):
            if not hop.end or (self._scope is not None and hop.end.dataset not in self._scope):
                continue
            if hop.how != "filter" and not (tag.stops_at_masking and self._masks(hop.job.key, hop.end)):
                ends = [hop.end] if hop.how == "values" else self._unexplained(hop.end.dataset, hop.job.key)
                yield from (
                    Hop(node, hop.job, end, hop.how, hop.uncertain)
                    for end in ends
                    if not self._is_excepted(tag.stops, end)
                )

    def _masks(self, job: Key, end: Node) -> bool:
        step = self.view.step(job)
        versions = step.writes.get(end.dataset, ()) if step else ()
        uses = [use for version in versions for use in version.outputs if use.dataset == end.dataset]
        return bool(uses) and all(end.column in use.masked for use in uses)

    def _read_unexplained(self, dataset: Key, job: Key) -> list[Node]:
        """The columns that the job writes from unknown sources or, if none has a name, the dataset."""
        columns = (Node(dataset, column) for column in sorted(self.view.columns(dataset)))
        return [
            node
            for node in columns
            if any(hop.how == "unknown" and hop.job.key == job for hop in upstream(self.view, node))
        ] or [Node(dataset)]
