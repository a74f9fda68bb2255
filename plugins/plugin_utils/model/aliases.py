"""A host's dataset aliases, validated by the code with which its relays apply them."""

from __future__ import annotations

import json
from functools import cache
from itertools import permutations
from typing import TYPE_CHECKING, cast

from ..inventory.hosts import Host
from . import agent

if TYPE_CHECKING:
    from lineage_agent.delivery.relay.aliases import Aliases

VARIABLE = "openlineage_aliases"


@cache
def _parse(entries: str) -> Aliases:
    return cast("Aliases", agent.module("delivery.relay.aliases").Aliases(json.loads(entries)))


def of(host: Host) -> Aliases:
    try:
        return _parse(json.dumps(host[VARIABLE]))
    except ValueError as error:
        host.fault(f"{VARIABLE}{error}")
        return _parse("[]")


def check_together(hosts: list[Host]) -> None:
    """Hosts may differ, since localhost is another server on each. But two that swap a pair of names keep both."""
    distinct = {of(host): host for host in hosts}
    for one, other in permutations(distinct, 2):
        for sample in one.samples():
            if other.resolve(*one.resolve(*sample)) == sample:
                first, second = sorted([distinct[one].name, distinct[other].name])
                distinct[one].fault(
                    f"{VARIABLE} of {first} and of {second} undo each other in {sample[0]}. "
                    "Choose one name, and point the others at it on every host."
                )
