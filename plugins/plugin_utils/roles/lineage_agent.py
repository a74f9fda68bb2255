"""The agent, which the other roles build on."""

from __future__ import annotations

from typing import Any

from ..inventory.hosts import Host
from ..inventory.schema import COLLECTION
from ..inventory.topology import GROUPS
from ..registry import Needs, roles


def applies(host: Host) -> bool:
    """With lineage off, a host that only has an Airflow of its own is left as it was."""
    if [group for group in GROUPS if host.name in host.stack.group(group)] != ["airflow_existing"]:
        return True
    others = (
        module for name, module in roles().items() if name not in ("airflow_existing", "lineage_agent", "stack_host")
    )
    return any(module.applies(host) for module in others)


def needs(host: Host) -> Needs:
    return Needs(disk_mb={"/opt/lineage-agent/env": 300})


def settings(host: Host) -> dict[str, Any]:
    agent = COLLECTION / "agent"
    return {"source": str(agent / "src" / "lineage_agent"), "lock_file": str(agent / "requirements.txt")}
