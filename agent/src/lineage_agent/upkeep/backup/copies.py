"""Sends an archive away from its host, and never unencrypted."""

import json
import subprocess
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import IO, Any

from lineage_agent.base.files import locked
from lineage_agent.errors import AgentError
from lineage_agent.upkeep.backup import archive
from lineage_agent.upkeep.backup.job import Job, workspace

ACCOUNT = "lineage-backup"
_SSH_OPTIONS = (
    "BatchMode=yes",
    "ConnectTimeout=30",
    "ServerAliveInterval=60",
    "IdentitiesOnly=yes",
    "IdentityAgent=none",
    "StrictHostKeyChecking=yes",
    "UpdateHostKeys=no",
    "GlobalKnownHostsFile=/dev/null",
    "HostKeyAlias=peer",
)


def send(job: Job, path: Path, peer_only: bool = False) -> tuple[list[str], list[str]]:
    """The places that got the archive, and what went wrong at the others."""
    ways: list[tuple[str, str, list[str], Callable[[Path], None]]] = []
    if (settings := job.access / "peer.json").exists():
        peer = json.loads(settings.read_bytes())
        ways.append(("backup_peer", peer["name"], peer["recipients"], partial(_to_peer, job, peer)))
    if job.copy_to and not peer_only:
        ways.append(("backup_copy_to", job.copy_to, job.login_keys(), partial(_rsync, job.copy_to)))
    if job.command and not peer_only:  # its arguments may hold a secret, so they are not the place's name
        ways.append(
            ("backup_command", "backup_command", job.login_keys(), lambda copy: _run([*job.command, str(copy)]))
        )
    places, failures = [], []
    for variable, place, keys, deliver in ways:
        try:
            with encrypted(job, path, keys) as copy:
                deliver(copy)
        except AgentError as error:
            failures.append(f"Check {variable}: {error}")
        else:
            places.append(place)
    return places, failures


@contextmanager
def encrypted(job: Job, path: Path, keys: list[str]) -> Iterator[Path]:
    """The archive itself if that is encrypted, or else a copy for ``keys`` that lasts as long as the block."""
    if archive.is_encrypted(path):
        yield path
        return
    if not keys:
        raise AgentError("no key is known to encrypt the copy with. Set backup_recipients, and run site.yml.")
    with locked(Path(job.folder)), workspace(Path(job.folder, ".outgoing")) as work:
        copy = work / f"{path.name}.age"
        archive.encrypt(path, keys, copy)
        yield copy


def _to_peer(job: Job, peer: dict[str, Any], copy: Path) -> None:
    options = [*_SSH_OPTIONS, f'UserKnownHostsFile="{job.access / "known_hosts"}"']
    ssh = ["ssh", "-T", "-F/dev/null", "-i", str(job.access / "key"), *(f"-o{option}" for option in options)]
    offer = f"{copy.name} {copy.stat().st_size} {archive.checksum(copy)}"
    with copy.open("rb") as file:
        _run([*ssh, f"-p{peer['port']}", f"-l{ACCOUNT}", "--", peer["address"], offer], file)


def _rsync(destination: str, copy: Path) -> None:
    rsync = ["rsync", "--perms", "--times", "--timeout=600", "--rsh=ssh -o BatchMode=yes -o ConnectTimeout=30"]
    _run([*rsync, "--", str(copy), f"{destination.rstrip('/')}/"])


def _run(command: list[str], stdin: int | IO[bytes] = subprocess.DEVNULL) -> None:
    try:
        done = subprocess.run(command, stdin=stdin, capture_output=True, text=True, errors="replace")
    except OSError as error:
        raise AgentError(f"cannot run {command[0]}: {error.strerror}") from None
    if done.returncode:
        lines = (done.stderr or done.stdout).strip().splitlines()[-10:]
        raise AgentError("\n".join([f"{command[0]} ended with status {done.returncode}.", *lines]))
