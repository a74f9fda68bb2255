"""Runs a producer's own programs as its account. Root must not run what that account can rewrite."""

from __future__ import annotations

import grp
import os
import pwd
import subprocess
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..host.task import TaskError, run


@dataclass(frozen=True)
class Account:
    uid: int
    gid: int

    @classmethod
    def named(cls, name: str, variable: str) -> Account:
        try:
            entry = pwd.getpwuid(int(name)) if name.isdecimal() else pwd.getpwnam(name)
        except KeyError:
            raise TaskError(f"{variable} names the account {name}, which this host does not have.") from None
        return cls(entry.pw_uid, entry.pw_gid)

    @classmethod
    def owning(cls, path: Path) -> Account:
        """An archive that root unpacked keeps its maker's ids, which mean nobody here."""
        try:
            entry = pwd.getpwuid(path.stat().st_uid)
        except KeyError:
            return cls(os.geteuid(), os.getegid())
        return cls(entry.pw_uid, entry.pw_gid)

    @property
    def identity(self) -> dict[str, Any]:
        """subprocess's options for this account. Only root can change to another."""
        groups = []
        with suppress(KeyError):
            groups = os.getgrouplist(pwd.getpwuid(self.uid).pw_name, self.gid)
        return {} if os.geteuid() else {"user": self.uid, "group": self.gid, "extra_groups": groups}

    def run(
        self, command: Sequence[str | Path], failure: str | None, env: Mapping[str, str], **more: Any
    ) -> subprocess.CompletedProcess[str]:
        with suppress(KeyError):
            entry = pwd.getpwuid(self.uid)
            env = {"HOME": entry.pw_dir, "USER": entry.pw_name, "LOGNAME": entry.pw_name, **env}
        return run(command, failure, env=env, **{"cwd": "/"} | more | self.identity)


def group_id(name: str, variable: str) -> int:
    try:
        return grp.getgrnam(name).gr_gid
    except KeyError:
        raise TaskError(f"{variable} names the group {name}, which this host does not have. Create it.") from None
