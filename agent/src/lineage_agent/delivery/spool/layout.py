"""An open spool: its folders, its ledger and its locks."""

import fcntl
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import Self

from lineage_agent.base.events import InvalidEventError, Json, parse
from lineage_agent.base.files import try_lock
from lineage_agent.base.folder import Folder, ForeignFileError
from lineage_agent.delivery.spool import ledger
from lineage_agent.delivery.spool.ledger import Ledger

QUEUE = "queue"
SET_ASIDE = "set-aside"
REPAIRED = "repaired"
DELIVERED = "delivered"
RESEND = "resend"
OPEN_RUNS = "open-runs"
LEDGER = "ledger"
RELAY_LOCK = "relay.lock"
RELAY_REPORT = "relay.json"

MAX_EVENT_BYTES = 16 * 1024**2

_LOCK_PATIENCE = 0.25
_MAX_JSON_BYTES = 64 * 1024


class Spool:
    """For one thread. Opening is cheap, and locks belong to the open object."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.top = Folder.open(path)
        self._folders: dict[str, Folder] = {}
        self._ledger_fd: int | None = None
        self._patience = _LOCK_PATIENCE

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.refresh()
        self.top.close()

    def refresh(self) -> None:
        """Look everything up again on its next use, in case it was removed or replaced."""
        while self._folders:
            self._folders.popitem()[1].close()
        if self._ledger_fd is not None:
            os.close(self._ledger_fd)
            self._ledger_fd = None

    def existing(self, name: str) -> Folder | None:
        if name not in self._folders:
            try:
                self._folders[name] = self.top.child(name)
            except (FileNotFoundError, NotADirectoryError):
                return None
        return self._folders[name]

    def folder(self, name: str) -> Folder:
        """A folder of the spool, created if need be."""
        if folder := self.existing(name):
            return folder
        with self._locked():
            if folder := self.existing(name):
                return folder
            self.top.disown(name)
            self.top.make_child(name)
        self._folders[name] = self.top.child(name)
        return self._folders[name]

    def names(self, folder: str) -> Iterable[str]:
        found = self.existing(folder)
        return found.names() if found else ()

    def read_json(self, name: str, folder: str | None = None) -> Json:
        """Empty if the file is missing or damaged."""
        found = self.existing(folder) if folder else self.top
        try:
            return parse(found.read(name, _MAX_JSON_BYTES)).data if found else {}
        except (OSError, InvalidEventError):
            return {}

    def read_ledger(self) -> Ledger:
        """Creates and changes nothing."""
        with self._locked(), suppress(FileNotFoundError, ForeignFileError):
            return Ledger.decode(self.top.read(LEDGER, 4096)[: ledger.SIZE])
        return Ledger()

    @contextmanager
    def ledger(self) -> Iterator[Ledger]:
        """The ledger, to change. It is rewritten in place, which works on a full disk.

        Events matter more than their count, so a ledger that cannot be kept is no error.
        """
        with self._locked():
            before = b""
            with suppress(OSError):
                before = os.pread(self._open_ledger(), ledger.SIZE, 0)
            record = Ledger.decode(before)
            yield record
            if self._ledger_fd is not None and (after := record.encode()) != before:
                with suppress(OSError):
                    os.pwrite(self._ledger_fd, after, 0)

    def claim(self) -> int | None:
        """Become this spool's relay until the returned descriptor is closed. None if there is one already."""
        with self._locked():
            fd = self._open_or_create(RELAY_LOCK, b"")
        # The wait covers a status command that is testing the lock.
        if try_lock(fd, _LOCK_PATIENCE):
            return fd
        os.close(fd)
        return None

    def has_relay(self) -> bool:
        try:
            fd, _ = self.top.open_file(RELAY_LOCK, os.O_RDONLY)
        except (FileNotFoundError, ForeignFileError):
            return False
        try:
            return not try_lock(fd, 0, fcntl.LOCK_SH)
        finally:
            os.close(fd)

    def _open_ledger(self) -> int:
        if self._ledger_fd is None:
            self._ledger_fd = self._open_or_create(LEDGER, Ledger().encode())
        return self._ledger_fd

    def _open_or_create(self, name: str, content: bytes) -> int:
        try:
            return self.top.open_file(name, os.O_RDWR)[0]
        except FileNotFoundError:
            pass
        except ForeignFileError:
            self.top.disown(name)
        self.top.write(name, content)
        return self.top.open_file(name, os.O_RDWR)[0]

    @contextmanager
    def _locked(self) -> Iterator[None]:
        """A frozen process may hold the lock for ever, so wait for it once, briefly, and then go without."""
        locked = try_lock(self.top.fd, self._patience)
        self._patience = _LOCK_PATIENCE if locked else 0
        try:
            yield
        finally:
            if locked:
                fcntl.flock(self.top.fd, fcntl.LOCK_UN)
