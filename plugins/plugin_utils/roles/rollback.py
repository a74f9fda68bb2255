"""rollback.yml, and what an upgrade saves for it. No host has this role in site.yml."""

from typing import TypedDict

from ..inventory.hosts import Host
from ..model import components, network
from ..model.role import Document, Role
from . import backup


class Upgrade(TypedDict):
    component: str
    hosts: list[str]
    secrets_host: str
    job: Document
    packages: list[str]
    network: dict[str, str]
    turns: list[list[str]]
    drain: components.Drain


class Settings(Upgrade):
    variable: str
    confirm: bool
    pause: bool
    resend: bool


def settings(host: Host, in_play: list[str]) -> Settings | None:
    component = host["rollback_component"]
    if not components.hosts(host, component):
        host.stack.fault(f"rollback_component is {component}, but the inventory has no host for it.")
        return None
    found = _plan(host, component, in_play, "A rollback")
    return {
        **found,
        "variable": components.VERSION_VARIABLES[component],
        "confirm": host["rollback_confirm"],
        "pause": host["rollback_pause_dags"],
        "resend": component == "marquez" and host.stack.host(found["secrets_host"])["restore_resend_events"],
    }


def upgrade(host: Host, component: str, in_play: list[str]) -> Upgrade:
    return _plan(host, component, in_play, f"An upgrade of {component.title()}")


def _plan(host: Host, component: str, in_play: list[str], operation: str) -> Upgrade:
    hosts = components.hosts(host, component)
    components.require_all(host, hosts, in_play, operation)
    secrets_host = host.stack.host(str(components.secrets_host(host, component)))
    return {
        "component": component,
        "hosts": hosts,
        "secrets_host": secrets_host.name,
        "job": backup.job(secrets_host, component),
        "packages": backup.packages(secrets_host, [component]),
        "network": network.environment(secrets_host),
        "turns": components.turns(host, [component]),
        "drain": components.drain(host),
    }


ROLE = Role()
