"""Finds the dataset or column that a person means."""

import difflib
from typing import NamedTuple

from lineage_agent.base.terminal import printable
from lineage_agent.errors import AgentError
from lineage_agent.graph.model import Dataset, Key, column_id, name_id
from lineage_agent.graph.questions.view import View

_MOST_CANDIDATES = 20


class Node(NamedTuple):
    dataset: Key
    column: str | None = None

    @property
    def name(self) -> str:
        return self.dataset.name if self.column is None else f"{self.dataset.name}.{self.column}"

    @property
    def full_name(self) -> str:
        return f"{self.dataset.namespace}/{self.name}"


class UnclearNameError(AgentError):
    def __init__(self, message: str, candidates: list[Node]) -> None:
        self.candidates = candidates[:_MOST_CANDIDATES]
        lines = [f"  {node.full_name}" for node in self.candidates]
        if more := len(candidates) - len(lines):
            lines.append(f"  and {more:,} more")
        super().__init__("\n".join([message, *map(printable, lines)]))


def resolve(view: View, name: str) -> Node:
    """Any unique ending of `namespace/dataset` or `namespace/dataset.column` will do."""
    found = matching(view, name)
    if len(found) > 1:
        raise UnclearNameError(f"{name!r} is the ending of {len(found):,} names. Give more of one:", found)
    if not found:
        similar = _similar(view, name)
        advice = " These are similar:" if similar else " A dataset is known once a run has named it."
        raise UnclearNameError(f"No dataset or column has a name that ends in {name!r}.{advice}", similar)
    return found[0]


def matching(view: View, name: str) -> list[Node]:
    """Quotes and letter case count only where they tell names apart."""
    plain = name.strip().translate({ord(quote): None for quote in '"`'})
    nodes = {Node(key) for key in _datasets(view, plain)}
    # A column's name may have dots too.
    for place in (place for place, character in enumerate(plain) if character == "."):
        for key in _datasets(view, plain[:place]):
            if _ends(Node(key), plain[:place], fold=True):
                nodes |= {Node(key, column) for column in view.columns(key)}
    for dataset in _indexed(view, column_id(plain)):
        nodes |= {Node(dataset.key, column.name) for column in dataset.columns}
    for ending, fold in ((name, False), (plain, False), (plain, True)):
        # Of a dataset's several names, one is enough.
        found = {(view.names_of(node.dataset)[0], node.column): node for node in nodes if _ends(node, ending, fold)}
        if found:
            whole = [node for node in found.values() if node.full_name == ending]
            return whole or sorted(found.values(), key=lambda node: node.full_name)
    return []


def _indexed(view: View, name: int) -> list[Dataset]:
    query = "SELECT id FROM names n JOIN datasets ON id = n.dataset WHERE n.name = %s AND deleted = 0"
    found = view.db.docs("datasets", Dataset, view.db.column(query, name)).values()
    return [dataset for dataset in found if dataset.first_seen <= view.until]


def _datasets(view: View, name: str) -> set[Key]:
    keys = (key for dataset in _indexed(view, name_id(name)) for key in (dataset.key, *dataset.symlinks))
    return {key for key in keys if name_id(key.name) == name_id(name)}


def _ends(node: Node, ending: str, fold: bool) -> bool:
    name, ending = (node.full_name.lower(), ending.lower()) if fold else (node.full_name, ending)
    return bool(ending) and name.endswith(ending) and (ending[0] == "/" or name[: -len(ending)][-1:] in ("", ".", "/"))


def _similar(view: View, name: str) -> list[Node]:
    """The columns of a table that is named rightly, or else the datasets with a similar ending."""
    table, _, column = name.rpartition(".")
    if tables := [node.dataset for node in matching(view, table) if node.column is None]:
        columns = [Node(key, one) for key in tables for one in sorted(view.columns(key))]
        return sorted(columns, key=lambda node: -difflib.SequenceMatcher(None, column, node.column or "").ratio())
    endings: dict[str, list[Node]] = {}
    for row in view.db.ask("SELECT namespace, name FROM datasets WHERE deleted = 0"):
        parts = row[1].lower().split(".")
        endings.setdefault(".".join(parts[-name.count(".") - 1 :]), []).append(Node(Key(*row)))
    close = difflib.get_close_matches(name.lower(), endings, 5) or difflib.get_close_matches(table.lower(), endings, 5)
    return [node for ending in close for node in sorted(endings[ending])]
