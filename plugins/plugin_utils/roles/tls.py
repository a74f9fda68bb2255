"""The private CA of a host that serves other hosts."""

from typing import TypedDict

from ...module_utils.host import paths
from ..inventory import addresses
from ..inventory.hosts import Host, Stack
from ..model import connections, metrics
from ..model.role import Role
from . import gateway, pgbouncer, postgresql, redis


class Settings(TypedDict):
    names: list[str]
    generation: int


def applies(host: Host) -> bool:
    serves_airflow = host.stack.topology.multi_host and any(
        role.applies(host) for role in (postgresql, redis, pgbouncer)
    )
    serves_people = gateway.serves_tls(host) or gateway.fronts_report(host)
    uses_own = serves_people and gateway.certificate(host) == str(paths.HOST_CERTIFICATE)
    return serves_airflow or uses_own or metrics.is_served(host)


def settings(host: Host) -> Settings:
    names = [host.address, connections.gateway_name(host)]
    names += [host.hostname("tls_extra_names", name) for name in host["tls_extra_names"]]
    return {"names": list(dict.fromkeys(names)), "generation": host.positive("tls_generation")}


def check(stack: Stack) -> None:
    if len(stack.topology.members) < 2:
        return
    for host in stack.members():
        if addresses.is_loopback(host.address) and applies(host) and not host["gateway_enabled"]:
            host.fault(f"The address is {host.address}, which other hosts cannot reach. Set stack_address.")


ROLE = Role(applies, settings, check=check, units=("lineage-certificate.*",))
