"""The waiting events that have no room in memory, summed up in a fixed size."""

import heapq
from array import array

from lineage_agent.delivery.relay.claims import EXCLUSIVE
from lineage_agent.delivery.relay.order import Entry
from lineage_agent.delivery.spool import names

_SLOT_BITS = 20
_MASK = 2**_SLOT_BITS - 1
_RECENT_NAMES = 1000
_READ_DATASETS = 10_000


class Overflow:
    """Tells whether a later event may pass them all. It can err, but only by making that event wait.

    It is a Bloom filter whose slots hold the time of the last event that touched them. Events leave oldest first, so
    a slot is free again once they have left up to its time.
    """

    def __init__(self) -> None:
        self._slots = array("I", [0]) * (_MASK + 1)
        self._left_until = 1
        self._read_modes: dict[int, int] = {}
        # A producer's file can appear after later ones. So the newest are known by name, and the others are counted.
        self._recent: list[str] = []
        self._recent_set: set[str] = set()
        self._horizon = ""
        self._count = 0

    def __len__(self) -> int:
        return self._count

    def __contains__(self, name: str) -> bool:
        return name <= self._horizon or name in self._recent_set

    def add(self, entry: Entry) -> None:
        slots, at = self._slots, _time(entry.name)
        keys = [] if entry.run is None else [entry.run]
        for key, mode in entry.claims.modes.items():
            if mode != EXCLUSIVE and len(self._read_modes) < _READ_DATASETS:
                self._read_modes.setdefault(key, mode)
            keys.append(~key if self._is_plain_read(key, mode) else key)
        for key in keys:
            for slot in _slots_of(key):
                if slots[slot] < at:
                    slots[slot] = at
        self._left_until = min(self._left_until, at)
        self._count += 1
        self._recent_set.add(entry.name)
        heapq.heappush(self._recent, entry.name)
        if len(self._recent) > _RECENT_NAMES:
            oldest = heapq.heappop(self._recent)
            self._recent_set.discard(oldest)
            self._horizon = max(self._horizon, oldest)

    def remove_oldest(self, name: str) -> None:
        self._left_until = _time(name)
        self._count -= 1

    def blocks(self, entry: Entry) -> bool:
        for key, mode in entry.claims.modes.items():
            if self._has(key) or (not self._is_plain_read(key, mode) and self._has(~key)):
                return True
        return any(run is not None and self._has(run) for run in (entry.run, entry.parent_run))

    def _is_plain_read(self, key: int, mode: int) -> bool:
        return self._read_modes.get(key) == mode

    def _has(self, key: int) -> bool:
        return all(self._slots[slot] >= self._left_until for slot in _slots_of(key))


def _slots_of(key: int) -> tuple[int, int, int]:
    return key & _MASK, key >> _SLOT_BITS & _MASK, key >> 2 * _SLOT_BITS & _MASK


def _time(name: str) -> int:
    """In steps of two seconds, which fit a slot."""
    return (names.stamp(name) >> 31) + 1
