"""Finds what would make a play fail on this host, before anything changes."""

from __future__ import annotations

import fnmatch
import grp
import os
import pwd
import shlex
import shutil
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from ..host import packages, secret_store, system_trust, systemd
from ..host.task import STATE, TaskError, run
from . import database_probe, monitor
from . import memory as host_memory
from .uninstall import own_units

SYSTEMS = {"debian-12": "Debian 12", "debian-13": "Debian 13", "ubuntu-24.04": "Ubuntu 24.04"}
_LIVE_RELEASE = Path("/opt/airflow/current")
_ACCOUNTS = ("airflow", "lineage-relay", "lineage-gateway")
_GROUPS = ("lineage-spool", "lineage-tls")
_RELAYS = "lineage-relay-*.service"
_WORKING_ROOM_MB = 100
_TABLES = (
    "SELECT count(*) > 0 AND NOT bool_or(tablename = 'lineage_stack_state') FROM pg_tables WHERE schemaname = 'public'"
)


def check(
    environment: str,
    ports: list[dict[str, Any]],
    memory_mb: int,
    disk_mb: dict[str, int],
    airflow: dict[str, Any] | None,
    local_database: dict[str, Any] | None,
    retired_units: list[str],
    databases: list[dict[str, Any]],
    copies: str | None,
    check_mode: bool,
) -> dict[str, Any]:
    system = _system()
    python = run(["/usr/bin/python3", "-c", "import sys; print(*sys.version_info[:2])"]).stdout.split()
    version = tuple(map(int, python))
    problems = [*_platform(system, version), *_ownership(environment), *resources(memory_mb, disk_mb), *_ports(ports)]
    if airflow:
        problems += _airflow(airflow, version)
    if local_database:
        problems += _database(local_database)
    if problems:
        raise TaskError("Nothing was changed, because:\n" + "\n".join(f"- {problem}" for problem in problems))
    apparmor = Path("/sys/module/apparmor/parameters/enabled")
    new = not (STATE / "environment").exists()
    memory = host_memory.recall(copies)
    memory["filled"] = {
        item["component"]: database_probe.is_filled(item, (memory[item["component"]] or {}).get("database"))
        for item in databases
    }
    memory["machine"] = os.uname().machine
    return {
        "changed": False,
        "new": new,
        "memory": memory,
        "machine": memory["machine"],
        "containers": _foreign_containers(),
        "relays": [unit.stem.removeprefix("lineage-relay-") for unit in own_units(Path("/")) if unit.match(_RELAYS)],
        "restored": secret_store.restore_notice(),
        "unsent": any((STATE / "resend").glob("*")),
        "critical": monitor.critical_problems(recheck=False),
        "system": system,
        "docker": bool(systemd.unit_files(["docker.service"])),
        "apparmor": apparmor.exists() and apparmor.read_text().startswith("Y"),
        "ipv6": Path("/proc/net/if_inet6").exists(),
        "postgresql": next((path.parent.name for path in sorted(Path("/etc/postgresql").glob("*/main"))[::-1]), None),
        "packages": sorted(packages.installed()),
        "trusted": system_trust.is_current(system_trust.OUR_CAS),
        "accounts": [user.pw_name for user in _found(pwd.getpwnam, _ACCOUNTS) if user.pw_shell == "/usr/sbin/nologin"],
        "groups": {group.gr_name: group.gr_mem for group in _found(grp.getgrnam, _GROUPS)},
        "airflow_release": os.readlink(_LIVE_RELEASE) if _LIVE_RELEASE.is_symlink() else None,
        "retired_units": [] if new else retired(retired_units),
    }


def retired(patterns: list[str], root: Path = Path("/")) -> list[str]:
    """Someone else's Airflow can have units of these names, so only those that this collection wrote count."""
    return [unit.name for unit in own_units(root) if any(unit.match(pattern) for pattern in patterns)]


def _foreign_containers() -> list[str]:
    # Asking a Docker engine that is stopped would start it.
    if not systemd.is_active("docker.service"):
        return []
    names = run(["timeout", "20", "docker", "ps", "--format", "{{.Names}}"]).stdout.split()
    return sorted(set(names) - {"marquez", "marquez-db", "marquez-web"})


def _found(look_up: Callable[[str], Any], names: tuple[str, ...]) -> Iterator[Any]:
    for name in names:
        with suppress(KeyError):
            yield look_up(name)


def _system() -> str:
    lines = (line.partition("=") for line in shlex.split(Path("/etc/os-release").read_text(), comments=True))
    release = {key: value for key, _, value in lines}
    return f"{release.get('ID')}-{release.get('VERSION_ID')}"


