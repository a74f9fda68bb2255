"""The memory and the cores that Marquez is sized for."""

from __future__ import annotations

import os
import re
from pathlib import Path

from ..host import files, paths
from ..host.paths import under

# A host that is a container sees its machine's memory, and its own limit here.
_LIMITS = (Path("/sys/fs/cgroup/memory.max"), Path("/sys/fs/cgroup/memory/memory.limit_in_bytes"))
_SIZED_FOR = re.compile(r"(?m)^# Sized for a host with (\d+) MB\.$")
_TOLERANCE = 0.05


def memory_mb(root: Path = paths.ROOT) -> int:
    limits = (files.read(under(root, path)).strip() for path in _LIMITS)
    machine = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    return min([machine, *(int(limit) for limit in limits if limit.isdigit())]) // 2**20


def measure(root: Path = paths.ROOT) -> dict[str, int]:
    """Another kernel reports a little more or less memory. Any rounding has an edge, so the last figure is kept."""
    found = memory_mb(root)
    last = _SIZED_FOR.search(files.read(under(root, paths.MARQUEZ_UNIT)))
    if last and abs(found - int(last[1])) <= _TOLERANCE * found:
        found = int(last[1])
    return {"memory_mb": found, "cores": len(os.sched_getaffinity(0))}
