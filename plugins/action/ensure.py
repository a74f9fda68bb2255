"""Renders templates and packs folders on the controller, for the module of the same name."""

from __future__ import annotations

import hashlib
import io
import tarfile
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ansible.template import trust_as_template

from ..plugin_utils.action import RefusalError
from ..plugin_utils.transfer import TransferAction

_FILE_KEYS = ("content", "state", "target", "keep")
_UNIT_KEYS = ("name", "watch", "digest", "reload_on", "url")
_SKIPPED = ("__pycache__", ".git", ".venv", ".mypy_cache", ".pytest_cache", ".ruff_cache", ".DS_Store")
Files = dict[str, tuple[bytes, int]]  # content and mode, by the path in a release


class ActionModule(TransferAction):
    def perform(self, args: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        args["files"] = [file for entry in args.get("files", ()) for file in self._files(dict(entry), task_vars)]
        args["units"] = [unit for entry in args.get("units", ()) for unit in _units(entry)]
        args["users"] = [user for entry in args.get("users", ()) for user in _users(dict(entry))]
        if not args.get("code"):
            return self.module(args, task_vars)
        code = dict(args["code"])
        folders = code.pop("folders")
        try:
            found = {name: file for part, path in folders.items() if path for name, file in _read(Path(path), part)}
        except OSError as error:
            raise RefusalError(f"Cannot read {error.filename}: {error.strerror}.") from None
        found |= {name: (text.encode(), 0o644) for name, text in code.pop("contents", {}).items()}
        manifest = {name: f"{hashlib.sha256(data).hexdigest()} {mode:o}" for name, (data, mode) in found.items()}
        args["code"] = code | {"manifest": manifest, "parts": list(folders)}
        with tempfile.NamedTemporaryFile() as archive:
            return self.upload(args, task_vars, lambda: _pack(found, archive.name))

    def _files(self, entry: dict[str, Any], task_vars: dict[str, Any]) -> Iterator[dict[str, Any]]:
        repeated, template = "each" in entry, entry.pop("template", None)
        for item in entry.pop("each", [{}]) if entry.pop("if", True) else []:
            if not item.get("if", True):
                continue
            file = entry | {key: item[key] for key in _FILE_KEYS if key in item}
            if repeated:
                file["path"] = entry["path"].format_map(item)
            if template:
                path = self._find_needle("templates", template)  # type: ignore[no-untyped-call]
                source = trust_as_template(self._loader.get_text_file_contents(path))
                templar = self._templar.copy_with_new_env(available_variables=task_vars | {"item": item})
                file["content"] = templar.template(source, escape_backslashes=False) or ""
            yield file


def _units(entry: dict[str, Any]) -> list[dict[str, Any]]:
    if list(entry) != ["each"]:
        return [entry]
    return [{key: item[key] for key in _UNIT_KEYS if key in item} for item in entry["each"]]


def _users(entry: dict[str, Any]) -> list[dict[str, Any]]:
    names = entry.pop("each", None)
    return [entry] if names is None else [entry | {"name": name} for name in names]


def _read(folder: Path, prefix: str) -> Iterator[tuple[str, tuple[bytes, int]]]:
    """Links are followed: on the host there is nothing for them to point at."""
    for path in sorted(folder.iterdir()):
        if path.name in _SKIPPED or path.suffix == ".pyc":
            continue
        if path.is_dir():
            yield from _read(path, f"{prefix}/{path.name}")
        else:
            yield f"{prefix}/{path.name}", (path.read_bytes(), 0o755 if path.stat().st_mode & 0o100 else 0o644)


def _pack(found: Files, path: str) -> str:
    with tarfile.open(path, "w:gz", compresslevel=1) as tar:
        for name, (data, mode) in found.items():
            member = tarfile.TarInfo(name)
            member.size, member.mode = len(data), mode
            tar.addfile(member, io.BytesIO(data))
    return path
