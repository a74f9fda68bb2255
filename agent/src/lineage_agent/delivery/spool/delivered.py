"""Delivered events, kept in compressed segments so that they can be sent again."""

import json
import os
import re
import time
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress

from lineage_agent.base.folder import Folder, ForeignFileError, write_all
from lineage_agent.delivery.spool.layout import DELIVERED, MAX_EVENT_BYTES, Spool

DAY = 24 * 3600
DEFAULT_DAYS = 14
LEAST_DAYS = 2

_SEGMENT = re.compile(r"[0-9]{19}\.gz")
_LINE = re.compile(rb"([0-9]{1,12})\t")
_GAP = "gap.json"
_SEGMENT_SECONDS = 3600
_SEGMENT_BYTES = 8 * 1024**2
_GZIP = 16 + zlib.MAX_WBITS
_CHUNK = 64 * 1024
# Masking writes an event anew, and escapes can triple its size.
_LONGEST_LINE = 4 * MAX_EVENT_BYTES


class Writer:
    """Never appends to another writer's segment, since a kill may have cut its end."""

    def __init__(self, spool: Spool) -> None:
        self._spool = spool
        self._fd: int | None = None
        self._name = ""
        self._packer = zlib.compressobj()
        self._opened_at = 0.0
        self._size = 0

    def append(self, body: bytes) -> None:
        now = time.time()
        if self._size >= _SEGMENT_BYTES or not 0 <= now - self._opened_at < _SEGMENT_SECONDS:
            self.close()
        try:
            if self._fd is None:
                self._fd = self._open(now)
            # In JSON, a line break can only stand between values.
            line = b"%d\t%s\n" % (now, body.replace(b"\n", b" "))
            packed = self._packer.compress(line) + self._packer.flush(zlib.Z_SYNC_FLUSH)
            write_all(self._fd, packed)
            self._size += len(packed)
        except OSError:
            self._abandon()
            raise

    def close(self) -> None:
        if self._fd is not None:
            with suppress(OSError):
                write_all(self._fd, self._packer.flush())
            self._abandon()

    def _open(self, now: float) -> int:
        folder = self._spool.folder(DELIVERED)
        # Segments stay in order when the clock is set back.
        last = max((int(name[:19]) for name in segments(folder)), default=0)
        self._name = f"{max(time.time_ns(), last + 1):019d}.gz"
        self._packer, self._opened_at, self._size = zlib.compressobj(1, wbits=_GZIP), now, 0
        return folder.create(self._name)

    def _abandon(self) -> None:
        if self._fd is not None:
            os.close(self._fd)
            self._fd = None
            if not self._size:
                self._spool.folder(DELIVERED).remove(self._name)


def segments(folder: Folder) -> list[str]:
    return sorted(filter(_SEGMENT.fullmatch, folder.names()))


def read(folder: Folder, name: str) -> Iterator[tuple[int, bytes]]:
    """Each whole event with the time of its delivery, up to where the segment is cut or damaged."""
    try:
        fd, _ = folder.open_file(name, os.O_RDONLY)
    except (FileNotFoundError, ForeignFileError):
        return
    unpacker, rest = zlib.decompressobj(_GZIP), b""
    with open(fd, "rb", buffering=0) as file, suppress(zlib.error):
        while not unpacker.eof and len(rest) < _LONGEST_LINE:
            # Small steps, because an error withholds all that its step has unpacked.
            packed = unpacker.unconsumed_tail or file.read(512)
            if not (unpacked := unpacker.decompress(packed, _CHUNK)) and not packed:
                return
            *lines, rest = (rest + unpacked).split(b"\n") if b"\n" in unpacked else [rest + unpacked]
            for line in lines:
                if head := _LINE.match(line):
                    yield int(head[1]), line[head.end() :]


def trim(spool: Spool, days: int, limit: Callable[[int], int]) -> None:
    """Remove the oldest segments. `limit` is given the size of all, and returns what they may take."""
    if not (folder := spool.existing(DELIVERED)):
        return
    found = {}
    for name in segments(folder):
        with suppress(FileNotFoundError):
            found[name] = os.stat(name, dir_fd=folder.fd, follow_symlinks=False)
    size = sum(file.st_size for file in found.values())
    allowed, newest, removed_until = limit(size), max(found, default=""), 0.0
    for name, file in found.items():
        # The newest one may be open, and then its removal would free nothing.
        if file.st_mtime > time.time() - days * DAY and (size <= allowed or name == newest):
            break
        folder.remove(name)
        size -= file.st_size
        removed_until = max(removed_until, file.st_mtime)
    if removed_until:
        note_gap(spool, removed_until)


def note_gap(spool: Spool, until: float) -> None:
    if int(until) > gap_until(spool):
        with suppress(OSError):
            spool.folder(DELIVERED).write(_GAP, json.dumps({"until": int(until)}).encode() + b"\n")


def gap_until(spool: Spool) -> int:
    """When the last event was delivered that is not kept, or 0."""
    until = spool.read_json(_GAP, DELIVERED).get("until")
    return max(0, min(until, int(time.time()))) if isinstance(until, int) else 0
