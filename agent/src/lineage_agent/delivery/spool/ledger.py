"""The record that producers and the relay share: format version, size limit, usage and counters."""

import struct
import time
from dataclasses import dataclass

from lineage_agent.errors import AgentError

VERSION = 1
DEFAULT_MAX_BYTES = 1024**3

_MAGIC = b"OLSPOOL\n"
_RECORD = struct.Struct("<8s9q")
_LAST_STAMP = 8 * 10**18
SIZE = _RECORD.size


class FormatError(AgentError):
    """The spool was written by another version of the format."""


@dataclass(slots=True)
class Ledger:
    max_bytes: int = DEFAULT_MAX_BYTES
    used_bytes: int = 0
    stamp: int = 0
    delivered: int = 0
    repaired: int = 0
    set_aside: int = 0
    dropped: int = 0
    dropped_at: int = 0

    @classmethod
    def decode(cls, record: bytes) -> "Ledger":
        """A damaged record counts as a new one: it must not stop events."""
        if len(record) < SIZE or not record.startswith(_MAGIC):
            return cls()
        _, version, *values = _RECORD.unpack(record)
        if version != VERSION:
            raise FormatError(
                f"the spool has format version {version}, and this lineage-agent knows only version {VERSION}. "
                "Run the release that wrote it."
            )
        return cls(*values) if min(values) >= 0 and max(values) < _LAST_STAMP else cls()

    def encode(self) -> bytes:
        return _RECORD.pack(
            _MAGIC,
            VERSION,
            self.max_bytes,
            max(self.used_bytes, 0),
            self.stamp,
            self.delivered,
            self.repaired,
            self.set_aside,
            self.dropped,
            self.dropped_at,
        )

    def next_stamp(self) -> int:
        """The time in nanoseconds, except that it rises even when the clock is set back."""
        self.stamp = max(time.time_ns(), self.stamp + 1)
        return self.stamp

    def catch_up(self, stamp: int) -> None:
        """Move past a stamp found on disk, as after a power cut that lost the last update."""
        if self.stamp < stamp < _LAST_STAMP // 2:
            self.stamp = stamp

    def count_dropped(self, events: int = 1) -> None:
        self.dropped += events
        self.dropped_at = int(time.time())
