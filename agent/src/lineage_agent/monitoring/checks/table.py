"""A table that the catalog knows, on an open read-only session of either database."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from lineage_agent.errors import AgentError
from lineage_agent.monitoring.checks.definitions import Check
from lineage_agent.tracing.pg_catalog import quote

_NAME = r'"(?:[^"]|"")+"|[^."]+'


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
    # The zone in which the database writes a time into a column without one.
    zone_name: Callable[[], str]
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


def readings(check: Check, database: str) -> list[tuple[str | None, str]]:
    """Each schema and table that the check may mean. The name as it stands comes first."""
    name = check.table
    found = [(check.schema, name)]
    if check.schema:
        return found
    found += [(name[:at], name[at + 1 :]) for at in range(1, len(name) - 1) if name[at] == "."]
    if re.fullmatch(rf"(?:{_NAME})(?:\.(?:{_NAME}))*", name):
        *above, table = (part[1:-1].replace('""', '"') if part[0] == '"' else part for part in re.findall(_NAME, name))
        if above[:-1] in ([], [database]):
            found.append((above[-1] if above else None, table))
    return list(dict.fromkeys(found))


def no_such_table(check: Check, database: str) -> AgentError:
    names = " or ".join(quote(*filter(None, reading)) for reading in readings(check, database))
    return AgentError(f"There is no table {names}. Check its spelling, case and schema.")


def too_slow(check: Check) -> AgentError:
    return AgentError(f"The query was cancelled: it may take {check.timeout_seconds:g} s. Raise the timeout.")
