"""Reads a service of the owner's: its account, its command, its environment and its sandbox."""

from __future__ import annotations

import glob
import pwd
import re
from dataclasses import dataclass, field
from pathlib import Path

from ...host import files, paths, systemd
from ...host.task import TaskError

ENVIRONMENT_FILE = f"{paths.EXISTING_CONFIG}/lineage.env"
_PROPERTIES = (
    "Id,LoadState,FragmentPath,User,Group,SupplementaryGroups,DynamicUser,RootDirectory,RootImage,WorkingDirectory,"
    "ExecStart,Environment,EnvironmentFiles,ProtectSystem,ReadOnlyPaths"
)
_SERVICES = ("scheduler", "standalone", "worker", "webserver", "api-server", "dag-processor", "triggerer", "flower")
_ASSIGNMENT = re.compile(
    r"""[ \t]*(?:[#;].*|(?P<name>[^=\n]+?)[ \t]*=[ \t]*"""
    r"""(?P<quoted>(?:(?:'[^']*'|"(?:\\[\s\S]|[^"\\])*")[ \t]*)*)(?P<bare>(?:\\[\s\S]|[^\\\n])*))"""
)


@dataclass(frozen=True)
class Unit:
    name: str
    file: Path
    account: pwd.struct_passwd
    groups: list[str]
    folder: str
    command: list[str]
    environment: dict[str, str]  # without what this collection adds
    read_only: bool
    own_environment: dict[str, str] = field(default_factory=dict)  # the part that is in no file
    environment_files: list[str] = field(default_factory=list)  # patterns

    @property
    def service(self) -> str | None:
        """Which part of Airflow it runs, where the command shows that."""
        return next((word for word in (word.strip("'\";") for word in self.command[1:]) if word in _SERVICES), None)


def read(name: str) -> Unit:
    found = systemd.properties(name, _PROPERTIES, f"Cannot read {name}:")

    def one(key: str) -> str:
        return found.get(key, [""])[0]

    if one("LoadState") != "loaded":
        raise TaskError(
            f"airflow_existing_units names {name}, which is {one('LoadState')} here. "
            "List the services that run Airflow on this host: systemctl list-units '*airflow*'."
        )
    if one("DynamicUser") == "yes" or one("RootDirectory") or one("RootImage"):
        raise TaskError(f"{name} has DynamicUser, RootDirectory or RootImage, which hide its Airflow from the host.")
    user = one("User") or "0"
    try:
        account = pwd.getpwuid(int(user)) if user.isdigit() else pwd.getpwnam(user)
    except KeyError:
        raise TaskError(f"{name} runs as {user}, and that account does not exist.") from None
    environment = {"HOME": account.pw_dir, "USER": account.pw_name, "LOGNAME": account.pw_name}
    environment |= (own := parse_environment(one("Environment")))
    patterns = [entry.rpartition(" (ignore_errors=")[0] for entry in found.get("EnvironmentFiles", [])]
    patterns = [pattern for pattern in patterns if pattern not in ("", ENVIRONMENT_FILE)]
    for pattern in patterns:
        for path in sorted(glob.glob(pattern)):
            environment |= parse_environment_file(Path(path).read_text(encoding="utf-8", errors="replace"))
    folder = one("WorkingDirectory").lstrip("!-")
    return Unit(
        name=one("Id"),
        file=Path(one("FragmentPath")),
        account=account,
        groups=[*one("Group").split(), *one("SupplementaryGroups").split()],
        folder=account.pw_dir if folder == "~" else folder or "/",
        command=one("ExecStart").partition("argv[]=")[2].partition(" ; ignore_errors=")[0].split(),
        environment=environment,
        read_only=one("ProtectSystem") == "strict" or bool(one("ReadOnlyPaths")),
        own_environment=own,
        environment_files=patterns,
    )


def parse_environment(shown: str) -> dict[str, str]:
    """Environment= as systemctl prints it."""
    words = [
        re.sub(r"\\(.)", lambda match: {"n": "\n", "t": "\t", "r": "\r"}.get(match[1], match[1]), quoted) or bare
        for quoted, bare in re.findall(r'"((?:\\.|[^"\\])*)"|(\S+)', shown)
    ]
    return dict(word.split("=", 1) for word in words if "=" in word)


def added_environment() -> dict[str, str]:
    """What this collection sets for the units."""
    return parse_environment_file(files.read(Path(ENVIRONMENT_FILE)))


def parse_environment_file(text: str) -> dict[str, str]:
    """By the rules of systemd.exec(5), which are not a shell's: nothing expands, and export is no keyword."""
    found = {}
    for match in _ASSIGNMENT.finditer(text.replace("\r\n", "\n")):
        if match["name"] and re.fullmatch(r"[A-Za-z_]\w*", match["name"]):
            parts = [
                single or re.sub(r'\\(["\\$`])|\\\n', r"\1", double)
                for single, double in re.findall(r"""'([^']*)'|"((?:\\[\s\S]|[^"\\])*)\"""", match["quoted"])
            ]
            bare = re.sub(r"\\\n|\\(.)|[ \t]+\Z", r"\1", match["bare"])
            found[match["name"]] = "".join(parts) + bare
    return found
