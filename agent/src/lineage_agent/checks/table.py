"""A table that the catalog knows, on an open read-only session of either database."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from lineage_agent.checks.definitions import Check
from lineage_agent.errors import AgentError


@dataclass(frozen=True)
class Column:
    name: str
    type: str
    # In lower case, without a length, and for a domain the type beneath it.
    base_type: str

    @property
    def sql(self) -> str:
        return quote(self.name)


@dataclass(frozen=True)
class Table:
    database: str
    schema: str
    name: str
    sql: str
    columns: list[Column]
    rows: Callable[[str], list[tuple[Any, ...]]]
    ignores_case: bool = False

    def row(self, query: str) -> tuple[Any, ...]:
        return self.rows(query)[0]

    def is_empty(self) -> bool:
        return not self.rows(f"SELECT 1 FROM {self.sql} LIMIT 1")

    def column(self, name: str) -> Column:
        for column in self.columns:
            # Bytes, because DuckDB folds only ASCII letters.
            if column.name == name or (self.ignores_case and column.name.encode().lower() == name.encode().lower()):
                return column
        known = ", ".join(column.sql for column in self.columns[:30]) + (", ..." if len(self.columns) > 30 else "")
        raise AgentError(f"The table has no column {quote(name)}. It has {known or 'none'}.")


def quote(*names: str) -> str:
    return ".".join('"' + name.replace('"', '""') + '"' for name in names)


def no_such_table(check: Check) -> AgentError:
    if check.schema:
        return AgentError(f"There is no table {quote(check.schema, check.table)}. Check its spelling and case.")
    hint = "A dot is part of the name: give the schema apart" if "." in check.table else "Check its case and schema"
    return AgentError(f"There is no table {quote(check.table)}. {hint}.")


def too_slow(check: Check) -> AgentError:
    return AgentError(f"The query was cancelled: it may take {check.timeout_seconds:g} s. Raise the timeout.")
