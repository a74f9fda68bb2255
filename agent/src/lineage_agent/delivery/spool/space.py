"""How much of its disk a spool may take."""

import os

from lineage_agent.delivery.spool import names

LEAST_BACKLOG_BYTES = 2 * 1024**3

_RESERVE = 0.10
# Above the reserve, so that delivered events make room before the backlog reaches its limit.
_RESERVE_BESIDE_DELIVERED = 0.12
_DELIVERED_SHARE = 0.10
_LEAST_DELIVERED_BYTES = 256 * 1024**2


def backlog_limit(disk: os.statvfs_result, backlog_bytes: int) -> int:
    room = (disk.f_bavail - disk.f_blocks * _RESERVE) * disk.f_frsize
    # Some file systems, such as Btrfs, have no fixed number of inodes, and report none.
    if disk.f_files:
        room = min(room, (disk.f_favail - disk.f_files * _RESERVE) * names.BLOCK)
    return max(LEAST_BACKLOG_BYTES, backlog_bytes + int(room))


def delivered_limit(disk: os.statvfs_result, kept_bytes: int, chosen: int | None) -> int:
    size, available = disk.f_blocks * disk.f_frsize, kept_bytes + disk.f_bavail * disk.f_frsize
    # A large disk that others have filled to its reserve still has room for some.
    room = max(available - size * _RESERVE_BESIDE_DELIVERED, min(_LEAST_DELIVERED_BYTES, available / 4))
    return int(min(chosen or size * _DELIVERED_SHARE, room))
