"""Removes what the collection put on a host."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ..host import files, systemd
from ..host.postgresql import identifier
from ..host.task import TaskError, run
from . import backup_peer
from . import memory as host_memory

_STATE = "var/lib/lineage-stack"
_MARK = "# Managed by lineage.stack"
_UNITS = ("airflow*", "marquez*", "lineage-*")
_POSTGRESQL_SETTINGS = "etc/postgresql/*/main/conf.d/lineage-stack.conf"
# The Docker engine stays, and does not start without its proxy's file.
_KEPT_SETTINGS = ("tls", "docker-proxy.env")
_SOFTWARE = (
    "etc/lineage-gateway",
    "etc/lineage-stack/*",
    "opt/lineage-agent",
    "opt/lineage-stack",
    "usr/local/bin/lineage-agent",
    "var/cache/lineage-stack",
    "var/lib/prometheus/node-exporter/lineage-monitor.prom",
    backup_peer.HOME,
    f"{_STATE}/examples.json",
    f"{_STATE}/restore",
    f"{_STATE}/started",
)
_CLAIM = ("installation", "inventory.json", "held.json", "rolled-back-*.json", "uninstalled-*.json", "environment")
# Someone else's Airflow or Marquez can have these names too, so each goes only with a file of ours beside it.
_SHARED_NAMES = {
    "etc/airflow/airflow.cfg": "etc/airflow",
    "etc/marquez/marquez.yml": "etc/marquez",
    "etc/sudoers.d/airflow": "etc/sudoers.d/airflow",
    "usr/local/bin/airflow": "usr/local/bin/airflow",
}


def reconcile(
    environment: str,
    remove: list[str],
    airflow: bool,
    databases: dict[str, Any] | None,
    marquez_data: str | None,
    backup_folder: str,
    state: str,
    check_mode: bool,
    root: Path = Path("/"),
    engines: Sequence[str] = (),
    copies_folder: str | None = None,
) -> dict[str, Any]:
    claim = root / _STATE / "environment"
    if not claim.exists():
        return {"changed": False, "ours": False}
    if (owner := claim.read_text().strip()) != environment:
        raise TaskError(f"The host belongs to the environment {owner}, and this inventory is {environment}.")
    if airflow and _has_foreign_airflow(root):
        raise TaskError(
            "The inventory has this host in an Airflow group, but this collection did not install its Airflow. "
            "Nothing was removed. Move the host to the group airflow_existing."
        )
    _refuse_under_producers(root, engines)
    if state == "checked":
        return {"changed": False, "ours": True}
    units = own_units(root)
    paths = [*units, *_paths(root, remove, airflow, marquez_data)]
    if "backups" in remove:
        paths += _archives(root, environment, backup_folder, copies_folder)
    if "secrets" in remove and "databases" in remove:  # nothing is left that another environment could harm
        paths += [path for pattern in _CLAIM for path in claim.parent.glob(pattern)]
    drops = _drops(databases) if databases and "databases" in remove else {}
    if not check_mode:
        host_memory.keep(root, forget_databases="databases" in remove)
        if units:
            _stop([path.name for path in units])
        if drops and databases:
            run(_psql(databases), "Cannot drop Airflow's databases:", stdin="\n".join(drops.values()), cwd="/")
        if databases and "databases" in remove:
            _release_server(root)
        files.reconcile([{"path": str(path), "state": "absent"} for path in paths], check_mode=False)
        if units:
            run(["systemctl", "daemon-reload"])
    lines = [*drops, *(f"remove {path}" for path in paths)]
    return {"changed": bool(lines), "ours": True, "diff": {"prepared": "\n".join(lines)} if lines else {}}


def _has_foreign_airflow(root: Path) -> bool:
    if (root / _STATE / "airflow-existing.json").exists():
        return True
    names = [f"airflow-{name}.service" for name in ("scheduler", "webserver", "dag-processor", "worker", "triggerer")]
    # /etc outranks the folder of a package's units.
    folders = [root / "etc/systemd/system", root / "usr/lib/systemd/system"]
    units = (next((folder / name for folder in folders if (folder / name).is_file()), None) for name in names)
    return any(unit and not is_ours(unit) for unit in units)


def _refuse_under_producers(root: Path, engines: Sequence[str]) -> None:
    """An engine whose host has left its group still loads the files that would go."""
    for role, group in (("spark_lineage", "spark"), ("trino_lineage", "trino_coordinator")):
        record = root / _STATE / f"{role}.json"
        if role not in engines and record.exists() and json.loads(record.read_bytes()).get("blocks"):
            raise TaskError(
                f"The role {role} has set up an engine here, which would be left pointing at files that are gone. "
                f"Nothing was removed. Put the host back in the group {group}, so that its settings go first."
            )


def own_units(root: Path) -> list[Path]:
    return sorted(path for name in _UNITS for path in root.glob(f"etc/systemd/system/{name}") if is_ours(path))


def is_ours(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open(errors="replace") as file:
        return _MARK in file.read(200)


def _paths(root: Path, remove: list[str], airflow: bool, marquez_data: str | None) -> list[Path]:
    patterns = [*_SOFTWARE, *(name for sign, name in _SHARED_NAMES.items() if is_ours(root / sign))]
    if airflow or is_ours(root / "usr/local/bin/airflow"):
        patterns += [f"opt/airflow/{name}" for name in ("current", "code", "git", "releases")]
    found = [path for pattern in patterns for path in sorted(root.glob(pattern)) if path.name not in _KEPT_SETTINGS]
    chosen = {
        "databases": [
            *(f"{_STATE}/{name}" for name in ("marquez-image.json", "marquez-restored.json", "resend*")),
            *(f"var/lib/lineage-{name}" for name in ("close-runs", "monitor", "redis")),
        ],
        "secrets": [f"{_STATE}/secrets", "etc/lineage-stack/tls"],
        "spools": ["var/spool/lineage", "etc/tmpfiles.d/lineage-spool.conf"],
        "logs": ["var/log/lineage-monitor", *(["var/log/airflow"] if airflow else [])],
        "home": ["var/lib/airflow"] if airflow else [],
        "backups": [f"{_STATE}/rollback", f"{_STATE}/last-backup-*.json"],
    }
    found += [path for kind in remove for pattern in chosen[kind] for path in sorted(root.glob(pattern))]
    if "databases" in remove and marquez_data:
        found += (root / marquez_data.lstrip("/")).glob("postgres")
    return found


def _archives(root: Path, environment: str, backup_folder: str, copies_folder: str | None) -> list[Path]:
    """The folders may be shared. What an uninstall archived is the last way back, and stays."""
    label = r"(?!-before-uninstall)[\w-]*"
    ours = re.compile(rf"(airflow|marquez)-{re.escape(environment)}-\d{{8}}T\d{{6}}Z{label}\.tar(\.age)?")
    copies = (root / copies_folder.lstrip("/")).glob("*/*") if copies_folder else ()
    return sorted(
        path for path in [*(root / backup_folder.lstrip("/")).glob("*"), *copies] if ours.fullmatch(path.name)
    )


def _stop(names: list[str]) -> None:
    run(["systemctl", "disable", "--now", "--", *names], f"Cannot stop {', '.join(names)}:")
    run(["systemctl", "reset-failed", "--", *names])
    if "marquez-network.service" in names:
        run(["docker", "network", "rm", "marquez"])


def _psql(databases: dict[str, Any]) -> list[str]:
    return ["runuser", "-u", "postgres", "--", "psql", "-XAtq", "-v", "ON_ERROR_STOP=1", "-p", str(databases["port"])]


def _drops(databases: dict[str, Any]) -> dict[str, str]:
    if not systemd.unit_files(["postgresql.service"]):
        return {}
    query = "SELECT 'database ' || datname FROM pg_database UNION SELECT 'role ' || rolname FROM pg_roles"
    failure = "PostgreSQL does not answer, so Airflow's databases cannot be dropped. Start it."
    present = run(_psql(databases), failure, stdin=query, cwd="/").stdout.splitlines()
    wanted = {f"database {name}": f"DROP DATABASE {identifier(name)} (FORCE);" for name in databases["names"]}
    wanted |= {f"role {name}": f"DROP ROLE {identifier(name)};" for name in databases["users"]}
    return {f"drop the {thing}": statement for thing, statement in wanted.items() if thing in present}


def _release_server(root: Path) -> None:
    """The server may hold others' databases. It stays, without our settings, which name the host's certificate."""
    for settings in root.glob(_POSTGRESQL_SETTINGS):
        rules = settings.parents[1] / "pg_hba.conf"
        rules.write_text(re.sub(r"(?s)# BEGIN lineage\.stack\n.*?# END lineage\.stack\n", "", rules.read_text()))
        settings.unlink()
        run(["systemctl", "try-restart", f"postgresql@{settings.parents[2].name}-main.service"])
