"""Finds a Trino that someone else installed, and restarts it."""

from __future__ import annotations

import os
import re
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from ...host import systemd
from ...host.task import TaskError, tail
from ...verify.clock import Deadline
from ...verify.errors import BrokenHop, Hop
from ...verify.service import Service
from .. import properties
from ..accounts import Account
from ..additions import owners_text

_HOMES = ("/usr/lib/trino", "/opt/trino", "/opt/trino-server", "/usr/local/trino")
_MAIN_CLASS = "io.trino.server.TrinoServer"
_SPI = re.compile(r".*trino-spi-(\d+).*\.jar")
_NOISE = re.compile(r"\s+(at |\.\.\. )|\S+\s+(INFO|WARN)\s|WARNING:")


@dataclass(frozen=True)
class Process:
    """`identity` differs after each restart."""

    identity: str
    account: Account
    java_home: str
    arguments: list[str]

    @property
    def started(self) -> float:
        """In seconds since 1970."""
        since_boot = int(self.identity.partition(":")[2]) / os.sysconf("SC_CLK_TCK")
        return time.time() - time.clock_gettime(time.CLOCK_BOOTTIME) + since_boot

    def option(self, name: str) -> str | None:
        return next((word.partition("=")[2] for word in self.arguments if word.startswith(f"-D{name}=")), None)


def processes() -> list[Process]:
    """The oldest first."""
    found = []
    for folder in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            arguments = (folder / "cmdline").read_bytes().decode(errors="replace").split("\0")
            if _MAIN_CLASS in arguments and (java := (folder / "exe").resolve(strict=True)).name == "java":
                started, owner = (folder / "stat").read_text().rpartition(")")[2].split()[19], folder.stat()
                account = Account(owner.st_uid, owner.st_gid)
                found.append(Process(f"{folder.name}:{started}", account, str(java.parents[1]), arguments))
    return sorted(found, key=lambda process: int(process.identity.partition(":")[2]))


def running(etc: Path) -> Process | None:
    config = (etc / "config.properties").resolve()
    return next((found for found in processes() if Path(found.option("config") or config).resolve() == config), None)


@dataclass(frozen=True)
class Trino:
    home: Path
    etc: Path
    version: int

    @classmethod
    def find(cls, place: Mapping[str, Any]) -> Trino:
        """Where the inventory is silent, the one running server says where it is."""
        live = processes()
        arguments = live[0].arguments if len(live) == 1 else []
        seen = [Path(word).parents[1] for word in arguments if word.endswith("/lib/*")]
        homes = [Path(place["home"])] if place["home"] else [*seen, *map(Path, _HOMES)]
        versions = {home: _SPI.fullmatch(jar.name) for home in homes for jar in home.glob("lib/*trino-spi-*.jar")}
        home, version = next(((home, int(found[1])) for home, found in versions.items() if found), (None, 0))
        if home is None:
            raise TaskError(
                f"No Trino is in {', '.join(map(str, homes))}. Set trino_lineage.home to the folder with its lib and "
                "plugin, or take the host out of trino_coordinator: this collection does not install Trino."
            )
        config = live[0].option("config") if home in seen else None
        usual = [Path(config).parent] if config else [home / "etc", Path("/etc/trino")]
        folders = [Path(place["config_dir"])] if place["config_dir"] else usual
        etc = next((folder for folder in folders if (folder / "config.properties").is_file()), None)
        if etc is None:
            raise TaskError(
                f"No config.properties is in {' or '.join(map(str, folders))}. Set trino_lineage.config_dir."
            )
        return cls(home.resolve(), etc.resolve(), version)

    def read(self, name: str | Path) -> dict[str, str]:
        """The owner's settings in one of Trino's files."""
        return {key: value.strip() for key, value in properties.parse(owners_text(self.etc / name)).items()}

    @cached_property
    def config(self) -> dict[str, str]:
        return self.read("node.properties") | self.read("config.properties")

    def path(self, name: str) -> Path:
        """A path in Trino's settings. Its launcher links etc and plugin into the folder that it runs in."""
        first, _, rest = name.partition("/")
        linked = {"etc": self.etc, "plugin": self.home / "plugin"}
        return linked[first] / rest if first in linked else self.home / self.config.get("node.data-dir", "") / name

    @property
    def serves_http(self) -> bool:
        return self.config.get("http-server.http.enabled", "true").lower() != "false"

    def port(self, secure: bool) -> str:
        key, default = ("http-server.https.port", "8443") if secure else ("http-server.http.port", "8080")
        if not (port := self.config.get(key, default)).isdecimal():
            raise TaskError(f"{key} in {self.etc} is no number. Set trino_lineage.dataset_uri and .client.url.")
        return port

    def url(self, client: Mapping[str, Any]) -> str:
        if not (client["url"] or self.serves_http):
            raise TaskError("This Trino serves HTTPS only. Give its address as trino_lineage.client.url.")
        return str(client["url"] or f"http://127.0.0.1:{self.port(secure=False)}")


def unit_account(unit: str) -> Account | None:
    user = systemd.properties(unit, "User").get("User", [""])[0]
    return Account.named(user, unit) if user else None


def require_unit(unit: str, process: Process | None) -> None:
    state = systemd.show([unit])[unit]
    if not state["FragmentPath"] or (process and state["ActiveState"] != "active"):
        raise TaskError(
            f"trino_lineage.restart is true, but {unit} is not the systemd unit that runs this Trino. "
            "Set trino_lineage.unit, or restart Trino yourself."
        )


def restart(unit: str, etc: Path, service: Mapping[str, Any], timeout: int) -> str | None:
    """Returns why Trino did not come back, or None when it has."""
    old = running(etc)
    systemd.control("reset-failed", unit)
    if (done := systemd.control("restart", unit)).returncode:
        return f"{done.stderr.strip()}\n{systemd.journal(unit)}"
    deadline = Deadline(timeout)
    client = Service("trino_lineage.client", service, Hop.TASK, deadline)
    first: Process | None = None
    reason = f"it did not finish starting in {timeout} s"
    for _ in deadline.polls():
        now = running(etc)
        first = first or (now if now != old else None)
        if (first and now != first) or systemd.show([unit])[unit]["ActiveState"] in ("failed", "inactive"):
            reason = "it stopped as it started"
            break
        if first and has_started(client):
            return None
    log = Path(first.option("log.output-file") or "") if first else Path()
    return f"{reason}. Its log ends:\n{_errors(_end_of(log) if log.is_file() else systemd.journal(unit, 400))}"


def has_started(client: Service) -> bool:
    """Trino answers before it has loaded its listeners, and says so."""
    try:
        return client.request("GET", "/v1/info").data.get("starting") is False
    except BrokenHop:
        return False


def _end_of(path: Path) -> str:
    with path.open("rb") as file:
        file.seek(max(0, path.stat().st_size - 2**16))
        return file.read().decode(errors="replace")


def _errors(log: str) -> str:
    """Trino logs its whole configuration as it starts, and that may hold secrets."""
    return tail("\n".join(line for line in log.splitlines() if not _NOISE.match(line)), 15)
