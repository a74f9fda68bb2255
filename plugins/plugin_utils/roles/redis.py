"""Celery's broker."""

from typing import TypedDict

from ...module_utils.host import paths
from ..inventory.hosts import Host
from ..model.role import Needs, Port, Role

_UNIT = "lineage-redis.service"


class Settings(TypedDict):
    port: int
    password: str | None
    remote: bool
    certificate: str


def applies(host: Host) -> bool:
    return host.stack.topology.celery and host.name == host.stack.topology.secrets_host


def needs(host: Host) -> Needs:
    return Needs([Port(host["redis_port"], "redis_port", _UNIT)], memory_mb=50)


def settings(host: Host) -> Settings:
    if not (applies(host) or host["redis_password"]):
        host.fault("redis_password is unset. Give the server a password.")
    return {
        "port": host["redis_port"],
        "password": host["redis_password"],
        "remote": applies(host) and host.stack.topology.multi_host,
        "certificate": str(paths.HOST_CERTIFICATE),
    }


ROLE = Role(applies, settings, needs, units=(_UNIT,))
