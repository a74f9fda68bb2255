"""Which datasets and columns a declared name or pattern stands for."""

import fnmatch
import re
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import cache, cached_property

from lineage_agent.graph.database import decode
from lineage_agent.graph.model import Dataset, Key
from lineage_agent.graph.questions.names import Node, matching
from lineage_agent.graph.questions.view import View


def unquoted(name: str) -> str:
    return re.sub(r'["`]', "", name.strip())


class Pattern:
    """The ending of a name, in any letter case, where `*` stands for any text."""

    def __init__(self, text: str) -> None:
        plain = unquoted(text)
        table, _, column = plain.rpartition(".")
        self._dataset, self._table, self._column = _ending(plain), _ending(table or "*"), _glob(column)
        # Otherwise `*mail*` would fit every table on a server named mail.
        self._with_namespace = "/" in plain
        self._fits_columns = plain != "*" and "/" not in column

    def fits(self, node: Node) -> bool:
        if node.column is None:
            return bool(self._dataset.match(self._name(node.dataset)))
        return bool(self._column.match(node.column)) and self.may_fit_columns_of(node.dataset)

    def may_fit_columns_of(self, dataset: Key) -> bool:
        return self._fits_columns and bool(self._table.match(self._name(dataset)))

    def _name(self, dataset: Key) -> str:
        return Node(dataset).full_name if self._with_namespace else dataset.name


class Selector:
    """A name costs a look-up. Only listing what a pattern fits reads every dataset."""

    def __init__(self, view: View) -> None:
        self._view, self._columns = view, cache(lambda key: view.columns(key))
        self._pattern, self.nodes, self._own_nodes = cache(Pattern), cache(self._find), cache(self._find_own)

    def among(self, name: str, datasets: Collection[Key]) -> list[Node]:
        """As `nodes`, but of these datasets alone, and it reads no others."""
        if "*" not in name:
            return [node for node in self.nodes(name) if node.dataset in datasets]
        return list(_fitting(self._pattern(name), sorted(datasets), self._columns))

    def own(self, node: Node) -> Node:
        """The same for each of a dataset's names."""
        return Node(self._view.names_of(node.dataset)[0], node.column)

    def is_ambiguous(self, name: str) -> bool:
        return "*" not in name and len(self.nodes(name)) > 1

    def selects(self, name: str, node: Node) -> bool:
        if "*" not in name:
            return self.own(node) in self._own_nodes(name)
        return any(self._pattern(name).fits(Node(key, node.column)) for key in self._view.names_of(node.dataset))

    def covers(self, name: str, node: Node) -> bool:
        """A dataset's name covers its columns too."""
        return self.selects(name, node) or self.selects(name, Node(node.dataset))

    def _find_own(self, name: str) -> set[Node]:
        return set(map(self.own, self.nodes(name)))

    def _find(self, name: str) -> list[Node]:
        pattern = self._pattern(name)
        proposed = _fitting(pattern, self._view.changed_datasets(), self._columns)
        if "*" in name:
            found = [*_fitting(pattern, self._stored, self._stored.__getitem__), *proposed]
        else:
            found = matching(self._view, name)
            # Where letter case tells two names apart, it still does.
            folded = {node.full_name.lower() for node in found}
            found += [node for node in proposed if node.full_name.lower() not in folded]
        return list({self.own(node): node for node in found}.values())

    @cached_property
    def _stored(self) -> dict[Key, set[str]]:
        """A table that is only read may have no schema, so the columns that others take from it count too."""
        docs = self._view.db.column("SELECT doc FROM datasets WHERE deleted = 0")
        found: dict[Key, set[str]] = {}
        taken: dict[Key, set[str]] = {}
        for dataset in (decode(doc, Dataset) for doc in docs):
            if dataset.first_seen <= self._view.until:
                for key in (dataset.key, *dataset.symlinks):
                    found.setdefault(key, set()).update(dataset.sources, (column.name for column in dataset.columns))
                for source in (source for listed in dataset.sources.values() for source in listed):
                    taken.setdefault(source.dataset, set()).add(source.column)
        return {key: found[key].union(taken.get(key, ())) for key in sorted(found)}


def _fitting(pattern: Pattern, datasets: Iterable[Key], columns: Callable[[Key], set[str]]) -> Iterator[Node]:
    for key in datasets:
        candidates = [None, *(sorted(columns(key)) if pattern.may_fit_columns_of(key) else ())]
        yield from filter(pattern.fits, (Node(key, column) for column in candidates))


def _glob(text: str, *starts: str) -> re.Pattern[str]:
    literal = re.sub(r"[\[?]", r"[\g<0>]", text)
    return re.compile("|".join(fnmatch.translate(start + literal) for start in ("", *starts)), re.IGNORECASE)


def _ending(text: str) -> re.Pattern[str]:
    return _glob(text, "*" if text.startswith("/") else "*[./]")
