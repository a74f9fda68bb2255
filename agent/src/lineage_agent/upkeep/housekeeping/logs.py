"""Deletes old logs. DAGs can write to their folder, so this runs with their rights and follows no link."""

import errno
import os
import pwd
import stat
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from lineage_agent.base.folder import Folder
from lineage_agent.errors import AgentError


@dataclass
class Tally:
    files: int = 0
    size: int = 0
    errors: list[str] = field(default_factory=list)


@contextmanager
def acting_as(user: str) -> Iterator[None]:
    try:
        account = pwd.getpwnam(user)
    except KeyError:
        raise AgentError(f"There is no user {user}. Run site.yml.") from None
    uid, gid, groups = os.geteuid(), os.getegid(), os.getgroups()
    os.initgroups(user, account.pw_gid)
    os.setegid(account.pw_gid)
    os.seteuid(account.pw_uid)
    try:
        yield
    finally:
        os.seteuid(uid)
        os.setegid(gid)
        os.setgroups(groups)


def prune(folder: Path, before: float, dry_run: bool = False) -> Tally:
    tally = Tally()
    with closing(Folder.open(folder)) as top:
        _prune(top, folder, before, dry_run, tally)
    return tally


def _prune(opened: Folder, folder: Path, before: float, dry_run: bool, tally: Tally) -> None:
    for name in os.listdir(opened.fd):
        try:
            found = os.stat(name, dir_fd=opened.fd, follow_symlinks=False)
            old = found.st_mtime < before
            if not stat.S_ISDIR(found.st_mode):
                if old:
                    if not dry_run:
                        os.unlink(name, dir_fd=opened.fd)
                    tally.files += 1
                    tally.size += found.st_size
            elif name != "lost+found":
                files = tally.files
                with closing(opened.child(name)) as child:
                    _prune(child, folder / name, before, dry_run, tally)
                # A new folder that is empty belongs to a task that is about to write its log.
                if not dry_run and (old or tally.files > files):
                    os.rmdir(name, dir_fd=opened.fd)
        except OSError as error:
            if error.errno not in (errno.ENOENT, errno.ENOTEMPTY, errno.EBUSY):
                tally.errors.append(f"{str(folder / name)!r}: {error.strerror}")
