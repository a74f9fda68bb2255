"""What a play learns from the hosts as a whole."""

from typing import NotRequired, TypedDict

from ...inventory.hosts import Host
from ...model import components
from ...model.role import Document, Role
from .. import backup, bundle, marquez, stack_host
from . import installation


class Settings(stack_host.Settings):
    databases: list[Document]
    copies: str
    inventory: dict[str, str]
    named: bool
    absent: list[str]
    drain: components.Drain


class Installation(TypedDict):
    installed: dict[str, str]  # by variable, the versions that stand in for its default
    id: NotRequired[str | None]


def settings(host: Host, in_play: list[str]) -> Settings:
    """The role stack_host's settings, with what its check needs from other roles."""
    return {
        **stack_host.settings(host),
        "databases": installation.probes(host),
        "copies": backup.copies_folder(host),
        "inventory": installation.signature(host),
        "named": installation.is_named(host),
        "absent": [name for name in dict.fromkeys(installation.anchors(host.stack)) if name not in in_play],
        "drain": components.drain(host),
    }


def recalled(host: Host, memories: installation.Memories) -> Installation:
    installation.refuse_strangers(host, memories)
    return {"installed": installation.installed(host.stack, memories)}


def compared(host: Host, memories: installation.Memories, restoring: bool) -> Installation:
    """Refuses what would lose something. ``memories`` lacks the hosts that are away."""
    installation.refuse_losses(host, memories, restoring)
    for name, memory in memories.items():
        if machine := memory.get("machine"):
            other = host.stack.host(name)
            for problem in marquez.platform_problems(other, machine) + bundle.platform_problems(other, machine):
                other.fault(problem)
    return recalled(host, memories) | {"id": installation.identity(host, memories, restoring)}


ROLE = Role()
