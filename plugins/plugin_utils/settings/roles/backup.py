"""Backups, on the hosts that keep secrets."""

from __future__ import annotations

import re
from typing import Any

from .. import components
from ..inventory import Host
from . import stack_host

UNITS = ("lineage-backup.*",)
_TIME = r"([01]?\d|2[0-3]):[0-5]\d"
_RECIPIENT = r"age1[02-9ac-hj-np-z]{58}|ssh-(ed25519|rsa) [A-Za-z0-9+/=]+( .*)?"


def applies(host: Host) -> bool:
    return bool(components.kept(host))


def settings(host: Host) -> dict[str, Any]:
    kept = components.kept(host)
    advice = 'Write times of day in quotes, such as "02:30" or "02:30 14:30".'
    schedule = host.require("backup_schedule", host["backup_schedule"], rf"{_TIME}( +{_TIME})*", advice)
    return {
        "jobs": {component: job(host, component) for component in kept},
        "components": kept,
        "packages": packages(host, kept),
        "network": stack_host.network(host),
        "times": schedule.split(),
        "enabled": host["backup_enabled"],
        "fetch_dir": host["backup_fetch_dir"],
    }


def job(host: Host, component: str) -> dict[str, Any]:
    """What the agent needs to work on the component's data. ``host`` is its keeper."""
    for index, recipient in enumerate(host["backup_recipients"]):
        if not re.fullmatch(_RECIPIENT, recipient):  # it is not shown, as the usual slip is the private key
            host.fault(f"backup_recipients[{index}] is no public key. Write one that starts with age1 or ssh-.")
    if copy_to := host["backup_copy_to"]:
        advice = "Write user@host:folder or an absolute path. For a URL, use backup_command."
        host.require("backup_copy_to", copy_to, r"/.*|(\w[\w.-]*@)?(\w[\w.-]*|\[[\da-fA-F:]+\]):(?!//).+", advice)
    return {
        "component": component,
        "environment": host.environment,
        "connection": components.connection(host, component),
        "folder": folder(host),
        "keep": host.positive("backup_keep"),
        "recipients": host["backup_recipients"],
        "copy_to": copy_to,
        "command": host["backup_command"],
    }


def folder(host: Host) -> str:
    path = host.host_path("backup_dir", host["backup_dir"])
    if f"{path}/".startswith(("/tmp/", "/var/tmp/", "/run/")):
        host.fault(f"backup_dir is {path}, where files do not last. Use a folder under /var/backups or /srv.")
    return path


def packages(host: Host, kept: list[str]) -> list[str]:
    found = ["postgresql-client"] if any(components.is_external(host, component) for component in kept) else []
    found += ["age"] if host["backup_recipients"] else []
    return found + (["rsync", "openssh-client"] if host["backup_copy_to"] else [])
