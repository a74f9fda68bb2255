"""Adds files and lines to software that someone else installed, and takes exactly those away again.

The owner's lines are never edited. Ours stand in one block at the end of a file, where they win. A record on the host
names every addition, so a later play removes it even after the inventory has changed.
"""

from __future__ import annotations

import base64
import hashlib
import os
import re
import stat
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from ..host import files
from ..host.masking import is_secret_name, mask_text
from ..host.paths import STATE as RECORDS
from ..host.task import TaskError
from . import records

_BEGIN = b"# BEGIN lineage.stack. Put your own lines above, then run site.yml: lines in here win, and are rewritten.\n"
_END = b"# END lineage.stack\n"
# The blank line ends a last line that has no newline, or that a backslash continues.
_GAP = b"\n\n"
_BLOCK = re.compile(rb"(?ms)\n{0,2}^# BEGIN lineage\.stack\b[^\n]*\n(.*?)^# END lineage\.stack\r?(?:\n|\Z)")
_MAY_HOLD_SECRETS = re.compile(r"(?i)headers|url-?params")


@dataclass(frozen=True)
class File:
    """`source` identifies what the content is made from. `content` is called only when that has changed."""

    source: str
    content: Callable[[], bytes]
    mode: int = 0o644
    owner: tuple[int, int] | None = None
    shown: str = "(not shown)\n"

    @classmethod
    def text(cls, text: str, group: int | None = None) -> File:
        """With `group`, a secret that only that group may read."""
        if group is None:
            return cls(digest(text.encode()), text.encode, shown=text)
        return cls(digest(text.encode()), text.encode, 0o640, (os.geteuid(), group))


@dataclass
class Wanted:
    files: dict[Path, File] = field(default_factory=dict)
    blocks: dict[Path, str] = field(default_factory=dict)


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def owners_text(path: Path) -> str:
    """A file without our block."""
    return _without_block(_read(path) or b"").decode(errors="replace")


def _read(path: Path) -> bytes | None:
    return path.read_bytes() if path.is_file() else None


def _block_in(content: bytes | None) -> str:
    return "".join(body.decode(errors="replace") for body in _BLOCK.findall(content or b""))


def _without_block(content: bytes) -> bytes:
    def gap(match: re.Match[bytes]) -> bytes:
        before, after = content[: match.start()], content[match.end() :]
        return b"\n" if before and after and not before.endswith(b"\n") else b""

    return _BLOCK.sub(gap, content)


def _with_block(content: bytes, block: str) -> bytes:
    return content + (_GAP if content else b"") + _BEGIN + block.encode() + _END


@dataclass(frozen=True)
class _Version:
    """One path's content, or None for no file."""

    content: bytes | None
    mode: int = 0o644
    owner: tuple[int, int] = (-1, -1)

    @classmethod
    def of(cls, path: Path) -> _Version:
        if not path.is_file():
            return cls(None)
        found = path.stat()
        return cls(path.read_bytes(), stat.S_IMODE(found.st_mode), (found.st_uid, found.st_gid))

    def put(self, path: Path) -> None:
        if self.content is None:
            path.unlink(missing_ok=True)
        else:
            files.write(path, self.content, self.mode, self.owner)


@dataclass
class _Record:
    files: dict[str, list[str]] = field(default_factory=dict)  # the source and the digest of each
    blocks: list[str] = field(default_factory=list)
    created: list[str] = field(default_factory=list)
    notes: dict[str, Any] = field(default_factory=dict)


