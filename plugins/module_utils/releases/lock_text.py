"""The text of a lock: a header that says what it was resolved for, pip's options, and the pins with their hashes."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping

_ENTRY = re.compile(r"(?m)^(?P<name>\w[\w.-]*)(?:\[[^\]]*\])?(?:==| @ )(?P<version>[^\s;\\]+).*(?:\n[ \t]+\S.*)*")
_FIELD = re.compile(r"(?m)^# (environment|requirements|recipe|python): (.+)$")
_TITLE = "# Resolved by lineage.stack. Change the requirements, and not this file."
_ONLY_FOR = re.compile(r" ; (python_version == '[\d.]+'(?: or )?)+")


def normal_name(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()


def entries(lock: str) -> list[tuple[str, str, str]]:
    """Each pin's name, its version or URL, and its whole text."""
    return [(normal_name(pin["name"]), pin["version"], pin[0]) for pin in _ENTRY.finditer(lock.replace("\r\n", "\n"))]


def versions(lock: str) -> dict[str, str]:
    return {name: version for name, version, _ in entries(lock)}


def options(lock: str) -> list[str]:
    return [line for line in lock.splitlines() if line.startswith("--")]


def header(lock: str) -> dict[str, str]:
    """Empty for a shipped lock, and for one that another tool wrote."""
    top = lock[:400].replace("\r\n", "\n")
    return dict(_FIELD.findall(top)) if top.startswith(_TITLE) else {}


def compose(fields: Mapping[str, str], options: Iterable[str], pins: Iterable[str]) -> str:
    return "\n".join([_TITLE, *(f"# {name}: {value}" for name, value in fields.items()), *options, *pins])


def merge(locks: Mapping[str, str]) -> str:
    """One lock from those for several versions of Python. `for_python` gives each of them back."""
    pythons: dict[tuple[str, str, str], list[str]] = {}
    for python, lock in locks.items():
        for entry in entries(lock):
            pythons.setdefault(entry, []).append(python)
    pins = []
    for (_, _, text), users in sorted(pythons.items()):
        pin, backslash, hashes = text.partition(" \\\n")
        marker = " or ".join(f"python_version == '{python}'" for python in users)
        pins.append(text if len(users) == len(locks) else f"{pin} ; {marker}{backslash}{hashes}")
    first = next(iter(locks.values()))
    return compose(header(first) | {"python": " ".join(locks)}, options(first), pins)


def for_python(lock: str, python: str) -> str:
    pins = [
        _ONLY_FOR.sub("", text)
        for _, _, text in entries(lock)
        if not (marker := _ONLY_FOR.search(text)) or f"'{python}'" in marker[0]
    ]
    return compose(header(lock) | {"python": python}, options(lock), pins)


def moves(before: str, after: str) -> tuple[list[str], list[str], list[str]]:
    """The pins that have another version, and the names that are new and that are gone."""
    old: dict[str, list[str]] = {}
    for name, version, _ in entries(before):
        old.setdefault(name, []).append(version)
    new = versions(after)
    moved = [f"{name} {old[name][0]} -> {new[name]}" for name in new if new[name] not in old.get(name, [new[name]])]
    return moved, [name for name in new if name not in old], [name for name in old if name not in new]
