"""The tables as the planned tasks would leave them, laid over the warehouses' catalogs."""

import time
from collections.abc import Sequence
from types import SimpleNamespace
from typing import Any, NamedTuple

from lineage_agent.airflow_lineage import tracer_process
from lineage_agent.airflow_lineage.scope import Traced
from lineage_agent.delivery.relay.aliases import Aliases
from lineage_agent.planning.model import Shape
from lineage_agent.tracing.sql.model import Catalog, Column, Name, Table

_SECONDS_A_SCRIPT = 60

Place = tuple[str, str]  # the same for each connection to a table


class Source(NamedTuple):
    """One connection. `naming` is an empty script on it."""

    naming: Traced
    dialect: str
    catalog: Catalog


class _Reshaped(NamedTuple):
    shape: Shape
    columns: Sequence[Column] | None


class Warehouses:
    """For each table, what each DAG makes of it."""

    def __init__(self, aliases: Aliases) -> None:
        self._aliases = aliases
        self.by_dag: dict[Place, dict[str, _Reshaped]] = {}

    def place(self, source: Source, table: Name) -> Place:
        namespace, name = self._aliases.resolve(source.naming.namespace, source.naming.name(table))
        return namespace, name.lower()

    def left(self, place: Place, without: str | None = None) -> _Reshaped | None:
        """Of several DAGs that reshape one table, the last by name counts."""
        dags = self.by_dag.get(place, {}).keys() - {without}
        return self.by_dag[place][max(dags)] if dags else None

    def shapes(self) -> list[Shape]:
        return [found.shape for place in sorted(self.by_dag) if (found := self.left(place))]


class Tables:
    """As one run of a DAG finds them: after its own earlier tasks, and after all other DAGs."""

    def __init__(self, warehouses: Warehouses, dag: str) -> None:
        self._warehouses, self._dag = warehouses, dag
        self._own: dict[Place, _Reshaped] = {}
        self._of_others: dict[Place, _Reshaped | None] = {}

    def trace(self, source: Source, texts: list[str]) -> Traced:
        real = source.catalog
        catalog: Any = SimpleNamespace(
            session=real.session, functions=real.functions, tables=lambda names: self.find(source, names)
        )
        deadline = time.monotonic() + _SECONDS_A_SCRIPT
        lineage = tracer_process.trace(texts, source.dialect, catalog, deadline, has_run=False)
        return source.naming._replace(texts=texts, lineage=lineage)

    def find(self, source: Source, names: Sequence[Name]) -> list[Table]:
        stored, found = self._stored(source, names), list[Table]()
        for place, name in {self._warehouses.place(source, name): name for name in names}.items():
            if place not in self._own:
                self._of_others[place] = self._warehouses.left(place, without=self._dag)
            if not (planned := self._own.get(place) or self._of_others[place]):
                found += stored.get(place, ())
            elif planned.columns is not None:
                found.append(Table(next((table.name for table in stored.get(place, ())), name), planned.columns))
        return found

    def reshape(self, source: Source, name: Name, columns: Sequence[Column] | None) -> None:
        """None drops it."""
        place = self._warehouses.place(source, name)
        stored = next((table.columns for table in self._stored(source, [name]).get(place, ())), None)
        after, now = (None if listed is None else [column.name for column in listed] for listed in (columns, stored))
        self._own[place] = _Reshaped(Shape(source.naming.namespace, source.naming.name(name), after, now), columns)

    def publish(self) -> None:
        for dags in self._warehouses.by_dag.values():
            dags.pop(self._dag, None)
        for place, reshaped in self._own.items():
            self._warehouses.by_dag.setdefault(place, {})[self._dag] = reshaped

    def is_outdated(self) -> bool:
        return any(self._warehouses.left(place, self._dag) != seen for place, seen in self._of_others.items())

    def _stored(self, source: Source, names: Sequence[Name]) -> dict[Place, list[Table]]:
        found: dict[Place, list[Table]] = {}
        for table in source.catalog.tables(names):
            found.setdefault(self._warehouses.place(source, table.name), []).append(table)
        return found
