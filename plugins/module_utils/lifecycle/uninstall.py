"""Removes what the collection put on a host."""

from __future__ import annotations

import re
import stat
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ..host import files, paths, platform, psql, systemd
from ..host.paths import matching, under
from ..host.task import TaskError, run
from . import memory

# The Docker engine stays, and does not start without its proxy's file.
_KEPT_SETTINGS = (paths.TLS.name, "docker-proxy.env")
_SOFTWARE = (
    paths.GATEWAY_CONFIG,
    paths.REPORT_CONFIG,
    Path("/etc/lineage-metrics"),
    paths.SETTINGS / "*",
    paths.AGENT,
    paths.TOOLS,
    paths.AGENT_COMMAND,
    paths.CACHE,
    Path("/var/lib/prometheus/node-exporter/lineage-monitor.prom"),
    paths.BACKUP_HOME,
    paths.EXAMPLES_RECORD,
    paths.STATE / "restore",
    paths.STAMPS,
)
_AIRFLOW_SOFTWARE = (
    paths.AIRFLOW_RELEASE,
    paths.AIRFLOW_CODE.parent,
    paths.AIRFLOW_GIT,
    paths.AIRFLOW_RELEASES,
    paths.AIRFLOW_DBT_RELEASES,
)
# Someone else's Airflow or Marquez can have these names too, so each goes only with a file of ours beside it.
_SHARED_NAMES = {
    paths.AIRFLOW_CFG: paths.AIRFLOW_CONFIG,
    paths.MARQUEZ_YML: paths.MARQUEZ_CONFIG,
    paths.AIRFLOW_SUDOERS: paths.AIRFLOW_SUDOERS,
    paths.AIRFLOW_COMMAND: paths.AIRFLOW_COMMAND,
}
DATA = {
    "databases": (
        paths.LOCKS,
        paths.MARQUEZ_IMAGE,
        paths.MARQUEZ_RESTORED,
        Path(f"{paths.RESEND}*"),
        paths.CLOSE_RUNS_STATE,
        paths.RUN_NOTES,
        paths.MONITOR_STATE,
        Path("/var/lib/lineage-redis"),
    ),
    "secrets": (paths.SECRETS, paths.TLS),
    "spools": (paths.SPOOLS, paths.SPOOL_AGEING),
    "logs": (paths.MONITOR_LOGS,),
    "home": (),
    "backups": (paths.ROLLBACK, paths.LAST_BACKUPS),
}
_AIRFLOW_DATA = {"logs": paths.AIRFLOW_LOGS, "home": paths.AIRFLOW_HOME}
_RECORDS = (paths.STATE / "rolled-back-*.json", paths.STATE / "uninstalled-*.json")
# The claim goes last, so that the next uninstall finishes what an interrupted one began.
_IDENTITY = (paths.INSTALLATION, paths.INVENTORY, paths.HELD, *_RECORDS, paths.CLAIM)


def reconcile(
    environment: str,
    remove: list[str],
    airflow: bool,
    databases: dict[str, Any] | None,
    marquez_data: str | None,
    backup_folder: str,
    state: str,
    check_mode: bool,
    root: Path = paths.ROOT,
    engines: Sequence[str] = (),
    copies_folder: str | None = None,
    grouped: bool = True,
) -> dict[str, Any]:
    claim = under(root, paths.CLAIM)
    if not claim.exists():
        return {"changed": False, "ours": False, "agent": False}
    if (owner := claim.read_text().strip()) != environment:
        raise TaskError(f"The host belongs to the environment {owner}, and this inventory is {environment}.")
    if airflow and _has_foreign_airflow(root):
        raise TaskError(
            "The inventory has this host in an Airflow group, but this collection did not install its Airflow. "
            "Nothing was removed. Move the host to the group airflow_existing."
        )
    if not grouped and _has_component(root):
        raise TaskError(
            "The host has Airflow or Marquez, but is in none of their groups, so nothing would wait for its tasks or "
            "archive its databases. Nothing was removed. Put the host in the groups of what it runs."
        )
    _refuse_under_producers(root, engines)
    if state == "checked":
        return {"changed": False, "ours": True, "agent": under(root, paths.AGENT_ENVIRONMENT).exists()}
    units = systemd.own_units(root=root)
    doomed = [*units, *_paths(root, remove, airflow, marquez_data)]
    if "backups" in remove:
        doomed += _archives(root, environment, backup_folder, copies_folder)
    if "secrets" in remove and "databases" in remove:  # nothing is left that another environment could harm
        doomed += matching(root, *_IDENTITY)
    drops = _drops(databases) if databases and "databases" in remove else {}
    if not check_mode:
        memory.keep(root, forget_databases="databases" in remove)
        systemd.retire([unit.name for unit in units])
        if any(unit.name == "marquez-network.service" for unit in units):
            run(["docker", "network", "rm", "marquez"])
        if drops and databases:
            psql.query("\n".join(drops.values()), "Cannot drop Airflow's databases:", port=databases["port"])
        if databases and "databases" in remove:
            _release_server(root)
        for path in doomed:
            files.remove(path)
        if units:
            systemd.control("daemon-reload")
    lines = [*drops, *(f"remove {path}" for path in doomed)]
    return {"changed": bool(lines), "ours": True, "diff": {"prepared": "\n".join(lines)} if lines else {}}


