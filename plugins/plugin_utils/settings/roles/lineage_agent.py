"""The agent, which the other roles build on."""

from __future__ import annotations

from typing import Any

from ..airflow.lineage import lineage
from ..inventory import Host
from ..registry import Needs
from ..schema import COLLECTION
from ..topology import GROUPS


def applies(host: Host) -> bool:
    """With lineage off, a host that only has an Airflow of its own is left as it was."""
    groups = [group for group in GROUPS if host.name in host.stack.group(group)]
    return groups != ["airflow_existing"] or bool(lineage(host)["enabled"])


def needs(host: Host) -> Needs:
    return Needs(disk_mb={"/opt/lineage-agent/env": 300})


def settings(host: Host) -> dict[str, Any]:
    agent = COLLECTION / "agent"
    return {"source": str(agent / "src" / "lineage_agent"), "lock_file": str(agent / "requirements.txt")}
