"""Finds the modules in ``roles``.

Each is named after its role and has ``applies(host)`` and ``settings(host)``. It may also have:

- ``needs(host)``: the ports, memory and disk that the role takes on a host where it applies
- ``UNITS``: patterns of its systemd units, which are stopped on a host where it no longer applies
- ``check(stack)``: refusals that concern several hosts
- more functions of ``(host, **inputs)``, for settings that depend on what a task has read from a host
"""

from __future__ import annotations

import importlib
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from types import ModuleType


@dataclass(frozen=True)
class Port:
    number: int
    variable: str
    unit: str  # a pattern: the port is not "in use" while such a unit runs
    privileged: bool = False  # whether that unit may listen below 1024


@dataclass(frozen=True)
class Needs:
    ports: list[Port] = field(default_factory=list)
    memory_mb: int = 0
    disk_mb: dict[str, int] = field(default_factory=dict)  # by the folder that it goes to


@cache
def role(name: str) -> ModuleType:
    return importlib.import_module(f"{__package__}.roles.{name}")


@cache
def roles() -> dict[str, ModuleType]:
    names = sorted(path.stem for path in Path(__file__).with_name("roles").glob("[a-z]*"))
    return {name: role(name) for name in names}
