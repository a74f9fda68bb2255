"""A stack's own network. Docker gives fixed addresses only on a subnet that the caller chose."""

from ipaddress import IPv4Network

from docker.errors import APIError, NotFound
from docker.models.networks import Network
from docker.types import IPAMConfig, IPAMPool

from sandbox import machine
from sandbox.common import SandboxError
from sandbox.engine import client

# Outside Docker's default pools, from which the engines inside the hosts take their networks.
POOLS = (IPv4Network("10.213.0.0/16"), IPv4Network("198.18.0.0/16"))


def free_subnets(taken: list[IPv4Network]) -> list[IPv4Network]:
    subnets = (subnet for pool in POOLS for subnet in pool.subnets(new_prefix=24))
    return [subnet for subnet in subnets if not any(subnet.overlaps(other) for other in taken)]


def ensure(name: str, labels: dict[str, str]) -> Network:
    try:
        return client().networks.get(name)
    except NotFound:
        pass
    for subnet in free_subnets(machine.routed_networks()):
        try:
            return client().networks.create(
                name,
                driver="bridge",
                labels=labels,
                options={"com.docker.network.driver.mtu": str(machine.uplink_mtu())},
                ipam=IPAMConfig(pool_configs=[IPAMPool(subnet=str(subnet), gateway=str(subnet[1]))]),
            )
        except APIError as error:
            if "overlap" not in str(error):
                raise
    pools = " and ".join(map(str, POOLS))
    raise SandboxError(f"No subnet of {pools} is free. Remove unused Docker networks, or the route that covers them.")


def free_addresses(network: Network, taken: set[str]) -> list[str]:
    """From .10 up, which leaves the low ones to containers that tests attach."""
    subnet = IPv4Network(network.attrs["IPAM"]["Config"][0]["Subnet"])
    return [address for address in map(str, list(subnet.hosts())[9:]) if address not in taken]
