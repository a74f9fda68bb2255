"""Asks the catalog, in as few questions as it can."""

from collections.abc import Iterable

from lineage_agent.tracing.sql.dialects import Rules
from lineage_agent.tracing.sql.model import Catalog, Name, Session, Table


class Lookup:
    """Once the catalog has failed, it is not asked again, and `failure` says so."""

    def __init__(self, catalog: Catalog, rules: Rules) -> None:
        self._catalog, self._rules = catalog, rules
        self._asked: set[Name] = set()
        self._tables: dict[tuple[str, ...], dict[str, Table]] = {}
        self.failure = ""
        try:
            self.session = catalog.session()
        except Exception as error:
            self.session = Session()
            self._fail(error)

    def _fail(self, error: Exception) -> None:
        # A driver's message may hold a login.
        self.failure = f"the catalog could not be read ({type(error).__name__})"

    def ask(self, names: Iterable[Name]) -> None:
        if not (new := sorted(set(names) - self._asked)) or self.failure:
            return
        self._asked.update(new)
        try:
            for table in self._catalog.tables(new):
                key = self._rules.table_key(table.name)
                self._tables.setdefault(key[1:], {})[key.database] = table
        except Exception as error:
            self._fail(error)

    def table(self, name: Name) -> Table | None:
        """An empty database, on either side, matches any."""
        self.ask([name])
        key = self._rules.table_key(name)
        found = self._tables.get(key[1:], {})
        if not key.database and len(found) == 1:
            return next(iter(found.values()))
        return found.get(key.database) or found.get("")

    def functions(self, names: Iterable[str]) -> set[str]:
        try:
            return set(self._catalog.functions(wanted)) if (wanted := sorted(names)) and not self.failure else set()
        except Exception as error:
            self._fail(error)
            return set()
