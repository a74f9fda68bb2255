"""File access in a folder that less trusted users can write to.

Every operation is relative to an open descriptor and follows no link, so that nothing planted in a
spool makes the relay, or root, read or write anywhere else.
"""

import errno
import os
import stat
from collections.abc import Iterator
from contextlib import suppress

TEMPORARY_PREFIX = ".tmp-"

_FOLDER_FLAGS = os.O_RDONLY | os.O_DIRECTORY
_UNUSABLE = (errno.ELOOP, errno.ENXIO, errno.EISDIR, errno.EACCES, errno.EPERM, errno.EWOULDBLOCK)


class ForeignFileError(OSError):
    """A name holds something that the spool's own code would not have put there."""


class Folder:
    def __init__(self, fd: int, top: "Folder | None" = None) -> None:
        self.fd = fd
        self._top = top or self
        self._owner: os.stat_result = top._owner if top else os.fstat(fd)

    @classmethod
    def open(cls, path: str | os.PathLike[str]) -> "Folder":
        return cls(os.open(path, _FOLDER_FLAGS))

    def close(self) -> None:
        os.close(self.fd)

    def child(self, name: str) -> "Folder":
        return Folder(os.open(name, _FOLDER_FLAGS | os.O_NOFOLLOW, dir_fd=self.fd), self._top)

    def make_child(self, name: str) -> None:
        """The folder gets its name last, so that no crash leaves one that other users cannot enter."""
        temporary = _temporary_name()
        os.mkdir(temporary, 0o700, dir_fd=self.fd)
        try:
            fd = os.open(temporary, _FOLDER_FLAGS | os.O_NOFOLLOW, dir_fd=self.fd)
            try:
                # No set-group-id bit: systemd's RestrictSUIDSGID forbids it, and files are born in the top folder.
                self._share(fd, 0o770)
            finally:
                os.close(fd)
            self.move(temporary, self, name)
        except BaseException:
            self.remove(temporary)
            raise
        os.fsync(self.fd)

    def names(self) -> Iterator[str]:
        # A descriptor of its own, because listings through one descriptor share a position.
        fd = os.open(".", _FOLDER_FLAGS, dir_fd=self.fd)
        try:
            with os.scandir(fd) as entries:
                for entry in entries:
                    yield entry.name
        finally:
            os.close(fd)

    def modified_at(self, name: str) -> float | None:
        try:
            return os.stat(name, dir_fd=self.fd, follow_symlinks=False).st_mtime
        except FileNotFoundError:
            return None

    def open_file(self, name: str, flags: int) -> tuple[int, int]:
        """The descriptor and size of a plain file that the spool's whole group could read anyway."""
        try:
            fd = os.open(name, flags | os.O_NOFOLLOW | os.O_NONBLOCK | os.O_NOCTTY, dir_fd=self.fd)
        except OSError as error:
            if error.errno in _UNUSABLE:
                raise ForeignFileError(f"{name!r} cannot be opened as a plain file: {error.strerror}") from None
            raise
        found = os.fstat(fd)
        if not stat.S_ISREG(found.st_mode) or found.st_nlink > 1:
            problem = "is not a plain file with one name"
        elif found.st_gid != self._owner.st_gid or not found.st_mode & stat.S_IRGRP:
            problem = "is not readable by the spool's group"
        else:
            return fd, found.st_size
        os.close(fd)
        raise ForeignFileError(f"{name!r} {problem}")

    def read(self, name: str, limit: int) -> bytes:
        fd, size = self.open_file(name, os.O_RDONLY)
        try:
            if size > limit:
                raise ForeignFileError(f"{name!r} is larger than {limit} bytes")
            return os.read(fd, size)
        finally:
            os.close(fd)

    def write(self, name: str, content: bytes, mode: int | None = None, gid: int = -1) -> None:
        """Create or replace a file, atomically and durably. Without `mode`, it is shared with the folder's group."""
        top, temporary = self._top, _temporary_name()
        fd = os.open(temporary, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600, dir_fd=top.fd)
        try:
            if mode is None:
                self._share(fd, 0o660)
            else:
                os.fchown(fd, -1, gid)
                os.fchmod(fd, mode)
            write_all(fd, content)
            os.fsync(fd)
            top.move(temporary, self, name)
        except BaseException:
            top.remove(temporary)
            raise
        finally:
            os.close(fd)
        os.fsync(self.fd)

    def create(self, name: str) -> int:
        """The descriptor of a new, empty file. Nothing is synced."""
        fd = os.open(name, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600, dir_fd=self.fd)
        try:
            self._share(fd, 0o660)
        except BaseException:
            os.close(fd)
            self.remove(name)
            raise
        return fd

    def move(self, name: str, target: "Folder", new_name: str | None = None) -> None:
        os.rename(name, new_name or name, src_dir_fd=self.fd, dst_dir_fd=target.fd)

    def disown(self, name: str) -> None:
        """Free a name that holds something foreign. Renaming works on every kind of file, and destroys none."""
        with suppress(FileNotFoundError):
            self.move(name, self._top, f"foreign-{os.urandom(8).hex()}")

    def remove(self, name: str) -> None:
        try:
            os.unlink(name, dir_fd=self.fd)
        except FileNotFoundError:
            pass
        except IsADirectoryError:
            try:
                os.rmdir(name, dir_fd=self.fd)
            except OSError:
                self.disown(name)

    def _share(self, fd: int, mode: int) -> None:
        found = os.fstat(fd)
        uid = self._owner.st_uid if found.st_uid == 0 else found.st_uid
        os.fchmod(fd, mode)
        if (found.st_uid, found.st_gid) != (uid, self._owner.st_gid):
            try:
                os.fchown(fd, uid, self._owner.st_gid)
            except PermissionError:
                # Root without CAP_CHOWN keeps the file. The group is all that others need.
                os.fchown(fd, -1, self._owner.st_gid)


def write_all(fd: int, content: bytes) -> None:
    rest = memoryview(content)
    while rest:
        rest = rest[os.write(fd, rest) :]


def _temporary_name() -> str:
    return TEMPORARY_PREFIX + os.urandom(8).hex()
