"""Finds the modules in ``roles``. Each is named after its role, and describes it in ``ROLE``.

A module's views are its functions of ``(host, **inputs)``, which the role's tasks ask for by name.
"""

import importlib
from functools import cache
from pathlib import Path
from types import ModuleType

from .inventory.hosts import Host
from .model.role import Role


@cache
def role(name: str) -> ModuleType:
    return importlib.import_module(f"{__package__}.roles.{name}")


@cache
def roles() -> dict[str, Role]:
    names = sorted(path.stem for path in Path(__file__).with_name("roles").glob("[a-z]*"))
    return {name: role(name).ROLE for name in names}


def applying(host: Host) -> dict[str, Role]:
    """The roles that site.yml gives the host."""
    return {name: role for name, role in roles().items() if role.applies(host)}
