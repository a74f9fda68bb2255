"""Backups, on the hosts that keep secrets."""

import json
import re
from typing import TypedDict

from ...module_utils.host import paths
from ..inventory.hosts import Host, slug
from ..inventory.schema import shown
from ..model import components
from ..model.role import Document, File, Role

_WAYS_OUT = ("backup_copy_to", "backup_command", "backup_fetch_dir")
_RECIPIENT = r"age1[02-9ac-hj-np-z]{58}|ssh-(ed25519|rsa) [A-Za-z0-9+/=]+( .*)?"


class Settings(TypedDict):
    jobs: dict[str, Document]
    components: list[str]
    packages: list[str]
    times: list[str]
    enabled: bool
    fetch_dir: str | None
    needs_key: list[str]
    peer: str | None
    senders: list[Document]


class Keys(TypedDict):
    linked: bool
    login_keys: list[str]
    held_keys: list[str]
    host_keys: list[str]
    ports: list[int]


class Link(TypedDict):
    files: list[File]
    on: bool
    notices: list[str]


def applies(host: Host) -> bool:
    return bool(components.kept(host))


def settings(host: Host) -> Settings:
    kept = components.kept(host)
    senders = [name for name in components.secrets_hosts(host) if peer(host.stack.host(name)) == host.name]
    return {
        "jobs": {component: job(host, component) for component in kept},
        "components": kept,
        "packages": packages(host, kept) + (_sending_packages(host) if kept else []),
        "times": host.times_of_day("backup_schedule", host["backup_schedule"]),
        "enabled": host["backup_enabled"],
        "fetch_dir": host["backup_fetch_dir"],
        "needs_key": [name for name in _WAYS_OUT if kept and host[name] and not host["backup_recipients"]],
        "peer": peer(host),
        "senders": [_sender(host, name) for name in senders],
    }


def peer(host: Host) -> str | None:
    """The host that gets copies of this one's archives."""
    if not components.kept(host):
        return None
    chosen, others = host["backup_peer"], _others(host)
    # A name that is set for all hosts also reaches the one that it names, which then has the default.
    if not chosen or chosen == host.name:
        return others[0] if others else None
    if chosen != "none" and chosen not in others:
        host.fault(
            f"backup_peer is {shown(chosen)}, which is no other Airflow or Marquez host. "
            f"Write {' or '.join([*others[:5], 'none'])}."
        )
    return chosen if chosen in others else None


def link(host: Host, mine: Keys, theirs: Keys | None) -> Link:
    """The files with which the host reaches its peer, from what the module backup_keys found on both."""
    name = peer(host)
    off = [File(path=f"{paths.BACKUP_ACCESS}/{file}", state="absent") for file in ("peer.json", "known_hosts")]
    if not name:
        return {"files": off, "on": False, "notices": []}
    if not theirs:  # it is away, or left out by --limit
        waiting = f"{host.name} sends no backups to {name} yet. That starts when site.yml runs on both."
        return {"files": [], "on": False, "notices": [] if mine["linked"] else [waiting]}
    # A copy that its holder can open would give that host every secret of this one.
    recipients = host["backup_recipients"] or [key for key in mine["login_keys"] if key not in theirs["held_keys"]]
    if not recipients:
        keyless = (
            f"{host.name} sends no backups to {name}, for want of a key to encrypt them with: no plain ed25519 or RSA "
            f"key logs in to {host.name} whose private half is not on {name}. "
            "Set backup_recipients, or backup_peer: none."
        )
        return {"files": off, "on": False, "notices": [keyless]}
    other = host.stack.host(name)
    port = int(other.raw.get("ansible_port") or 22)
    # ansible_port belongs to ansible_host. It may be a forwarded port, which stack_address does not have.
    if port not in theirs["ports"] and (other["stack_address"] or not other.raw.get("ansible_port")):
        port = theirs["ports"][0]
    access = json.dumps({"name": name, "address": other.address, "port": port, "recipients": recipients})
    contents = {"known_hosts": "".join(f"peer {key}\n" for key in theirs["host_keys"]), "peer.json": access + "\n"}
    files = [File(path=f"{paths.BACKUP_ACCESS}/{file}", content=text, mode="0600") for file, text in contents.items()]
    return {"files": files, "on": True, "notices": []}


def copies_folder(host: Host) -> str:
    return f"{folder(host)}-copies"


def copies_of(host: Host, sender: str) -> str:
    return f"{copies_folder(host)}/{slug(sender)}"


def copy_notice(host: Host) -> str | None:
    if not components.kept(host) or peer(host) or host["backup_copy_to"] or host["backup_command"]:
        return None
    return f"The backups of {host.name} lie only on that host: set backup_copy_to or backup_command to send them away."


def _others(host: Host) -> list[str]:
    return [name for name in components.members(host) if name != host.name]


def _sender(host: Host, name: str) -> Document:
    sender = host.stack.host(name)
    return {
        "name": name,
        "folder": copies_of(host, name),
        "components": components.kept(sender),
        "environment": sender.environment,
        "keep": sender.positive("backup_keep"),
        "max_mb": sender.positive("backup_max_mb"),
    }


def _sending_packages(host: Host) -> list[str]:
    found = ["age"] if peer(host) or any(host[name] for name in _WAYS_OUT) else []
    found += ["openssh-client"] if peer(host) or host["backup_copy_to"] else []
    return found + (["rsync"] if host["backup_copy_to"] else [])


def job(host: Host, component: str) -> Document:
    """What the agent needs to work on the component's data. ``host`` is its secrets host."""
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
        "max_mb": host.positive("backup_max_mb"),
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
    return found + (["age"] if host["backup_recipients"] else [])


ROLE = Role(applies, settings, units=("lineage-backup.*",))