def _platform(system: str, python: tuple[int, ...]) -> Iterator[str]:
    if system not in SYSTEMS:
        yield f"The system is {system}. The supported ones are {', '.join(SYSTEMS.values())}."
    if python < (3, 11):
        yield f"/usr/bin/python3 is {'.'.join(map(str, python)) or 'missing'}. Python 3.11 or newer is needed."
    if not Path("/run/systemd/system").is_dir():
        yield "The host does not run systemd, which starts every service."


def _ownership(environment: str) -> Iterator[str]:
    claim = STATE / "environment"
    owner = claim.read_text().strip() if claim.exists() else environment
    if owner != environment:
        yield (
            f"The host belongs to the environment {owner}, and this inventory is {environment}. "
            f"Use that inventory, or set stack_environment: {owner}. To move the host, delete {claim}."
        )


def resources(memory_mb: int, disk_mb: dict[str, int]) -> Iterator[str]:
    total = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") // 2**20
    advice = "Add some, or set stack_check_resources: false."
    if total < memory_mb:
        yield f"The host has {total} MB of memory, and its services need {memory_mb} MB. {advice}"
    needed: Counter[int] = Counter()
    places: dict[int, Path] = {}
    for name, size in disk_mb.items():
        path = Path(name)
        place = next(parent for parent in (path, *path.parents) if parent.exists())
        places.setdefault(place.stat().st_dev, place)
        needed[place.stat().st_dev] += _WORKING_ROOM_MB if place == path else size
    for device, size in needed.items():
        free = shutil.disk_usage(places[device]).free // 2**20
        if free < size:
            yield f"The disk of {places[device]} has {free} MB free, and {size} MB are needed. {advice}"


def _ports(ports: list[dict[str, Any]]) -> Iterator[str]:
    listening = {}
    for table in (Path("/proc/net/tcp"), Path("/proc/net/tcp6")):
        for row in table.read_text().splitlines()[1:] if table.exists() else ():
            fields = row.split()
            if fields[3] == "0A":
                listening[f"socket:[{fields[9]}]"] = int(fields[1].rpartition(":")[2], 16)
    wanted = {port["number"]: port for port in ports}
    sockets = {socket: wanted[number] for socket, number in listening.items() if number in wanted}
    reported = set()
    for socket, (program, unit) in _holders(set(sockets)).items():
        port = sockets[socket]
        # These hold a socket for another unit: for a container, with or without Docker's proxy, and through a restart.
        lent = program in ("docker-proxy", "dockerd", "systemd")
        ours = systemd.is_active(port["unit"]) if lent else fnmatch.fnmatch(unit, port["unit"])
        if not ours and port["number"] not in reported:
            reported.add(port["number"])
            yield f"Port {port['number']} is in use by {program}. Stop that, or change {port['variable']}."


def _holders(sockets: set[str]) -> dict[str, tuple[str, str]]:
    """The program and the unit behind each socket."""
    found: dict[str, tuple[str, str]] = {}
    for process in Path("/proc").glob("[0-9]*") if sockets else ():
        with suppress(OSError):
            for descriptor in (process / "fd").iterdir():
                with suppress(OSError):
                    if (socket := os.readlink(descriptor)) in sockets:
                        parts = (process / "cgroup").read_text().replace("\n", "/").split("/")
                        unit = next((part for part in reversed(parts) if part.endswith(".service")), "")
                        found.setdefault(socket, ((process / "comm").read_text().strip(), unit))
    return found


def _airflow(airflow: dict[str, Any], python: tuple[int, ...]) -> Iterator[str]:
    if airflow["version"].startswith("2.") and python >= (3, 13):
        yield f"Airflow {airflow['version']} does not run on Python 3.13. Use Airflow 3, or Debian 12."
    if airflow["adopt"] or Path("/opt/airflow/releases").is_dir():
        return
    signs = [*systemd.unit_files(["airflow*.service"]), shutil.which("airflow")]
    signs += [path for path in ("/etc/airflow/airflow.cfg", "/opt/airflow/airflow.cfg") if os.path.exists(path)]
    if sign := next(filter(None, signs), None):
        yield (
            f"The host has an Airflow that this collection did not install ({sign}). "
            "Remove it, or stop it and set airflow_adopt: true to take over its database. "
            "To give it lineage and leave it as it is, move the host to the group airflow_existing."
        )


def _database(database: dict[str, Any]) -> Iterator[str]:
    if database["adopt"] or not systemd.is_active("postgresql@*"):
        return
    if database_probe.ask_local(database["name"], _TABLES) == "t":
        yield (
            f"The database {database['name']} has tables that this collection did not create. Choose another "
            "airflow_database.name, or set airflow_adopt: true with its airflow_fernet_key."
        )
