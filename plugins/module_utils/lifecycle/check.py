"""Finds what would make a play fail on this host, before anything changes."""

from __future__ import annotations

import fnmatch
import os
import shutil
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from ..host import files, paths, platform, systemd
from ..host.platform import SYSTEMS
from ..host.task import TaskError, run
from . import database_probe, hardware, memory, monitor

_DOCKER = "docker.service"
_WORKING_ROOM_MB = 100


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
    system, python = platform.system(), _python()
    loaded = systemd.loaded([_DOCKER, *(port["unit"] for port in ports)])
    running = [name for name, state in loaded.items() if state in systemd.RUNNING]
    problems = [*_platform(system, python), *_ownership(environment), *resources(memory_mb, disk_mb)]
    problems += _ports(ports, running)
    if airflow:
        problems += _airflow(airflow, python)
    if local_database:
        problems += _database(local_database)
    if problems:
        raise TaskError("Nothing was changed, because:\n" + "\n".join(f"- {problem}" for problem in problems))
    held = memory.recall(copies)
    held["machine"] = os.uname().machine
    held["filled"] = {
        item["component"]: database_probe.is_filled(item, (held[item["component"]] or {}).get("database"))
        for item in databases
    }
    apparmor = files.read(Path("/sys/module/apparmor/parameters/enabled")).startswith("Y")
    return {
        "changed": False,
        "memory": held,
        "system": system,
        "hardware": hardware.measure(),
        "ipv6": Path("/proc/net/if_inet6").exists(),
        # An existing cluster keeps its version, also after an upgrade of the system.
        "postgresql": platform.postgresql_cluster() or SYSTEMS[system].postgresql,
        "docker": _DOCKER in loaded or systemd.properties(_DOCKER, "LoadState")["LoadState"] != ["not-found"],
        "docker_packages": [*SYSTEMS[system].docker_packages, *(["apparmor"] if apparmor else [])],
        # Asking a Docker engine that is stopped would start it.
        "containers": _foreign_containers() if _DOCKER in running else [],
        "relays": [unit.stem.removeprefix("lineage-relay-") for unit in systemd.own_units(["lineage-relay-*.service"])],
        "restored": files.read_json(paths.MARQUEZ_RESTORED),
        "peered": (paths.BACKUP_ACCESS / "peer.json").exists() or paths.BACKUP_AUTHORIZED_KEYS.exists(),
        "unsent": any(paths.RESEND.glob("*")),
        "critical": monitor.critical_problems(recheck=False),
        "airflow_release": os.readlink(paths.AIRFLOW_RELEASE) if paths.AIRFLOW_RELEASE.is_symlink() else None,
        "follower": paths.FOLLOWER_CONFIG.exists() or bool(systemd.own_units(["lineage-follow.*"])),
        "retired_units": [unit.name for unit in systemd.own_units(retired_units)] if paths.CLAIM.exists() else [],
    }


def _foreign_containers() -> list[str]:
    names = run(["timeout", "20", "docker", "ps", "--format", "{{.Names}}"]).stdout.split()
    return sorted(set(names) - {"marquez", "marquez-db", "marquez-web"})


def _python() -> tuple[int, ...]:
    if os.path.realpath(sys.executable) == os.path.realpath(platform.PYTHON):
        return sys.version_info[:2]
    return tuple(map(int, run([platform.PYTHON, "-c", "import sys; print(*sys.version_info[:2])"]).stdout.split()))


def _platform(system: str, python: tuple[int, ...]) -> Iterator[str]:
    if system not in SYSTEMS:
        yield f"The system is {system}. The supported ones are {', '.join(one.title for one in SYSTEMS.values())}."
    if python < (3, 11):
        yield f"{platform.PYTHON} is {'.'.join(map(str, python)) or 'missing'}. Python 3.11 or newer is needed."
    if not Path("/run/systemd/system").is_dir():
        yield "The host does not run systemd, which starts every service."


def _ownership(environment: str) -> Iterator[str]:
    owner = files.read(paths.CLAIM).strip() if paths.CLAIM.exists() else environment
    if owner != environment:
        yield (
            f"The host belongs to the environment {owner}, and this inventory is {environment}. "
            f"Use that inventory, or set stack_environment: {owner}. To move the host, delete {paths.CLAIM}."
        )


def resources(memory_mb: int, disk_mb: dict[str, int]) -> Iterator[str]:
    total = hardware.memory_mb()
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


def _ports(ports: list[dict[str, Any]], running: list[str]) -> Iterator[str]:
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
        ours = fnmatch.filter(running if lent else [unit], port["unit"])
        if not ours and port["number"] not in reported:
            reported.add(port["number"])
            yield f"Port {port['number']} is in use by {program}. Stop that, or change {port['variable']}."


def _holders(sockets: set[str]) -> dict[str, tuple[str, str]]:
    """The program and the unit behind each socket."""
    found: dict[str, tuple[str, str]] = {}
    for process in Path("/proc").glob("[0-9]*"):
        if len(found) == len(sockets):
            break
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
    if airflow["adopt"] or paths.AIRFLOW_RELEASES.is_dir():
        return
    signs = [*systemd.unit_files(["airflow*.service"]), shutil.which("airflow")]
    signs += [str(path) for path in (paths.AIRFLOW_CFG, paths.AIRFLOW / "airflow.cfg") if path.exists()]
    if sign := next(filter(None, signs), None):
        yield (
            f"The host has an Airflow that this collection did not install ({sign}). "
            "Remove it, or stop it and set airflow_adopt: true to take over its database. "
            "To give it lineage and leave it as it is, move the host to the group airflow_existing."
        )


def _database(database: dict[str, Any]) -> Iterator[str]:
    tables = None if database["adopt"] else database_probe.local_tables(database["name"])
    if tables and "lineage_stack_state" not in tables:
        yield (
            f"The database {database['name']} has tables that this collection did not create. Choose another "
            "airflow_database.name, or set airflow_adopt: true with its airflow_fernet_key."
        )
