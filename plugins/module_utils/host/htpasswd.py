"""nginx's file of readers."""

from __future__ import annotations

import secrets
from pathlib import Path
from typing import Any

from . import files
from .task import run


def reconcile(path: str, group: str, logins: dict[str, str], check_mode: bool) -> dict[str, Any]:
    return files.reconcile([_entry(path, group, logins, check_mode)], check_mode)


def with_admin(path: str, group: str, passwords: dict[str, str], admin_file: str, check_mode: bool) -> dict[str, Any]:
    """Unless ``passwords`` has one for admin, it is the one in ``admin_file``, or else a new one."""
    admin = passwords.get("admin") or files.read(Path(admin_file)).removesuffix("\n") or secrets.token_urlsafe(18)
    kept = {"path": admin_file, "content": f"{admin}\n", "mode": "0600", "secret": True}
    return files.reconcile([kept, _entry(path, group, {"admin": admin} | passwords, check_mode)], check_mode)


def _entry(path: str, group: str, logins: dict[str, str], check_mode: bool) -> dict[str, Any]:
    lines = files.read(Path(path)).splitlines()
    salts = {
        name: hashed.split("$")[2] for name, _, hashed in (line.partition(":") for line in lines) if "$6$" in hashed
    }
    content = ""
    for name, password in logins.items():
        # With its old salt, an unchanged password gives the same line.
        command = ["openssl", "passwd", "-6", "-stdin", "-salt", salts.get(name) or secrets.token_hex(8)]
        hashed = run(command, None if check_mode else "Cannot hash a password:", stdin=f"{password}\n").stdout
        content += f"{name}:{hashed}"
    return {"path": path, "content": content, "group": group, "mode": "0640", "secret": True}