class Additions:
    """What one role has added to this host. `notes` are the role's own, and keep the record alive."""

    def __init__(self, role: str) -> None:
        self._path = RECORDS / f"{role}.json"
        self._record = records.load(self._path, _Record)
        self.notes = self._record.notes
        self._undo: tuple[dict[Path, _Version], _Record] = ({}, self._record)

    def owns(self, path: Path) -> bool:
        return str(path) in self._record.files

    def snapshot(self) -> dict[str, Any]:
        """The additions as they are now, in a form that `notes` can hold and `wanted_from` reads."""
        stored = {
            name: [source, base64.b64encode(found.content).decode(), found.mode, found.owner]
            for name, (source, _) in self._record.files.items()
            if (found := _Version.of(Path(name))).content is not None
        }
        blocks = {name: block for name in self._record.blocks if (block := _block_in(_read(Path(name))))}
        return {"files": stored, "blocks": blocks}

    def apply(self, wanted: Wanted, check_mode: bool) -> list[dict[str, str]]:
        """Returns a diff for each path that changes. It shows none of the owner's lines, which may be secret."""
        # A listener that is named but missing fails every job. So files come before the blocks, and go after them.
        blocks = {path.resolve(): block for path, block in wanted.blocks.items()}
        stale_files = {path: file for path, file in wanted.files.items() if not self._is_current(path, file)}
        edits = self._edits(dict.fromkeys(map(Path, self._record.blocks), "") | blocks)
        gone = [path for path in map(Path, self._record.files) if path not in wanted.files and path.is_file()]
        diffs = [_diff(path, "(older)\n" * path.exists(), file.shown) for path, file in stale_files.items()]
        diffs += [_diff(path, _block_in(_read(path)), _block_in(new.content)) for path, new in edits.items()]
        diffs += [_diff(path, "present\n", "") for path in gone]
        if check_mode:
            return diffs

        made = {path: _Version(file.content(), file.mode, file.owner or (-1, -1)) for path, file in stale_files.items()}
        changes = made | edits | dict.fromkeys(gone, _Version(None))
        self._undo = ({path: _Version.of(path) for path in changes}, replace(self._record))
        folders = records.new_folders([*made, *edits])
        created = {*self._record.created, *(str(path) for path in (*folders, *edits) if not path.exists())}
        sums = {str(path): [wanted.files[path].source, digest(new.content or b"")] for path, new in made.items()}
        self._record.files = self._record.files | sums
        self._record.blocks = sorted({*self._record.blocks, *map(str, blocks)})
        self._record.created = sorted(created)
        self.save()
        for folder in sorted(folders):
            folder.mkdir()
            _like_parent(folder)
        for path, version in changes.items():
            new = path in edits and not path.exists()
            version.put(path)
            if new:
                _like_parent(path)
        self._record.files = {str(path): self._record.files[str(path)] for path in wanted.files}
        self._record.blocks = sorted(map(str, blocks))
        self._tidy()
        return diffs

    def undo(self) -> None:
        """Takes back the last `apply`, byte for byte."""
        versions, record = self._undo
        for path, version in reversed(versions.items()):
            version.put(path)
        self._record = replace(record, created=sorted({*record.created, *self._record.created}))
        self._tidy()

    def save(self) -> None:
        records.save(self._path, self._record)

    def _is_current(self, path: Path, file: File) -> bool:
        found = _Version.of(path)
        if found.content is None:
            return False
        if not self.owns(path):
            raise TaskError(f"{path} exists, and this collection did not write it. Move it away.")
        same = self._record.files[str(path)] == [file.source, digest(found.content)]
        return same and found.mode == file.mode and file.owner in (None, found.owner)

    def _edits(self, blocks: dict[Path, str]) -> dict[Path, _Version]:
        edits = {}
        for path, block in blocks.items():
            old = _Version.of(path)
            own = _without_block(old.content or b"")
            if re.search(rb"(?m)^# BEGIN lineage\.stack\b", own):
                raise TaskError(f"{path} has a BEGIN lineage.stack line without its END. Remove what is left of it.")
            new: bytes | None = _with_block(own, block) if block else own
            if not new and (old.content is None or str(path) in self._record.created):
                new = None
            if new != old.content:
                edits[path] = _Version(new, old.mode, old.owner)
        return edits

    def _tidy(self) -> None:
        """Removes the folders that we made, once they are empty."""
        for name in sorted(self._record.created, reverse=True):
            with suppress(OSError):
                os.rmdir(name)
        in_use = [*self._record.files, *self._record.blocks]
        self._record.created = [
            name for name in self._record.created if any(Path(path).is_relative_to(name) for path in in_use)
        ]
        self.save()


def wanted_from(snapshot: dict[str, Any]) -> Wanted:
    def file(source: str, content: str, mode: int, owner: list[int]) -> File:
        return File(source, lambda: base64.b64decode(content), mode, (owner[0], owner[1]))

    return Wanted(
        {Path(name): file(*parts) for name, parts in snapshot["files"].items()},
        {Path(name): block for name, block in snapshot["blocks"].items()},
    )


def _like_parent(path: Path) -> None:
    """The software's owner can go on editing its settings."""
    parent = path.parent.stat()
    os.chown(path, parent.st_uid, parent.st_gid)


def _shown(line: re.Match[str]) -> str:
    hidden = is_secret_name(line[1]) or _MAY_HOLD_SECRETS.search(line[1])
    return f"{line[1]}=(hidden)" if hidden else mask_text(line[0])


def _diff(path: Path, before: str, after: str) -> dict[str, str]:
    before, after = (re.sub(r"(?m)^([^=\n]*)=.*$", _shown, text) for text in (before, after))
    return {"before_header": str(path), "after_header": str(path), "before": before, "after": after}
