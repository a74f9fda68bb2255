"""What a name means at one place in a statement."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple, Protocol

from sqlglot import exp

from lineage_agent.tracing.sql import flows
from lineage_agent.tracing.sql.dialects import Rules
from lineage_agent.tracing.sql.flows import TRANSFORMATION, Edge, Field, Rows
from lineage_agent.tracing.sql.model import DIRECT, Name
from lineage_agent.tracing.sql.parsing import Deadline

_KEYWORDS = {"user", "current_role", "current_user", "current_schema", "current_catalog", "system_user", "sysdate"}
_KEYWORDS |= {"localtime", "localtimestamp", "systimestamp", "rownum", "level"}
_MISSING = "no table is known to have a column "
_SYSTEM_COLUMNS = {"ctid", "xmin", "xmax", "cmin", "cmax", "tableoid", "rowid", "_partitiontime", "_partitiondate"}


class Context(Protocol):
    rules: Rules
    deadline: Deadline
    missing: set[str]

    def query(self, node: exp.Expr, scope: "Scope") -> Rows: ...

    def table(self, node: exp.Expr) -> tuple[Name | None, Rows]: ...


class Columns:
    """Fields in their order, and by name."""

    def __init__(self, rules: Rules, fields: Iterable[Field] = ()) -> None:
        self._rules = rules
        self.fields: list[Field] = []
        self.gaps: list[Field] = []
        self._named: dict[str, list[Field]] = {}
        self.extend(fields)

    def extend(self, fields: Iterable[Field]) -> None:
        for field in fields:
            self.fields.append(field)
            if field.gap:
                self.gaps.append(field)
            elif field.name is not None:
                self._named.setdefault(self._rules.key(field.name), []).append(field)

    def all_called(self, name: str) -> Sequence[Field]:
        return self._named.get(self._rules.key(name), ())

    def known(self, name: str) -> Field | None:
        if not (found := self.all_called(name)):
            return None
        return found[0] if len(found) == 1 else Field(name, flows.unknown(f"the name {name} is ambiguous"))

    def get(self, name: str) -> Field:
        return self.known(name) or _from_gaps(name, self.gaps)


class Range(NamedTuple):
    """An item of FROM. `table` is there if it has no alias, so that its schema may qualify it."""

    columns: Columns
    table: Name | None = None


class Scope:
    def __init__(self, context: Context, parent: "Scope | None" = None) -> None:
        self.context, self.rules, self.parent = context, context.rules, parent
        self.columns = Columns(self.rules)
        self.ranges: dict[str, list[Range]] = {}
        self.ctes: dict[str, Rows] = {}
        self.aliases: dict[str, Field] = {}
        self.windows: dict[str, exp.Expr] = {}
        self.flow: set[Edge] = set()

    def child(self) -> "Scope":
        return Scope(self.context, self)

    def outwards(self) -> Iterator["Scope"]:
        scope: Scope | None = self
        while scope:
            yield scope
            scope = scope.parent

    def add(self, alias: str | None, rows: Rows, table: Name | None = None) -> None:
        self.columns.extend(rows.fields)
        self.flow |= rows.flow
        if alias:
            self.qualify(alias, rows.fields, table)

    def qualify(self, alias: str, fields: Iterable[Field], table: Name | None = None) -> None:
        self.ranges.setdefault(self.rules.key(alias), []).append(Range(Columns(self.rules, fields), table))

    def absorb(self, other: "Scope", columns: bool = True) -> None:
        self.columns.extend(other.columns.fields if columns else ())
        self.flow |= other.flow
        for key, ranges in other.ranges.items():
            self.ranges.setdefault(key, []).extend(ranges)

    def cte(self, name: str) -> Rows | None:
        key = self.rules.key(name)
        return next((scope.ctes[key] for scope in self.outwards() if key in scope.ctes), None)

    def range(self, parts: Sequence[str]) -> Columns | None:
        key = self.rules.key
        for scope in self.outwards():
            found = scope.ranges.get(key(parts[-1]), [])
            if len(parts) > 1:
                found = [item for item in found if item.table and key(parts[-2]) in map(key, item.table[:2])]
            if len(found) > 1:
                return Columns(self.rules, flows.unknown_rows(f"the name {parts[-1]} is ambiguous").fields)
            if found:
                return found[0].columns
        return None

    def resolve(self, parts: Sequence[str]) -> Field:
        """A dotted name: a column, which its table may come before, and members of it may come after."""
        for length in range(min(len(parts) - 1, 3), 0, -1):
            if columns := self.range(parts[:length]):
                found, rest = columns.get(parts[length]), parts[length + 1 :]
                break
        else:
            if self.rules.is_postgres and len(parts) > 1:
                return Field(parts[-1], flows.unknown(f"FROM has nothing called {parts[-2]}"))
            found, rest = self._bare(parts[0]), parts[1:]
        self.context.missing.update(missing_in(reason for table, reason, _ in found.flow if table is None))
        for part in rest:
            found = member(found, part, self.rules)
        return found

    def _bare(self, name: str) -> Field:
        gaps: list[Field] = []
        found = None
        for scope in self.outwards():
            if found := scope.columns.known(name):
                break
            gaps += scope.columns.gaps
            if found := scope.aliases.get(self.rules.key(name)):
                break
        if not found and (row := self.range([name])):
            flow = flows.used_as(TRANSFORMATION, flows.whole(row.fields))
            return Field(name, flow, members=row.fields)
        if found and not any(gap.flow for gap in gaps):
            return found
        if not found and name.lower() in _KEYWORDS:
            return Field(name, flows.NOTHING)
        return _from_gaps(name, [*gaps, found] if found else gaps)


def member(value: Field, name: str, rules: Rules) -> Field:
    if value.members is None:
        return Field(name, flows.used_as(TRANSFORMATION, value.flow))
    found = Columns(rules, value.members).get(name)
    return found._replace(flow=found.flow | {edge for edge in value.flow if edge[2] not in DIRECT})


def _from_gaps(name: str, gaps: Sequence[Field]) -> Field:
    if name.lower() in _SYSTEM_COLUMNS:
        return Field(name, flows.NOTHING)
    if len(gaps) == 1:
        return flows.asked(gaps[0], name)
    reasons = frozenset(edge for edge in flows.whole(gaps) if edge[0] is None)
    return Field(name, reasons or flows.unknown(_MISSING + name))


def missing_in(reasons: Iterable[str]) -> Iterator[str]:
    """The columns whose absence is among the reasons."""
    return (reason.removeprefix(_MISSING) for reason in reasons if reason.startswith(_MISSING))
