"""The agent's own code validates aliases, checks and alerts, so that a host never refuses what validate.yml took."""

import importlib
import sys
from types import ModuleType

from ..inventory.schema import COLLECTION


def module(name: str) -> ModuleType:
    """Only for modules that need nothing but the standard library."""
    source = str(COLLECTION / "agent" / "src")
    sys.path.insert(0, source)
    try:
        return importlib.import_module(f"lineage_agent.{name}")
    finally:
        sys.path.remove(source)
