"""Celery's broker."""

from __future__ import annotations

from typing import Any

from ..inventory.hosts import Host
from ..model import secrets
from ..registry import Needs, Port

UNITS = ("lineage-redis.service",)


def applies(host: Host) -> bool:
    return host.stack.topology.celery and host.name == host.stack.topology.secrets_host


def needs(host: Host) -> Needs:
    return Needs([Port(host["redis_port"], "redis_port", UNITS[0])], memory_mb=50)


def settings(host: Host) -> dict[str, Any]:
    if not (applies(host) or host["redis_password"]):
        host.fault("redis_password is unset. Give the server a password.")
    return {
        "port": host["redis_port"],
        "password": host["redis_password"],
        "remote": applies(host) and host.stack.topology.multi_host,
        "certificate": secrets.HOST_CERTIFICATE,
    }
