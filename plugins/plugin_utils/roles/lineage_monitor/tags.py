"""The declared tags, owners and descriptions. The graph's hosts check them, and Marquez's host shows them."""

import json
from functools import lru_cache

from ....module_utils.host import paths
from ...inventory.hosts import Host, Stack
from ...model import agent, connections
from ...model.role import Document, File
from . import flow, placement, store

PATH = f"{paths.SETTINGS}/tags.json"
_VARIABLES = {"datasets": "lineage_datasets", "tags": "lineage_tags"}


@lru_cache
def declarations(stack: Stack) -> Document:
    """As lineage_agent.graph.tags.declarations.parse takes them. They hold for all hosts, whichever sets them."""
    return {
        key: [
            {option: value for option, value in entry.items() if value is not None}
            for entry in next((host[variable] for host in stack.members() if host[variable]), [])
        ]
        for key, variable in _VARIABLES.items()
    }


def check_stack(stack: Stack) -> None:
    for variable in _VARIABLES.values():
        setting = [host for host in stack.members() if host[variable]]
        if other := next((host for host in setting if host[variable] != setting[0][variable]), None):
            stack.fault(f"{variable} differs between {setting[0].name} and {other.name}. Set it once, for all hosts.")
    declared = declarations(stack)
    if not any(declared.values()):
        return
    try:
        agent.module("graph.tags.declarations").parse(**declared)
    except ValueError as error:
        stack.fault(str(error))
    if not any(flow.graph_homes(stack)):
        stack.warn("No rule of lineage_tags is watched, as no host's monitor reads a Marquez.")
    if not (stack.topology.marquez and placement.applies(stack.topology.first_marquez)):
        stack.warn("Marquez does not show lineage_datasets. That takes the monitor on the group marquez's first host.")


def file(host: Host) -> File:
    declared = declarations(host.stack)
    if declared["datasets"] and (flow.duty(host).marquez or _shows(host)):
        return {"path": PATH, "content": json.dumps(declared, indent=2) + "\n"}
    return {"path": PATH, "state": "absent"}


def settings(host: Host) -> Document | None:
    """The same whether or not anything is declared, as Marquez may still show what once was."""
    if _shows(host):
        return {"file": PATH, "marquez": {"access": store.marquez(host), "url": connections.local_marquez(host)["url"]}}
    return {"file": PATH, "marquez": None} if flow.duty(host).timer else None


def _shows(host: Host) -> bool:
    return host.stack.topology.marquez[:1] == [host.name]
