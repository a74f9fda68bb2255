"""Creates and removes groups, accounts and memberships."""

from __future__ import annotations

import grp
import pwd
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Literal

from .task import run

NO_LOGIN = "/usr/sbin/nologin"


def reconcile(groups: Sequence[str], users: Sequence[Mapping[str, Any]], check_mode: bool) -> dict[str, Any]:
    """A user has ``name`` and ``groups``. With ``home`` it is a service's, which needs a ``shell`` to log in."""
    commands = [["groupadd", "--system", name] for name in groups if not _group(name)]
    commands += [command for user in users for command in _commands(user)]
    for command in [] if check_mode else commands:
        run(command, f"Cannot set up {command[-1]}:")
    lines = "\n".join(map(" ".join, commands))
    return {"changed": bool(commands), "diff": {"prepared": lines} if commands else {}}


def _commands(user: Mapping[str, Any]) -> Iterator[list[str]]:
    name, home = user["name"], user.get("home")
    service = ["--home", home, "--shell", user.get("shell", NO_LOGIN)] if home else []
    try:
        shell = pwd.getpwnam(name).pw_shell
    except KeyError:
        own_group = ["--gid", name] if _group(name) else ["--user-group"]
        kind = ["--system", "--no-create-home"] if home else ["--create-home"]
        # sshd refuses even the keys of an account whose password is locked, as it is by default.
        keys = ["--password=*"] if "shell" in user else []
        yield ["useradd", *kind, *own_group, *service, *keys, "--", name]
    else:
        if service and shell != service[-1]:
            yield ["usermod", *service, "--", name]
    for wanted in user.get("groups", ()):
        if name not in members(wanted):
            yield ["gpasswd", "--add", name, wanted]


def members(group: str) -> list[str]:
    return found.gr_mem if (found := _group(group)) else []


def change_member(action: str, user: str, group: str) -> None:
    """``action`` is add or delete."""
    run(["gpasswd", f"--{action}", user, group], f"Cannot change the group {group}:")


def remove(kind: Literal["user", "group"], name: str, check_mode: bool) -> list[str]:
    """Returns the command, if there was something to remove."""
    try:
        (pwd.getpwnam if kind == "user" else grp.getgrnam)(name)
    except KeyError:
        return []
    if not check_mode:
        run([f"{kind}del", name], f"Cannot remove {name}:")
    return [f"{kind}del {name}"]


def _group(name: str) -> grp.struct_group | None:
    try:
        return grp.getgrnam(name)
    except KeyError:
        return None
