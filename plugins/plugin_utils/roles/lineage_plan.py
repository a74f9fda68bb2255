"""The plan: which hosts can make it, and what it compares with."""

import os
from typing import TypedDict

from ..inventory.hosts import Host, Stack
from ..model import aliases, connections, coverage, lineage, network
from ..model.role import Document, Role
from .lineage_monitor import flow, placement, tags

_SAME_EVERYWHERE = ("lineage_plan", "lineage_plan_accept")


class Settings(TypedDict):
    mode: str
    hosts: list[str]  # those that can make it, the best first
    markdown: str | None
    request: Document | None  # of this host, for lineage_agent.planning


def settings(host: Host) -> Settings:
    markdown = host["lineage_plan_markdown"]
    return {
        "mode": host["lineage_plan"],
        "hosts": [one.name for one in _planners(host.stack)],
        "markdown": os.path.abspath(os.path.expanduser(markdown)) if markdown else None,
        "request": _request(host) if _can_plan(host) else None,
    }


def enforced(host: Host) -> Document:
    """What the follower's settings gain. A host that neither schedules nor runs tasks just follows."""
    is_enforced = host["lineage_plan"] == "enforce" and host.name in _deciding(host.stack)
    return {"plan": _request(host)} if is_enforced else {}


def check(stack: Stack) -> None:
    hosts = [stack.host(name) for name in stack.topology.airflow]
    for variable in _SAME_EVERYWHERE:
        if other := next((host for host in hosts if host[variable] != hosts[0][variable]), None):
            other.fault(f"{variable} differs from that of {hosts[0].name}. Set it once, for all Airflow hosts.")
    if not hosts or hosts[0]["lineage_plan"] != "enforce":
        return
    advice = "That takes lineage that goes to a Marquez and, behind a gateway, the monitor."
    unable = [name for name in _deciding(stack) if not _can_plan(stack.host(name))]
    if not _planners(stack):
        stack.fault(f"lineage_plan is enforce, but no Airflow host can read the graph. {advice}")
    elif unable and hosts[0]["airflow_dags"]["follow"]:
        stack.fault(f"lineage_plan is enforce, but {unable[0]} follows a branch and cannot read the graph. {advice}")


def _deciding(stack: Stack) -> list[str]:
    """Workers first, as they are sure to reach the warehouses."""
    return list(dict.fromkeys([*stack.topology.workers, *stack.topology.schedulers]))


def _planners(stack: Stack) -> list[Host]:
    return [host for host in map(stack.host, _deciding(stack)) if _can_plan(host)]


def _marquez(host: Host) -> connections.Connection | None:
    return coverage.stored(lineage.of_airflow(host)["connections"])


def _can_plan(host: Host) -> bool:
    marquez = _marquez(host)
    return bool(marquez and (connections.is_readable(marquez) or (placement.applies(host) and flow.duty(host).marquez)))


def _request(host: Host) -> Document:
    block, marquez, stack = lineage.of_airflow(host), _marquez(host), host.stack
    login = None
    if marquez and connections.is_readable(marquez):
        login = {key: marquez[key] for key in ("url", "token", "ca_cert", "reader")} | {"proxy": network.proxy(host)}
    others = (lineage.of_airflow(stack.host(name)) for name in stack.group("airflow_existing"))
    return {
        "marquez": login,
        "aliases": host[aliases.VARIABLE] if block["delivery"] == "relay" else [],
        "tags": tags.declarations(stack),
        "accepted": host["lineage_plan_accept"],
        "alone": all(other["namespace"] != block["namespace"] for other in others),
    }


ROLE = Role(check=check)
