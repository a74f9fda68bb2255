"""What can be told of a script before it is traced."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from sqlglot import exp

from lineage_agent.tracing.sql import steps
from lineage_agent.tracing.sql.dialects import Rules
from lineage_agent.tracing.sql.model import Name
from lineage_agent.tracing.sql.steps import Step

_DDL = (steps.Create, steps.Drop, steps.Rename, steps.Alter, steps.Truncate)


class Line(NamedTuple):
    """A statement, and the index of the text that it is from."""

    step: Step | None
    part: int


def committed(lines: Sequence[Line], rules: Rules) -> list[Line]:
    """What is rolled back loses its step. A driver begins a transaction unasked, so ROLLBACK needs no BEGIN."""
    found: list[Line] = []
    start, savepoints = 0, dict[str, int]()
    pending: list[int] = []
    for line in lines:
        step = line.step
        # Only PostgreSQL rolls settings back.
        if not isinstance(step, steps.Transaction) and (rules.like_postgres or not isinstance(step, steps.SetPath)):
            pending.append(len(found))
        found.append(line)
        if isinstance(step, steps.Transaction) and step.action == "SAVEPOINT":
            savepoints[step.savepoint] = len(found)
        elif isinstance(step, steps.Transaction) and step.action == "ROLLBACK":
            while pending and pending[-1] >= max(start, savepoints.get(step.savepoint, 0)):
                index = pending.pop()
                found[index] = found[index]._replace(step=None)
        elif isinstance(step, steps.Transaction) or (rules.ddl_commits and isinstance(step, _DDL)):
            start = len(found)
    return found


def trees(step: Step | None) -> list[exp.Expr]:
    tree = step.tree if isinstance(step, steps.Run) else step.query if isinstance(step, steps.Create) else None
    return [tree] if tree else []


def names_in(tree: exp.Expr, rules: Rules) -> Iterator[Name]:
    return filter(None, map(rules.table_name, tree.find_all(exp.Table)))


def names_of(step: Step | None, rules: Rules) -> Iterator[Name]:
    for tree in trees(step):
        yield from names_in(tree, rules)
    yield from replaced(step)
    if isinstance(step, steps.Create):
        yield from (step.name, *step.parents, *(column for column in step.columns if isinstance(column, Name)))
    elif isinstance(step, steps.Alter | steps.Load | steps.Refresh):
        yield step.name
    elif isinstance(step, steps.Truncate):
        yield from step.names
    elif isinstance(step, steps.Opaque):
        yield from (*step.written, *step.reshaped)


def replaced(step: Step | None) -> Iterator[Name]:
    """The names that mean another table after the step, or none."""
    if isinstance(step, steps.Create) and not (step.temporary or step.if_absent):
        yield step.name
    elif isinstance(step, steps.Drop):
        yield from step.names
    elif isinstance(step, steps.Rename):
        for old, new in step.pairs:
            yield from (old, new._replace(schema=new.schema or old.schema))


def reshaped(step: Step | None) -> Iterable[Name]:
    if isinstance(step, steps.Alter) and any(
        not (change.new and change.old == change.new.name and change.after is None) for change in step.changes
    ):
        return [step.name]
    return step.reshaped if isinstance(step, steps.Opaque) else ()


class Changes:
    """The last statement that changes each table. Up to it, a catalog that is read after the script is not true."""

    def __init__(self, lines: Sequence[Line], schemas: Sequence[str], rules: Rules) -> None:
        self._rules = rules
        self._replaced: dict[tuple[str, ...], int] = {}
        self._reshaped: dict[tuple[str, ...], int] = {}
        temporary: set[Name] = set()
        for index, (step, _) in enumerate(lines):
            if isinstance(step, steps.Create) and step.temporary:
                temporary.add(rules.table_key(step.name))
            for last, names in ((self._replaced, replaced(step)), (self._reshaped, reshaped(step))):
                for name in names:
                    if rules.table_key(name) not in temporary or isinstance(step, steps.Create):
                        for schema in [name.schema] if name.schema else schemas:
                            last[self._key(name._replace(schema=schema))] = index
                    elif last is self._replaced:
                        temporary.remove(rules.table_key(name))

    def _key(self, name: Name) -> tuple[str, ...]:
        return self._rules.table_key(name)[1:]

    def is_replaced(self, name: Name, since: int) -> bool:
        return self._replaced.get(self._key(name), -1) >= since

    def is_changed(self, name: Name, since: int) -> bool:
        return self.is_replaced(name, since) or self._reshaped.get(self._key(name), -1) >= since
