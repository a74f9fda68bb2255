"""Removes files without waiting for the disk.

Freeing a file's blocks can take longer than delivering its event, above all on cloud disks mounted
with "discard". An open file keeps its blocks. So the name goes at once, which keeps removals in order,
and another thread closes the file.
"""

import functools
import itertools
import os
import queue
import threading
import time
from contextlib import suppress

from lineage_agent.base.folder import Folder

_GATHER_SECONDS = 0.02
_MAX_OPEN = 200


def remove(folder: Folder, name: str) -> None:
    waiting, fd = _closer(), None
    if waiting.qsize() < _MAX_OPEN:
        with suppress(OSError):
            fd = os.open(name, os.O_PATH | os.O_NOFOLLOW, dir_fd=folder.fd)
    try:
        folder.remove(name)
    finally:
        if fd is not None:
            waiting.put(fd)


@functools.cache
def _closer() -> queue.SimpleQueue[int]:
    waiting: queue.SimpleQueue[int] = queue.SimpleQueue()
    threading.Thread(target=_close_forever, args=(waiting,), daemon=True).start()
    return waiting


def _close_forever(waiting: queue.SimpleQueue[int]) -> None:
    while True:
        batch = [waiting.get()]
        time.sleep(_GATHER_SECONDS)
        batch += [waiting.get() for _ in range(waiting.qsize())]
        # Consecutive descriptors close in one call. Each call competes with delivery for the interpreter.
        for _, run in itertools.groupby(enumerate(sorted(batch)), lambda pair: pair[1] - pair[0]):
            fds = [fd for _, fd in run]
            os.closerange(fds[0], fds[-1] + 1)
