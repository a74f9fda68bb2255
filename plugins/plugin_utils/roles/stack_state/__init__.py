"""What a play learns from the hosts as a whole: at its start their memory, and at its end the verdict."""

from __future__ import annotations

from typing import Any

from ... import registry, verdict
from ...inventory.hosts import Host
from .. import backup, openlineage, stack_host
from ..airflow import services
from . import installation
from .installation import Memories

summary = verdict.summary


def applies(host: Host) -> bool:
    return False


def settings(host: Host, in_play: list[str]) -> dict[str, Any]:
    """The role stack_host's settings, with what its check needs from other roles."""
    return stack_host.settings(host) | {
        "databases": installation.probes(host),
        "copies": backup.copies_folder(host),
        "inventory": installation.signature(host),
        "named": installation.is_named(host),
        "absent": [name for name in dict.fromkeys(installation.anchors(host.stack)) if name not in in_play],
        "relays": [relay["name"] for relay in openlineage.relays(host)] if openlineage.applies(host) else [],
        "sends_backups": backup.applies(host) and bool(host["backup_copy_to"] or host["backup_command"]),
        "drain": services.drain(host),
    }


def recalled(host: Host, memories: Memories) -> dict[str, Any]:
    installation.refuse_strangers(host, memories)
    return {"installed": installation.installed(host.stack, memories)}


def compared(host: Host, memories: Memories, restoring: bool) -> dict[str, Any]:
    """Refuses what would lose something. ``memories`` lacks the hosts that are away."""
    installation.refuse_losses(host, memories, restoring)
    for name, memory in memories.items():
        other = host.stack.host(name)
        for role in (registry.role("marquez"), registry.role("bundle")):
            if "machine" in memory and role.applies(other):
                for problem in role.platform_problems(other, memory["machine"]):
                    other.fault(problem)
    return recalled(host, memories) | {"id": installation.identity(host, memories, restoring)}