def _has_component(root: Path) -> bool:
    secrets = matching(root, paths.SECRETS / "airflow_*", paths.SECRETS / "marquez_*")
    return bool(secrets or systemd.own_units(["airflow.target", "marquez.service"], root))


def _has_foreign_airflow(root: Path) -> bool:
    if under(root, paths.EXISTING_RECORD).exists():
        return True
    names = [f"airflow-{name}.service" for name in ("scheduler", "webserver", "dag-processor", "worker", "triggerer")]
    # /etc outranks the folder of a package's units.
    folders = [under(root, paths.UNITS), under(root, platform.PACKAGED_UNITS)]
    units = (next((folder / name for folder in folders if (folder / name).is_file()), None) for name in names)
    return any(unit and not files.is_ours(unit) for unit in units)


def _refuse_under_producers(root: Path, engines: Sequence[str]) -> None:
    """An engine whose host has left its group still loads the files that would go."""
    for record in matching(root, paths.STATE / "*_lineage.json"):
        if record.stem not in engines and files.read_json(record).get("blocks"):
            raise TaskError(
                f"The role {record.stem} has set up an engine here, which would be left pointing at files that are "
                "gone. Nothing was removed. Put the host back in that engine's group, so that its settings go first."
            )


def _paths(root: Path, remove: list[str], airflow: bool, marquez_data: str | None) -> list[Path]:
    patterns = [*_SOFTWARE, *(name for sign, name in _SHARED_NAMES.items() if files.is_ours(under(root, sign)))]
    if airflow or files.is_ours(under(root, paths.AIRFLOW_COMMAND)):
        patterns += (*_AIRFLOW_SOFTWARE, paths.FOLLOWER)
    found = [path for path in matching(root, *patterns) if path.name not in _KEPT_SETTINGS]
    found += matching(root, *(pattern for kind in remove for pattern in DATA[kind]))
    found += matching(root, *(path for kind, path in _AIRFLOW_DATA.items() if airflow and kind in remove))
    if "databases" in remove and marquez_data:
        found += under(root, marquez_data).glob("postgres")
    return found


def _archives(root: Path, environment: str, backup_folder: str, copies_folder: str | None) -> list[Path]:
    """The folders may be shared. What an uninstall archived is the last copy of the data, and stays."""
    label = r"(?!-before-uninstall)[\w-]*"
    ours = re.compile(rf"(airflow|marquez)-{re.escape(environment)}-\d{{8}}T\d{{6}}Z{label}\.tar(\.age)?")
    copies = under(root, copies_folder).glob("*/*") if copies_folder else ()
    return sorted(path for path in [*under(root, backup_folder).glob("*"), *copies] if ours.fullmatch(path.name))


def _drops(databases: dict[str, Any]) -> dict[str, str]:
    if not systemd.unit_files(["postgresql.service"]):
        return {}
    query = "SELECT 'database ' || datname FROM pg_database UNION SELECT 'role ' || rolname FROM pg_roles"
    failure = "PostgreSQL does not answer, so Airflow's databases cannot be dropped. Start it."
    present = psql.query(query, failure, port=databases["port"]).splitlines()
    wanted = {f"database {name}": f"DROP DATABASE {psql.identifier(name)} (FORCE);" for name in databases["names"]}
    wanted |= {f"role {name}": f"DROP ROLE {psql.identifier(name)};" for name in databases["users"]}
    return {f"drop the {thing}": statement for thing, statement in wanted.items() if thing in present}


def _release_server(root: Path) -> None:
    """The server may hold others' databases. It stays, without our settings, which name the host's certificate."""
    for settings in matching(root, platform.POSTGRESQL_SETTINGS):
        rules = settings.parents[1] / "pg_hba.conf"
        text = re.sub(r"(?s)# BEGIN lineage\.stack\n.*?# END lineage\.stack\n", "", rules.read_text())
        found = rules.stat()
        files.write(rules.resolve(), text, stat.S_IMODE(found.st_mode), (found.st_uid, found.st_gid))
        settings.unlink()
        systemd.control("try-restart", f"postgresql@{settings.parents[2].name}-main.service")
