"""Airflow's own options, from the table beside each lock. `make lock` writes those tables."""

import json
import re
from functools import cache
from typing import TypedDict

from ...inventory.schema import COLLECTION, nearest

Key = tuple[str, str]


class _Table(TypedDict):
    options: dict[str, str]
    sensitive: list[str]
    renamed: dict[str, str]


LOCKS = COLLECTION / "roles" / "airflow" / "files" / "locks"
_TABLES: dict[int, _Table] = {
    int(path.name.removeprefix("airflow-")[0]): json.loads(path.read_text(encoding="utf-8"))
    for path in sorted(LOCKS.glob("airflow-*.options.json"))
}
# Airflow hands on whatever these hold, to Celery or to a client.
_OPEN_SECTIONS = ("_options", "_configs")


def _name(key: Key) -> str:
    """Without a team's prefix, as in [team=celery]."""
    return f"{key[0].rpartition('=')[2]}.{key[1]}"


def form(key: Key, major: int) -> str | None:
    """boolean, number, json or string, or None for an option that no shipped version has."""
    tables = (_TABLES[major], *_TABLES.values())
    return next((table["options"][_name(key)] for table in tables if _name(key) in table["options"]), None)


def is_sensitive(key: Key) -> bool:
    return any(_name(key) in table["sensitive"] for table in _TABLES.values())


def current(key: Key, major: int) -> Key:
    """The option for which this version takes a deprecated name."""
    section, _, option = _TABLES[major]["renamed"].get(".".join(key), ".".join(key)).rpartition(".")
    return section, option


@cache
def _sections() -> dict[str, set[str]]:
    found: dict[str, set[str]] = {}
    for table in _TABLES.values():
        for name in table["options"]:
            section, _, option = name.rpartition(".")
            found.setdefault(section, set()).add(option)
    return found


@cache
def meant(key: Key, major: int) -> Key | None:
    """The option of which this is a slip. A name that resembles none is the user's own, or another provider's."""
    sections = _sections()
    section, option = key[0].rpartition("=")[2], key[1]
    # A variable's name has no dots.
    section = next((known for known in sections if known.replace(".", "_") == section), section)
    if section in sections and {option, re.sub("_(cmd|secret)$", "", option)} & sections[section]:
        return None
    if section.endswith(_OPEN_SECTIONS) and section in sections:
        return None
    if section not in sections:
        near = nearest(section, sections, 0.74)
        # [cores] is a slip for [core] only if it holds an option of [core].
        found = near and nearest(option, sections[near], 0.85)
        return current((near, found), major) if near and found else None
    if found := nearest(option, sections[section], 0.85):
        return current((section, found), major)
    homes = {current((other, option), major) for other in sections if f"{other}.{option}" in _TABLES[major]["options"]}
    # Many a provider has its own "host" or "timeout".
    return homes.pop() if len(homes) == 1 and ("_" in option or len(option) > 8) else None
