"""What dataset aliases mean. The collection loads this file alone to validate an inventory, so it imports no other."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

_STAR = "*"
# Stands for a name, or a part of one, that no alias mentions.
_OTHER = "\0"


class AliasError(ValueError):
    """The message goes on from the name of the list."""


class Name(NamedTuple):
    """A dataset. In an alias, no `name` means every dataset of the namespace."""

    namespace: str
    name: str | None

    def __str__(self) -> str:
        return f"{self.name.replace(_OTHER, _STAR)} in {self.namespace}" if self.name else self.namespace


class Aliases:
    """The closest alias applies: a full name, then the fewest stars, then a namespace. Its result is looked up too."""

    def __init__(self, entries: Iterable[Any]) -> None:
        self._targets: dict[Name, Name] = {}
        for index, entry in enumerate(entries):
            source, target = _parse(f"[{index}]", entry)
            if (other := self._targets.setdefault(source, target)) != target:
                raise AliasError(f"[{index}] renames {source} to {target}, and an earlier alias to {other}. Keep one.")
        self.namespaces = {source.namespace for source in self._targets}
        self._most_stars = max((_stars(source.name) for source in self._targets), default=0)
        for sample in self.samples():
            self.resolve(*sample)

    def samples(self) -> Iterator[tuple[str, str]]:
        """One dataset for each alias. Any cycle takes in the sample of its closest alias."""
        for namespace, name in self._targets:
            yield namespace, _fill(name, [_OTHER] * _stars(name)) if name else _OTHER

    def resolve(self, namespace: str, name: str) -> tuple[str, str]:
        path = [(namespace, name)]
        while following := self._step(*path[-1]):
            if following in path:
                circle = [*path[path.index(following) :], following]
                shown = " -> ".join(str(Name(space, None if own == _OTHER else own)) for space, own in circle)
                raise AliasError(f" go in a circle: {shown}. Choose one name, and point the others at it.")
            path.append(following)
        return path[-1]

    def _step(self, namespace: str, name: str) -> tuple[str, str] | None:
        if namespace not in self.namespaces:
            return None
        parts = name.split(".")
        for stars in range(min(self._most_stars, len(parts)) + 1):
            kept = len(parts) - stars
            target = self._targets.get(Name(namespace, ".".join(parts[:kept] + [_STAR] * stars)))
            if target and target.name:
                return target.namespace, _fill(target.name, parts[len(parts) - _stars(target.name) :])
        target = self._targets.get(Name(namespace, None))
        return (target.namespace, name) if target else None


def _stars(name: str | None) -> int:
    return (name or "").split(".").count(_STAR)


def _fill(pattern: str, values: list[str]) -> str:
    parts = pattern.split(".")
    return ".".join(parts[: len(parts) - len(values)] + values)


def _parse(where: str, entry: Any) -> tuple[Name, Name]:
    if not isinstance(entry, Mapping) or set(entry) != {"from", "to"}:
        raise AliasError(f"{where} is no alias. Write a mapping with from and to.")
    source, target = _side(f"{where}.from", entry["from"]), _side(f"{where}.to", entry["to"])
    if not source.namespace:
        raise AliasError(f"{where}.from has no namespace. Write it as Marquez shows it, such as postgres://db:5432.")
    if target.name and not source.name:
        raise AliasError(f"{where} would give every dataset of {source} one name. Add from.name, or remove to.name.")
    target = Name(target.namespace or source.namespace, target.name or source.name)
    if source == target:
        raise AliasError(f"{where} renames {source} to itself. Give to another namespace or name.")
    if _stars(source.name) != _stars(target.name):
        raise AliasError(f"{where} has other stars in from.name than in to.name. End both in the same number.")
    return source, target


def _side(where: str, value: Any) -> Name:
    if not isinstance(value, Mapping) or not set(value) <= {"namespace", "name"}:
        raise AliasError(f"{where} is no dataset. Write a mapping with namespace, name or both.")
    for key, item in value.items():
        if item is not None and not (isinstance(item, str) and item and item == item.strip() and item.isprintable()):
            raise AliasError(f"{where}.{key} is no name. Write one line of text, with no space at either end.")
    namespace, name = value.get("namespace") or "", value.get("name")
    if _STAR in namespace:
        raise AliasError(f"{where}.namespace has a star. Write one alias for each namespace.")
    if "://" in namespace and ("?" in namespace or ":" in namespace.partition("://")[2].rpartition("@")[0]):
        raise AliasError(f"{where}.namespace holds a password or a query. Write the namespace without it.")
    fixed = (name or "").split(".")[: -_stars(name) or None]
    # A path may hold a star of its own.
    if _STAR in fixed or (_STAR in "".join(fixed) and "/" not in "".join(fixed)):
        raise AliasError(f"{where}.name has a misplaced star. Stars stand for whole parts at the end: shop.*.*")
    return Name(namespace, name)
