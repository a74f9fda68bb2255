"""The agent's one way to write a file whole, to add a line to one, and to lock one."""

import fcntl
import os
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from lineage_agent.base.folder import Folder, write_all
from lineage_agent.errors import AgentError


def write(path: Path, content: bytes, mode: int = 0o600, gid: int = -1) -> None:
    with closing(Folder.open(path.parent)) as folder:
        folder.write(path.name, content, mode, gid)


def publish(finished: Path, path: Path) -> None:
    """Gives its name to a private file that was too large to write in one piece."""
    finished.chmod(0o600)
    sync(finished)
    finished.replace(path)
    sync(path.parent)


def sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def append_line(path: str | os.PathLike[str], line: bytes, shared: bool = False) -> None:
    """With `shared`, the group may write to a new file whatever the umask is."""
    flags = os.O_RDWR | os.O_APPEND | os.O_NONBLOCK
    try:
        fd = os.open(path, flags | os.O_CREAT | (os.O_EXCL if shared else 0), 0o660)
        if shared:
            with suppress(OSError):
                os.fchmod(fd, 0o660)
    except FileExistsError:
        fd = os.open(path, flags)
    try:
        # A writer that was killed, or met a full disk, leaves half a line. It must not spoil this one.
        if try_lock(fd, patience=1.0) and (size := os.fstat(fd).st_size) and os.pread(fd, 1, size - 1) != b"\n":
            line = b"\n" + line
        write_all(fd, line + b"\n")
    finally:
        # Closing is not enough when another thread forked meanwhile.
        with suppress(OSError):
            fcntl.flock(fd, fcntl.LOCK_UN)
        os.close(fd)


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Creates the folder for root alone, and waits for the timer or another play to leave it."""
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    try:
        with closing(Folder.open(folder)) as opened:
            fcntl.flock(opened.fd, fcntl.LOCK_EX)
            yield
    except OSError as error:
        raise AgentError(f"Cannot work in {folder}: {error}") from error


def try_lock(fd: int, patience: float, kind: int = fcntl.LOCK_EX) -> bool:
    deadline = time.monotonic() + patience
    while True:
        try:
            fcntl.flock(fd, kind | fcntl.LOCK_NB)
        except BlockingIOError:
            if time.monotonic() >= deadline:
                return False
            time.sleep(0.0005)
        else:
            return True
