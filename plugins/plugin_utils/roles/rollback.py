"""rollback.yml, and what an upgrade saves for it. No host has this role in site.yml."""

from __future__ import annotations

from typing import Any

from ..inventory.hosts import Host, Stack
from ..model import components
from . import backup, stack_host
from .airflow import services


def applies(host: Host) -> bool:
    return False


def settings(host: Host, in_play: list[str]) -> dict[str, Any]:
    component = host["rollback_component"]
    if not components.hosts(host, component):
        host.stack.fault(f"rollback_component is {component}, but the inventory has no host for it.")
        return {}
    found = _plan(host, component, in_play, "A rollback")
    variable = "airflow_version" if component == "airflow" else "marquez_image"
    return found | {
        "variable": variable,
        "confirm": host["rollback_confirm"],
        "pause": host["rollback_pause_dags"],
        "resend": component == "marquez" and host.stack.host(found["secrets_host"])["restore_resend_events"],
    }


def upgrade(host: Host, component: str, in_play: list[str]) -> dict[str, Any]:
    if not components.hosts(host, component):  # used alone, a role needs no group: the play's hosts are its hosts
        stack = Stack({component: in_play}, lambda name: host.stack.host(name).raw, host.stack.read_file)
        found = upgrade(stack.host(host.name), component, in_play)
        for fault in stack.faults():
            host.stack.fault(fault)
        return found
    return _plan(host, component, in_play, f"An upgrade of {component.title()}")


def _plan(host: Host, component: str, in_play: list[str], operation: str) -> dict[str, Any]:
    hosts = components.hosts(host, component)
    components.require_all(host, hosts, in_play, operation)
    keeper = host.stack.host(str(components.secrets_host(host, component)))
    return {
        "component": component,
        "hosts": hosts,
        "secrets_host": keeper.name,
        "job": backup.job(keeper, component),
        "packages": backup.packages(keeper, [component]),
        "network": stack_host.network(keeper),
        "turns": components.turns(host, [component]),
        "drain": services.drain(host),
    }
