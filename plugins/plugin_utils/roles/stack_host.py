"""What a host must offer."""

from collections import Counter
from dataclasses import asdict
from typing import TypedDict

from .. import registry
from ..inventory.hosts import Host, Stack
from ..model.network import environment as network
from ..model.role import Document, Port, Role
from . import airflow, postgresql


class Settings(TypedDict):
    environment: str
    roles: list[str]
    ca_cert: str | None
    network: dict[str, str]
    ports: list[Document]
    memory_mb: int
    disk_mb: dict[str, int]
    airflow: Document | None
    local_database: Document | None
    retired_units: list[str]
    dispensable: bool


def applies(host: Host) -> bool:
    return True


def settings(host: Host) -> Settings:
    mine = registry.applying(host)
    needs = [role.needs(host) for role in mine.values()]
    ports: dict[int, Port] = {}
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
    others = [role for name, role in registry.roles().items() if name not in mine]
    return {
        "environment": host.environment,
        "roles": list(mine),
        "ca_cert": host.certificates("stack_ca_cert", host["stack_ca_cert"]),
        "network": network(host),
        "ports": [asdict(port) for port in ports.values()],
        "memory_mb": sum(need.memory_mb for need in needs) if checked else 0,
        "disk_mb": dict(disk) if checked else {},
        "airflow": airflow.expectations(host) if "airflow" in mine else None,
        "local_database": postgresql.expectations(host) if "postgresql" in mine else None,
        "retired_units": [pattern for role in others for pattern in role.units],
        # Airflow can be changed while the host that only receives its lineage is away.
        "dispensable": bool(host.stack.topology.airflow) and not {"airflow", "postgresql", "openlineage"} & set(mine),
    }


def check(stack: Stack) -> None:
    environments = {host.environment: host.name for host in stack.members()}
    if len(environments) > 1:
        found = ", ".join(f"{environment} on {name}" for environment, name in environments.items())
        stack.fault(f"stack_environment differs between hosts: {found}. Set it once, for all.")


ROLE = Role(applies, settings, check=check)
