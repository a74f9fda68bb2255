"""Secrets that are generated once and kept on a host, one file each, for root alone."""

from __future__ import annotations

import base64
import glob
import secrets
from contextlib import nullcontext
from pathlib import Path
from typing import Any

from . import files, paths
from .task import TaskError, locked


def reconcile(
    wanted: list[dict[str, Any]], data: list[str], generate: bool, optional: bool, check_mode: bool
) -> dict[str, Any]:
    writing = generate and not check_mode
    if writing:
        paths.SECRETS.mkdir(mode=0o700, parents=True, exist_ok=True)
    with locked(paths.SECRETS) if writing else nullcontext():
        stored = {item["name"]: _read(paths.SECRETS / item["name"]) for item in wanted}
        missing = [item for item in wanted if not (stored[item["name"]] or item.get("value"))]
        if problem := _problem(missing, data, generate or check_mode):
            if optional:
                return {"changed": False, "problem": problem}
            raise TaskError(problem)
        values, earlier = {}, {}
        for item in wanted:
            name = item["name"]
            # A reader gets what is in use, even where the inventory already has the next value.
            choices = (item.get("value"), stored[name]) if generate else (stored[name], item.get("value"))
            values[name] = choices[0] or choices[1] or _generate(item.get("kind"))
            if item.get("kind") == "fernet":
                earlier[name] = _earlier_keys(name, stored[name], values[name], writing)
            if writing and values[name] != stored[name]:
                files.write(paths.SECRETS / name, f"{values[name]}\n", 0o600)
    changed = generate and values != stored
    public = {"ca_cert": files.read(paths.HOST_CA) or None, "restored": files.read_json(paths.MARQUEZ_RESTORED)}
    return {"changed": changed, "problem": None, "secrets": values, "earlier": earlier, **public}


def _problem(missing: list[dict[str, Any]], data: list[str], may_generate: bool) -> str | None:
    lost = [item["name"] for item in missing if item.get("bound")]
    found = [path for pattern in data for path in glob.glob(pattern)]
    if lost and found:
        return (
            f"{paths.SECRETS} lacks {', '.join(lost)}, although {found[0]} shows that this host has data. "
            "A new secret would lock that data away. Put the files back from a backup, "
            "or give the values in the inventory."
        )
    if missing and not may_generate:
        return f"{missing[0]['name']} is missing from {paths.SECRETS}. Run site.yml on this host first."
    return None


def _earlier_keys(name: str, stored: str | None, current: str, writing: bool) -> list[str]:
    """Replaced keys still decrypt, so that a rotation that stops half-way, and older dumps, lose nothing."""
    path = paths.SECRETS / f"{name}.earlier"
    known = (_read(path) or "").split()
    if stored and stored != current and stored not in known:
        known.insert(0, stored)
        if writing:
            files.write(path, "\n".join(known) + "\n", 0o600)
    return [key for key in known if key != current]


def _read(path: Path) -> str | None:
    return path.read_bytes().decode().removesuffix("\n") if path.is_file() else None


def _generate(kind: str | None) -> str:
    if kind == "fernet":
        return base64.urlsafe_b64encode(secrets.token_bytes(32)).decode()
    return secrets.token_hex(32 if kind == "key" else 16)
