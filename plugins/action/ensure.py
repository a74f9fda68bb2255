"""Renders templates and packs folders on the controller, for the module of the same name."""

from __future__ import annotations

import io
import tarfile
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ansible.template import trust_as_template

from ..module_utils.releases import dag_files, folder_release, project
from ..plugin_utils.action import RefusalError
from ..plugin_utils.transfer import TransferAction

_FILE_KEYS = ("content", "state", "target", "keep")
_UNIT_KEYS = ("name", "watch", "digest", "reload_on", "url")
Files = dict[str, tuple[bytes, int]]  # content and mode, by the path in a release


class ActionModule(TransferAction):
    def perform(self, args: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        args["files"] = [file for entry in args.get("files", ()) for file in self._files(dict(entry), task_vars)]
        args["units"] = [unit for entry in args.get("units", ()) for unit in _units(entry)]
        args["users"] = [user for entry in args.get("users", ()) for user in _users(dict(entry))]
        if not args.get("code"):
            return self.module(args, task_vars)
        code = dict(args["code"])
        folders, top = code.pop("folders"), code.pop("project", None)
        try:
            sources = project.files(Path(top), follow_links=True) if top else {}
            sources |= {name: file for part, path in folders.items() if path for name, file in _list(Path(path), part)}
            found = {name: (path.read_bytes(), folder_release.mode_of(path)) for name, path in sources.items()}
        except OSError as error:
            raise RefusalError(f"Cannot read {error.filename}: {error.strerror}.") from None
        found |= {name: (text.encode(), 0o644) for name, text in code.pop("contents", {}).items()}
        found |= {name: (text.encode(), 0o755) for name, text in code.pop("programs", {}).items()}
        manifest = {name: folder_release.checksum(*file) for name, file in found.items()}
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


def _list(folder: Path, prefix: str) -> Iterator[tuple[str, Path]]:
    """Links are followed: on the host there is nothing for them to point at."""
    for path in sorted(folder.iterdir()):
        if dag_files.is_litter(path):
            continue
        if path.is_dir():
            yield from _list(path, f"{prefix}/{path.name}")
        else:
            yield f"{prefix}/{path.name}", path


def _pack(found: Files, path: str) -> str:
    with tarfile.open(path, "w:gz", compresslevel=1) as tar:
        for name, (data, mode) in found.items():
            member = tarfile.TarInfo(name)
            member.size, member.mode = len(data), mode
            tar.addfile(member, io.BytesIO(data))
    return path
