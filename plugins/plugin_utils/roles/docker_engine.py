"""The Docker engine under Marquez."""

from __future__ import annotations

from typing import Any

from ..inventory.hosts import Host
from . import stack_host


def applies(host: Host) -> bool:
    return host.name in host.stack.topology.marquez


def settings(host: Host) -> dict[str, Any]:
    proxy = {name.upper(): value for name, value in stack_host.proxy(host).items()}
    return {
        "packages": host["docker_engine_packages"],
        "proxy": proxy,
        "may_restart": "docker_restart" in host["stack_allow"],
    }
