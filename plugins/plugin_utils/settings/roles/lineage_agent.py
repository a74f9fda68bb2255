"""The agent, which every host of the stack has."""

from __future__ import annotations

from typing import Any

from ..inventory import Host
from ..registry import Needs
from ..schema import COLLECTION


def applies(host: Host) -> bool:
    return True


def needs(host: Host) -> Needs:
    return Needs(disk_mb={"/opt/lineage-agent/env": 300})


def settings(host: Host) -> dict[str, Any]:
    agent = COLLECTION / "agent"
    return {"source": str(agent / "src" / "lineage_agent"), "lock_file": str(agent / "requirements.txt")}
