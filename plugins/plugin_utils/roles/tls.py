"""The private CA of a host that serves other hosts."""

from __future__ import annotations

from typing import Any

from ..inventory import addresses
from ..inventory.hosts import Host, Stack
from . import gateway, postgresql, redis

UNITS = ("lineage-certificate.*",)


def applies(host: Host) -> bool:
    serves_airflow = host.stack.topology.multi_host and (postgresql.applies(host) or redis.applies(host))
    return serves_airflow or (gateway.serves_tls(host) and not host["gateway_tls"]["cert"])


def settings(host: Host) -> dict[str, Any]:
    names = [host.address, gateway.hostname(host)]
    names += [host.hostname("tls_extra_names", name) for name in host["tls_extra_names"]]
    return {"names": list(dict.fromkeys(names)), "generation": host.positive("tls_generation")}


def check(stack: Stack) -> None:
    if len(stack.topology.members) < 2:
        return
    for host in map(stack.host, stack.topology.members):
        if addresses.is_loopback(host.address) and applies(host) and not host["gateway_enabled"]:
            host.fault(f"The address is {host.address}, which other hosts cannot reach. Set stack_address.")
