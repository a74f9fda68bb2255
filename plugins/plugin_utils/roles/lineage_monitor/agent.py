"""The agent's own classes judge checks and alerts here too, so that a host never refuses what validate.yml took."""

from __future__ import annotations

import importlib
import sys
from types import ModuleType

from ...inventory.schema import COLLECTION

FOLDER = "/etc/lineage-stack/monitor"
STATE = "/var/lib/lineage-monitor"


def module(name: str) -> ModuleType:
    """Only for modules that need nothing but the standard library."""
    source = str(COLLECTION / "agent" / "src")
    sys.path.insert(0, source)
    try:
        return importlib.import_module(f"lineage_agent.{name}")
    finally:
        sys.path.remove(source)


def file(name: str, content: str | None) -> dict[str, str]:
    """An entry for the files module."""
    return {"path": f"{FOLDER}/{name}", **({"content": content} if content else {"state": "absent"})}
