"""Finds datasets that look like one table under two names, and words the aliases that would join them."""

from __future__ import annotations

import ipaddress
import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import combinations

from ...inventory import addresses

_SYNONYMS = {"postgresql": "postgres", "s3a": "s3", "s3n": "s3", "mariadb": "mysql", "sqlserver": "mssql"}
# What follows these schemes is a bucket or an account, which has no second name.
_NOT_SERVERS = {"s3", "gs", "abfs", "abfss", "wasb", "wasbs", "oss", "dbfs", "file"}
_SHOWN = 25


@dataclass(frozen=True)
class Table:
    namespace: str
    name: str
    columns: frozenset[str]
    primary: str | None

    def __str__(self) -> str:
        return f"{self.name} in {self.namespace}"

    def resembles(self, other: Table) -> bool:
        """Marquez lists a dataset under each of its symlinks, with one primary name. Producers may name few columns."""
        if self.primary and self.primary == other.primary:
            return False
        return self.columns <= other.columns or other.columns <= self.columns


def advise(datasets: Iterable[Mapping[str, str]], resolve: Callable[[str, str], tuple[str, str]]) -> list[str]:
    """Lines to print. `resolve` applies the inventory's aliases, which join the duplicates that they cover."""
    listed = [Table(d["namespace"], d["name"], frozenset(d["columns"].split()), d["primary"]) for d in datasets]
    tables = _renamed(listed, resolve)
    moves = _namespace_duplicates(tables)
    found = [
        (
            f"{source} and {target} both have {_some(names)}",
            _alias({"namespace": source}, {"namespace": target}),
        )
        for source, (target, names) in sorted(moves.items())
    ]

    def moved(namespace: str, name: str) -> tuple[str, str]:
        while namespace in moves:
            namespace = moves[namespace][0]
        return namespace, name

    found += _name_duplicates(_renamed(tables, moved))
    if not found:
        return []
    lines = ["Some datasets look like one table under two names. Where that is so, add to openlineage_aliases:"]
    for reason, alias in found[:_SHOWN]:
        lines += [f"  # {reason}", f"  {alias}"]
    if found[_SHOWN:]:
        lines.append(f"  # {len(found) - _SHOWN} more follow once these are settled.")
    return [*lines, "Where it is not, list the namespace or the name in lineage_verify_not_twins."]


def _renamed(tables: list[Table], resolve: Callable[[str, str], tuple[str, str]]) -> list[Table]:
    """Where several get one name, the table that already has it stands for them."""
    found: dict[tuple[str, str], Table] = {}
    for table in tables:
        key = resolve(table.namespace, table.name)
        if key not in found or key == (table.namespace, table.name):
            found[key] = Table(*key, table.columns, table.primary)
    return [found[key] for key in sorted(found)]


def _namespace_duplicates(tables: list[Table]) -> dict[str, tuple[str, list[str]]]:
    """For a namespace, a better one with the same tables, and their names."""
    by_name, shared = defaultdict(list), defaultdict(list)
    for table in tables:
        by_name[_kind(table.namespace), table.name].append(table)
    pairs = [pair for group in by_name.values() for pair in combinations(group, 2)]
    pairs += [
        (short, table)
        for table in tables
        for name in _shorter(table.name)
        for short in by_name.get((_kind(table.namespace), name), [])
        # Two differences at once need more than a name to go by.
        if short.namespace != table.namespace and short.columns and short.columns == table.columns
    ]
    for one, other in pairs:
        if one.resembles(other):
            source, target = sorted([one.namespace, other.namespace], key=_merit)
            shared[source, target].append(other.name)
    ranked = sorted(shared, key=lambda pair: (len(shared[pair]), _merit(pair[1])))
    return {source: (target, sorted(set(shared[source, target]))) for source, target in ranked}


def _name_duplicates(tables: list[Table]) -> Iterator[tuple[str, str]]:
    fuller, beneath_trino = defaultdict(list), defaultdict(list)
    for table in tables:
        for name in _shorter(table.name):
            fuller[table.namespace, name].append(table)
        if table.columns and table.name.count(".") and not _is_trino(table):
            beneath_trino[".".join(table.name.split(".")[-2:]), table.columns].append(table)
    for table in tables:
        candidates = fuller.get((table.namespace, table.name), [])
        if not candidates and _is_trino(table):
            candidates = beneath_trino.get((table.name.partition(".")[2], table.columns), [])
        # Tables without a schema are usually in public.
        alike = sorted(
            filter(table.resembles, candidates), key=lambda t: (-t.name.count("."), ".public." not in t.name)
        )
        if alike:
            best, *others = alike
            doubt = f", or is it {_some([other.name for other in others])}?" if others else ""
            target = {"namespace": best.namespace} if best.namespace != table.namespace else {}
            yield (
                f"{table} looks like {best.name}{doubt}",
                _alias({"namespace": table.namespace, "name": table.name}, target | {"name": best.name}),
            )


def _is_trino(table: Table) -> bool:
    return table.namespace.startswith("trino://")


def _shorter(name: str) -> set[str]:
    """A table's name without its schema, its database, or both."""
    *places, table = name.split(".")
    if "/" in name or not 0 < len(places) <= 2:
        return set()
    return {table, *(f"{place}.{table}" for place in places)} - {name}


def _kind(namespace: str) -> str:
    """Equal for namespaces that may be one server."""
    scheme, separator, rest = namespace.partition("://")
    scheme = _SYNONYMS.get(scheme.lower(), scheme.lower())
    return f"{scheme}://{rest}" if scheme in _NOT_SERVERS else scheme + separator


def _merit(namespace: str) -> tuple[bool, bool, bool, bool, int, str]:
    """The better name means the same on every host, and is the one that OpenLineage prescribes."""
    scheme, _, rest = namespace.partition("://")
    parts = addresses.parse(f"http://{rest}")
    host = (parts and parts.hostname) or rest
    try:
        named = not ipaddress.ip_address(host)
    except ValueError:
        named = True
    has_port = bool(parts and parts.port)
    return not addresses.is_loopback(host), named, scheme not in _SYNONYMS, has_port, len(host), namespace


def _some(names: list[str]) -> str:
    return ", ".join(names[:3]) + (f" and {len(names) - 3} more" if names[3:] else "")


def _alias(source: Mapping[str, str], target: Mapping[str, str]) -> str:
    def flow(side: Mapping[str, str]) -> str:
        return ", ".join(f"{key}: {json.dumps(value, ensure_ascii=False)}" for key, value in side.items())

    return f"- {{from: {{{flow(source)}}}, to: {{{flow(target)}}}}}"
