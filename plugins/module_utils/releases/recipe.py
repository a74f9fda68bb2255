"""What a Python environment is resolved from. The controller writes it, and it holds no secret but in ``logins``."""

from __future__ import annotations

import hashlib
import json
import re
from collections.abc import Iterator
from typing import TypedDict

from . import lock_text


class Line(TypedDict):
    text: str  # a requirement
    name: str  # empty for a URL that does not tell it
    where: str  # the variable, or the file and line
    hashes: list[str]


class Asked(TypedDict):
    """What the user asks for."""

    requirements: list[Line]
    constraints: list[Line]
    options: list[str]  # pip's, one to a line
    logins: list[str]  # the URLs that held a secret, as they were written


class Recipe(TypedDict):
    name: str
    base: str  # a lock, whose pins are kept where they can be
    own: list[str]  # what is installed whatever the user asks for
    held: list[Line]  # limits that give way only to a version which the user gives to that same package
    fixed: list[Line]  # limits that never give way
    asked: Asked


def requirements_key(recipe: Recipe) -> str:
    """Stands for what the user has asked for. Comments, order and passwords are no part of it."""
    asked = recipe["asked"]
    lines = (asked["requirements"], asked["constraints"], recipe["fixed"])
    return _digest([asked["options"], *(sorted([line["text"], *line["hashes"]] for line in each) for each in lines)])


def key(recipe: Recipe) -> str:
    """Stands for all that a resolution depends on, but for the version of Python."""
    held = [line["text"] for line in recipe["held"]]
    return _digest([requirements_key(recipe), recipe["base"].split(), recipe["own"], held])


def ready_lock(recipe: Recipe, python: str) -> str | None:
    """The base lock, if it was resolved for these very requirements and this Python."""
    header = lock_text.header(recipe["base"])
    if header.get("requirements") == requirements_key(recipe) and python in header["python"].split():
        return lock_text.for_python(recipe["base"], python)
    return None


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:16]


def logical_lines(text: str) -> Iterator[tuple[int, str]]:
    """Of a requirements file: without comments, and with continued lines joined under the number of their first."""
    first, parts = 0, []
    for number, physical in enumerate([*text.splitlines(), ""], 1):
        line = re.sub(r"(^|\s)#.*", "", physical.replace("\xa0", " ")).rstrip()
        first = first or number
        parts.append(line.removesuffix("\\"))
        if not line.endswith("\\"):
            if whole := "".join(parts).strip():
                yield first, whole
            first, parts = 0, []
