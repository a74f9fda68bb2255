"""Applies dataset aliases to an event."""

import json
from collections.abc import Hashable
from pathlib import Path
from typing import Any, Protocol

from lineage_agent.base.events import Event, Json, mapping, objects, text
from lineage_agent.delivery.relay import marquez
from lineage_agent.delivery.relay.aliases import AliasError, Aliases
from lineage_agent.errors import AgentError


class Names(Protocol):
    namespaces: set[str]

    def resolve(self, namespace: str, name: str) -> tuple[str, str]: ...


def load_aliases(path: Path) -> Aliases:
    try:
        entries = json.loads(path.read_bytes())
        if not isinstance(entries, list):
            raise ValueError("it holds no list")
        return Aliases(entries)
    except AliasError as error:
        raise AgentError(f"{path}: aliases{error}") from None
    except (OSError, ValueError) as error:
        raise AgentError(f"Cannot read {path}: {error}. Give --aliases a JSON list of from and to.") from None


class Renamer:
    def __init__(self, aliases: Names) -> None:
        self._aliases = aliases

    def __call__(self, event: Event) -> list[str]:
        if not self._walk(event.data):
            return []
        for side in ("inputs", "outputs"):
            _merge_repeats(event.data, side)
        for dataset in (
            *objects(event.data, "inputs"),
            *objects(event.data, "outputs"),
            mapping(event.data, "dataset"),
        ):
            _tidy(dataset)
        return ["renamed a dataset"]

    def _walk(self, node: Json | list[Any]) -> bool:
        """Any facet, a custom one too, may name a dataset, and all do it with a namespace and a name."""
        changed = False
        if isinstance(node, dict) and "namespace" in node and node.get("type") != "JOB":
            changed = self._rename(node)
        for key, child in node.items() if isinstance(node, dict) else enumerate(node):
            if key == "job" and text(child, "namespace") is not None:
                child = child.get("facets")
            if isinstance(child, dict | list):
                changed |= self._walk(child)
        return changed

    def _rename(self, node: Json) -> bool:
        old, name = text(node, "namespace"), text(node, "name")
        if old is None or name is None:
            return False
        # Users copy a namespace from Marquez, which shows it repaired.
        known = old if old in self._aliases.namespaces else marquez.dataset_namespace(old)
        renamed = self._aliases.resolve(known, name)
        if renamed == (known, name):
            return False
        node["namespace"], node["name"] = renamed
        source = mapping(node, "facets", "dataSource")
        for key in ("name", "uri"):
            if (value := text(source, key)) and f"{value}/".startswith(f"{old}/"):
                source[key] = renamed[0] + value.removeprefix(old)
        return True


def _identity(node: Json) -> Hashable:
    return text(node, "namespace"), text(node, "name"), text(node, "field")


def _tidy(dataset: Json) -> None:
    """Duplicate datasets that one event named side by side are now repeats."""
    symlinks = mapping(dataset, "facets", "symlinks")
    if links := objects(symlinks, "identifiers"):
        symlinks["identifiers"] = [link for link in links if _identity(link) != _identity(dataset)]
        _merge_repeats(symlinks, "identifiers")
    lineage = mapping(dataset, "facets", "columnLineage")
    _merge_repeats(lineage, "dataset")
    for column in mapping(lineage, "fields"):
        _merge_repeats(mapping(lineage, "fields", column), "inputFields")


def _merge_repeats(parent: Json, key: str) -> None:
    items = objects(parent, key)
    first: dict[Hashable, Json] = {}
    for item in items:
        if (kept := first.setdefault(_identity(item), item)) is not item:
            _merge(kept, item)
    if len(first) < len(items):
        parent[key] = list(first.values())


def _merge(kept: Json, other: Json) -> None:
    """Add what only `other` has. Where both give a value, the first stands."""
    for key, value in other.items():
        own = kept.get(key)
        if own is None:
            kept[key] = value
        elif isinstance(own, dict) and isinstance(value, dict):
            _merge(own, value)
        elif isinstance(own, list) and isinstance(value, list):
            own += [item for item in value if item not in own]
            if key == "fields":
                _merge_repeats(kept, key)
