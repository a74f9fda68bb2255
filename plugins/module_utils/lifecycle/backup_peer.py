"""A host as the peer of others: who may store copies on it, and how one comes back."""

from __future__ import annotations

import hashlib
import os
import re
import shlex
import shutil
from pathlib import Path
from typing import Any

from ..host import accounts, files, paths
from ..host.task import TaskError

ACCOUNT = "lineage-backup"


def receive(
    senders: list[dict[str, Any]], public: dict[str, str | None], check_mode: bool, root: Path = paths.ROOT
) -> dict[str, Any]:
    home, path = paths.under(root, paths.BACKUP_HOME), paths.under(root, paths.BACKUP_AUTHORIZED_KEYS)
    known = {name: key for key, name in re.findall(r'(?m)" (\S+ \S+) (\S+)$', files.read(path))}
    keys = {sender["name"]: public.get(sender["name"]) or known.get(sender["name"]) for sender in senders}
    allowed = [sender for sender in senders if keys[sender["name"]]]
    # sshd runs the forced command through the shell.
    account = {"name": ACCOUNT, "home": str(paths.BACKUP_HOME), "shell": "/bin/sh"}
    new = accounts.reconcile([], [account] if allowed else [], check_mode)["changed"]
    wanted: list[dict[str, Any]] = [{"path": str(home), "state": "absent"}]
    if allowed:
        # All of it is root's, so that the account cannot give itself another key.
        wanted = [{"path": str(folder), "state": "directory"} for folder in (home, path.parent)]
        wanted.append({"path": str(path), "content": "".join(_entry(one, keys[one["name"]]) for one in allowed)})
    for sender in allowed:
        folder = Path(sender["folder"])
        wanted.append({"path": str(folder.parent), "state": "directory"})
        wanted.append({"path": str(folder), "state": "directory", "mode": "0700", "owner": ACCOUNT, "group": ACCOUNT})
    result = files.reconcile(wanted, check_mode)
    held = {
        one["name"]: [name for name in one["components"] if _copies(one["folder"], f"{name}-{one['environment']}")]
        for one in senders
    }
    return result | {"changed": result["changed"] or new, "held": held}


def _entry(sender: dict[str, Any], key: str | None) -> str:
    options = [
        f"--{name.replace('_', '-')}={sender[name]}"
        for name in ("folder", "environment", "keep", "max_mb")
        if sender[name]
    ]
    command = shlex.join([str(paths.AGENT_COMMAND), "receive-backup", *options])
    return f'restrict,command="{command}" {key} {sender["name"]}\n'


def _copies(folder: str, start: str) -> list[Path]:
    """Oldest first."""
    found = (path for path in Path(folder).glob(f"{start}-*.tar.age") if not path.is_symlink())
    return sorted(found, key=lambda path: path.name.rpartition("-")[2])


def hand_out(folder: str, component: str, name: str | None, hand_over: str, check_mode: bool) -> dict[str, Any]:
    copies = _copies(folder, component)
    chosen = [path for path in copies if name in (None, path.name)]
    if not chosen:
        there = f"It has {', '.join(path.name for path in copies)}." if copies else "Check backup_peer and backup_dir."
        raise TaskError(f"restore_{component} asks for {name or 'a copy'}, but {folder} on the peer has none. {there}")
    return {"changed": False, "path": str(chosen[-1]), "handed_over": give(chosen[-1], hand_over)}


def give(archive: Path, target: str) -> dict[str, str]:
    """Files leave a host as the login user, who cannot read an archive. The target's folder is that user's own."""
    descriptor = os.open(target, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
    with open(descriptor, "wb") as copy, archive.open("rb") as original:
        shutil.copyfileobj(original, copy)
        os.fchown(descriptor, Path(target).parent.stat().st_uid, -1)
        original.seek(0)
        return {"name": archive.name, "sha256": hashlib.file_digest(original, "sha256").hexdigest()}
