"""Gives the tables of Trino's PostgreSQL catalogs the names that they have in PostgreSQL."""

import json
import logging
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from lineage_agent.base.events import Event, mapping, objects, text
from lineage_agent.delivery.relay.aliases import Aliases
from lineage_agent.delivery.relay.renaming import Renamer

log = logging.getLogger(__name__)

# Trino answers for these itself, in every catalog.
_OWN_SCHEMAS = ("information_schema", "system")
_DATA_SOURCE = "https://openlineage.io/spec/facets/1-0-1/DatasourceDatasetFacet.json#/$defs/DatasourceDatasetFacet"


class Catalog(NamedTuple):
    """`modified` is the time, in nanoseconds, that its properties `file` had when the rest was read from it."""

    namespace: str
    database: str
    file: str
    modified: int


class Catalogs:
    """The play writes the file after the relay has started, so it is read for each event that names Trino."""

    def __init__(self, path: Path, aliases: Aliases) -> None:
        self._path, self._aliases = path, aliases
        self._logged: set[str] = set()

    def __call__(self, event: Event) -> list[str]:
        if b"trino://" not in event.body or not (names := self._read()):
            return []
        datasets = [*objects(event.data, "inputs"), *objects(event.data, "outputs")]
        before = [text(dataset, "namespace") for dataset in datasets]
        changes = Renamer(names)(event)
        for dataset, namespace in zip(datasets, before, strict=True):
            if (now := text(dataset, "namespace")) != namespace:
                # As Airflow gives it. Without one, Marquez would move the table to its default source.
                source = {"_producer": event.data.get("producer"), "_schemaURL": _DATA_SOURCE, "name": now, "uri": now}
                dataset["facets"] = mapping(dataset, "facets") | {"dataSource": source}
        return changes

    def _read(self) -> "_Names | None":
        try:
            stored = json.loads(self._path.read_bytes())
            catalogs = {name: Catalog(**entry) for name, entry in stored["catalogs"].items()}
            current = {name: catalog for name, catalog in catalogs.items() if self._is_current(catalog)}
            return _Names(stored["namespace"], current, self._aliases)
        except FileNotFoundError:
            return None
        except (OSError, ValueError, LookupError, TypeError, AttributeError) as error:
            self._warn(f"Cannot read {self._path} ({error}), so tables keep Trino's names. Run lineage.stack.site.")
            return None

    def _is_current(self, catalog: Catalog) -> bool:
        """A catalog that was edited may lead to another database. Trino's folder may be closed to the relay."""
        with suppress(PermissionError, FileNotFoundError):
            if Path(catalog.file).stat().st_mtime_ns != catalog.modified:
                self._warn(f"{catalog.file} has changed, so its tables keep Trino's names. Run lineage.stack.site.")
                return False
        return True

    def _warn(self, message: str) -> None:
        if message not in self._logged:
            self._logged.add(message)
            log.warning("%s", message)


class _Names:
    def __init__(self, namespace: str, catalogs: dict[str, Catalog], aliases: Aliases) -> None:
        self.namespaces = {namespace}
        self._catalogs, self._aliases = catalogs, aliases

    def resolve(self, namespace: str, name: str) -> tuple[str, str]:
        first, _, table = name.partition(".")
        catalog = self._catalogs.get(first)
        if namespace not in self.namespaces or not catalog or table.partition(".")[0] in ("", *_OWN_SCHEMAS):
            return namespace, name
        # An alias for the table wins. One that only gives Trino another address says nothing about it.
        aliased = self._aliases.resolve(namespace, name)
        if aliased[1] != name or not aliased[0].startswith("trino://"):
            return namespace, name
        return catalog.namespace, f"{catalog.database}.{table}"
