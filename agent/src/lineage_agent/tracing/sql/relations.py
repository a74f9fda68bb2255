"""A table or view at one moment of a script."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from sqlglot import exp

from lineage_agent.tracing.sql import flows
from lineage_agent.tracing.sql.dialects import Rules
from lineage_agent.tracing.sql.flows import ASKED, IDENTITY, NOTHING, READ, Edge, Field, Flow, Rows
from lineage_agent.tracing.sql.model import Column, Kind, Name

Change = Literal["CREATE", "OVERWRITE", "TRUNCATE", "ALTER", "RENAME", "DROP"]
# A table's first name, or the number of the statement that made it.
Origin = Name | int


@dataclass(eq=False)
class Relation:
    """`content` and `flow` are what the script has put in. A `hidden` one does not outlast it, and is looked through.

    `doubt` says why its columns cannot be sources. `label` is its name as a source, if that is not its present one.
    """

    rules: Rules
    name: Name
    origin: Origin
    columns: list[Column] | None
    kind: Kind = "table"
    definition: str | None = None
    query: exp.Expr | None = None
    path: Sequence[str] = ()
    hidden: bool = False
    doubt: str = ""
    label: Name | None = None
    on_commit: str = ""
    content: dict[str, tuple[str, set[Edge]]] = field(default_factory=dict)
    flow: set[Edge] = field(default_factory=set)
    # For a column that the script has renamed, its name before; empty for one that it has added.
    first_names: dict[str, str] = field(default_factory=dict)
    is_output: bool = False
    was_renamed: bool = False
    was_reshaped: bool = False
    was_emptied: bool = False
    change: Change | None = None
    previous: Name | None = None

    def rows(self) -> Rows:
        if self.hidden:
            if self.columns is None:
                # The gap comes first, as no position is known.
                gap = Field(
                    None, flows.unknown(self.doubt or f"the columns of {self.name.table} are not known"), gap=True
                )
                return Rows(
                    [gap, *(Field(name, frozenset(flow)) for name, flow in self.content.values())], frozenset(self.flow)
                )
            fields = [Field(column.name, self.held(column.name), column.type) for column in self.columns]
            return Rows(fields, frozenset(self.flow))
        name = self.label or self.name
        read: Flow = frozenset({(name, "", READ)})
        if self.doubt:
            return flows.unknown_rows(self.doubt, read)
        if self.columns is None:
            return Rows([Field(None, frozenset({(name, ASKED, IDENTITY)}), gap=True)], read)
        fields = [
            Field(column.name, frozenset({(name, column.name, IDENTITY)}), column.type) for column in self.columns
        ]
        return Rows(fields, read)

    def held(self, column: str) -> Flow:
        found = self.content.get(self.rules.key(column))
        return frozenset(found[1]) if found else NOTHING

    def put(self, column: str, flow: Flow, instead: bool = False) -> None:
        held = self.content.setdefault(self.rules.key(column), (column, set()))[1]
        if instead:
            held.clear()
        held |= flow

    def empty(self) -> None:
        self.content, self.flow, self.was_emptied = {}, set(), True

    def spoil(self, reason: str, columns_too: bool = False) -> None:
        """It has been changed in a way that is not known."""
        for name in [column.name for column in self.columns or ()] or [name for name, _ in self.content.values()]:
            self.put(name, flows.unknown(reason))
        self.flow |= flows.unknown(reason, READ)
        if columns_too:
            self.columns = self.query = self.definition = None
            self.was_reshaped = True
