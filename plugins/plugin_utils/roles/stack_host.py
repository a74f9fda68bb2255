"""What a host must offer, and how it reaches the outside."""

from __future__ import annotations

from collections import Counter
from dataclasses import asdict
from typing import Any

from ...module_utils.releases.bundle_layout import ON_HOST
from .. import registry
from ..inventory import addresses
from ..inventory.hosts import Host, Stack


def applies(host: Host) -> bool:
    return True


def settings(host: Host) -> dict[str, Any]:
    mine = {name: module for name, module in registry.roles().items() if module.applies(host)}
    needs: list[registry.Needs] = [module.needs(host) for module in mine.values() if hasattr(module, "needs")]
    ports: dict[int, registry.Port] = {}
    for port in (port for need in needs for port in need.ports):
        other = ports.setdefault(port.number, port)
        if other != port:
            host.fault(f"{other.variable} and {port.variable} are both port {port.number}. Change one of them.")
        # Docker binds the ports of Marquez's containers.
        if port.number < 1024 and not (port.privileged or port.unit.startswith("marquez")):
            host.fault(f"{port.variable} is {port.number}, which only root may listen on. Write 1024 or more.")
    disk: Counter[str] = Counter()
    for need in needs:
        disk.update(need.disk_mb)
    checked = host["stack_check_resources"]
    others = [module for name, module in registry.roles().items() if name not in mine]
    return {
        "environment": host.environment,
        "roles": list(mine),
        "ca_cert": host.certificates("stack_ca_cert", host["stack_ca_cert"]),
        "network": network(host),
        "ports": [asdict(port) for port in ports.values()],
        "memory_mb": sum(need.memory_mb for need in needs) if checked else 0,
        "disk_mb": dict(disk) if checked else {},
        "airflow": mine["airflow"].expectations(host) if "airflow" in mine else None,
        "local_database": mine["postgresql"].expectations(host) if "postgresql" in mine else None,
        "retired_units": [pattern for module in others for pattern in getattr(module, "UNITS", ())],
        # Airflow can be changed while the host that only receives its lineage is away.
        "dispensable": bool(host.stack.topology.airflow) and not {"airflow", "postgresql", "openlineage"} & set(mine),
    }


def network(host: Host) -> dict[str, str]:
    """The environment variables that send a download through the proxy and to the index."""
    for variable in ("stack_proxy", "stack_package_index"):
        if host[variable] and not addresses.parse(host[variable]):
            host.fault(f"{variable} is no URL. Write it with http:// or https://, and percent-encode its password.")
    for name in host["stack_no_proxy"]:
        host.require("stack_no_proxy", name, r"(?!.*://)\S+", "Write a list of names, domains or addresses.")
    found = {}
    if host["stack_proxy"]:
        direct = ",".join(["localhost", "127.0.0.1", "::1", *host["stack_no_proxy"]])
        found = {"http_proxy": host["stack_proxy"], "https_proxy": host["stack_proxy"], "no_proxy": direct}
    if host["stack_bundle"]:
        # uv has no variable that turns the index off. One that lists no project does the same.
        found |= {"UV_FIND_LINKS": ON_HOST, "UV_DEFAULT_INDEX": f"file://{ON_HOST}"}
    elif host["stack_package_index"]:
        found["UV_DEFAULT_INDEX"] = host["stack_package_index"]
    return found


def proxy(host: Host) -> dict[str, str]:
    return {name: value for name, value in network(host).items() if name.endswith("_proxy")}


def check(stack: Stack) -> None:
    environments = {stack.host(name).environment: name for name in stack.topology.members}
    if len(environments) > 1:
        found = ", ".join(f"{environment} on {name}" for environment, name in environments.items())
        stack.fault(f"stack_environment differs between hosts: {found}. Set it once, for all.")
