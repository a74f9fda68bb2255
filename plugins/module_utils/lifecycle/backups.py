"""Backups, restores and an upgrade's dump. The programs are in ``lineage_agent.upkeep.backup``."""

from __future__ import annotations

import glob
import json
import shutil
from pathlib import Path
from typing import Any

from ..host import agent, files, paths, systemd
from ..host.task import TaskError, tail
from . import backup_peer, marquez_version

JOB = {
    "type": "dict",
    "required": True,
    "no_log": True,
    "options": {
        "component": {"type": "str", "required": True, "choices": ["airflow", "marquez"]},
        "environment": {"type": "str", "required": True},
        "connection": {"type": "dict", "required": True},
        "folder": {"type": "str", "required": True},
        "keep": {"type": "int", "required": True},
        "max_mb": {"type": "int"},
        "recipients": {"type": "list", "elements": "str", "default": []},
        "copy_to": {"type": "str"},
        "command": {"type": "list", "elements": "str", "default": []},
    },
}
_CLOSE_RUNS = paths.UNITS / "lineage-close-runs.service"


def _is_staged() -> bool:
    """In check mode, the tasks before may only have said that they would stage the programs."""
    return agent.is_ready() and paths.AGENT_BACKUP_SOURCE.is_dir()


def _ask(program: str, **request: Any) -> dict[str, Any]:
    if not _is_staged():
        raise TaskError("This host has no lineage-agent that can back up. Run site.yml on it first.")
    return agent.ask(f"upkeep.backup.{program}", request, env={"PYTHONPATH": str(paths.AGENT_BACKUP_SOURCE)})


def take(job: dict[str, Any], peer_only: bool, hand_over: str | None, check_mode: bool) -> dict[str, Any]:
    if check_mode and agent.is_ready() and not _is_staged():
        return {"changed": True}
    result = _ask("take", job=job, check_mode=check_mode, peer_only=peer_only, encrypted_copy=bool(hand_over))
    if hand_over and (encrypted := result.pop("encrypted", None)):
        try:
            result["handed_over"] = backup_peer.give(Path(encrypted), hand_over)
        finally:
            if encrypted != result["path"]:
                Path(encrypted).unlink()
    return result


def before_uninstall(job: dict[str, Any], state: str, at_stake: list[str], check_mode: bool) -> dict[str, Any]:
    record = paths.STATE / f"uninstalled-{job['component']}.json"
    writing = state == "saved" and not check_mode
    # An uninstall removes the units first, so with the agent gone the data has not changed since its archive.
    if not agent.is_ready() and record.exists() and Path(path := json.loads(record.read_bytes())["path"]).exists():
        return {"changed": False, "path": path}
    if check_mode and agent.is_ready() and not _is_staged():
        return {"changed": state == "saved", "path": None}
    if writing and agent.is_ready():
        record.unlink(missing_ok=True)
    try:
        result = _ask("before_uninstall", job=job, check_mode=not writing)
    except TaskError as error:
        reason = f"{job['component'].title()} cannot be archived. {error}"
        if any(map(glob.glob, at_stake)):
            raise TaskError(
                f"{reason}\nuninstall_remove would leave nothing to bring its data back from. "
                "To allow it, add -e stack_allow=no_archive."
            ) from None
        worth_saying = state == "saved" and agent.is_ready()
        return {"changed": False, "path": None, "warnings": [f"{reason}\nIts data stays."] if worth_saying else []}
    if result["path"]:
        files.write(record, json.dumps({"path": result["path"]}), 0o644)
    return result | {"changed": result["changed"] and state == "saved"}


def rollback_dump(
    job: dict[str, Any], state: str, attempt: str | None, pause: bool, resend: bool, check_mode: bool
) -> dict[str, Any]:
    if check_mode and not _is_staged() and state in ("possible", "saved"):
        return {"changed": state == "saved"}
    return _ask(
        "rollback_point", job=job, step=state, attempt=attempt, pause=pause, resend=resend, check_mode=check_mode
    )


def resend(port: int, admin_port: int, check_mode: bool) -> dict[str, Any]:
    waiting = any(paths.RESEND.glob("*"))
    if check_mode or not waiting:
        return {"changed": waiting, "sent": 0, "refused": 0}
    result = _ask("resend", state=str(paths.STATE), port=port, admin_port=admin_port)
    # A START that arrives after its run's end opens the run again.
    if _CLOSE_RUNS.exists() and (done := systemd.control("start", _CLOSE_RUNS.name)).returncode:
        result["warnings"].append(f"Runs may show as running until {_CLOSE_RUNS.name} succeeds: {tail(done.stderr)}")
    return result


def restore(
    job: dict[str, Any], state: str, archive: str | None, wanted: dict[str, Any], check_mode: bool
) -> dict[str, Any]:
    if state == "checked":
        return _check(job, archive, wanted, check_mode)
    if check_mode:
        plan = f"replace the database {job['connection']['name']} and the secrets of {job['component']}"
        loaded = {"changed": True, "paused": [], "safety_backup": None, "since": None, "diff": {"prepared": plan}}
        return loaded if state == "loaded" else {"changed": False}
    if state == "seeded":
        return _ask("restore", job=job, step="seed", installation=wanted["installation"])
    options = {name: wanted[name] for name in ("pause", "confirm", "no_archive", "resend")}
    return _ask("restore", job=job, step="load", **options)


def _check(job: dict[str, Any], archive: str | None, wanted: dict[str, Any], check_mode: bool) -> dict[str, Any]:
    name = wanted["name"]
    if check_mode and not (_is_staged() and (shutil.which("age") or not wanted["identity"])):
        summary = f"{name} was not checked, because check mode does not install what checks it."
        return {"changed": False, "summary": summary, "server_runs": False, "installation": None, "warnings": [summary]}
    if archive is None and not wanted["on_host"]:
        return {"changed": False, "needs_archive": True}
    found = _ask(
        "restore", job=job, step="unpack", path=archive or wanted["path"], name=name, identity=wanted["identity"]
    )
    manifest, tables = found["manifest"], found["tables"]
    # A server that is down may still have data.
    occupied = any(map(glob.glob, wanted["data"])) if tables is None else tables > 0
    summary = (
        f"{name} is whole. It holds {job['component']} {manifest['version'] or 'of an unknown version'} "
        f"of the environment {manifest['environment']}, as of {manifest['time']}."
    )
    refusal = version_refusal(job["component"], manifest["version"], wanted["version"])
    if found["foreign"] and not wanted["other_installation"]:
        refusal = (
            f"It comes from another installation: {found['foreign']}. "
            "It would replace this one's database and secrets. To allow it, add -e stack_allow=other_installation."
        )
    if occupied and not wanted["confirm"] and not refusal:
        overwrite = f"The database {job['connection']['name']} has data. To overwrite it, add -e restore_confirm=true."
        summary, refusal = (f"{summary} {overwrite}", None) if check_mode else (summary, overwrite)
    if refusal or check_mode:
        shutil.rmtree(found["staged"])
    if refusal:
        raise TaskError(f"{summary}\nNothing was changed. {refusal}")
    installation = None if found["foreign"] else manifest.get("installation")
    return {"changed": False, "summary": summary, "server_runs": tables is not None, "installation": installation}


def version_refusal(component: str, found: str | None, wanted: str) -> str | None:
    if component == "airflow" and found and found != wanted:
        return f"airflow_version is {wanted}. Restore with airflow_version: {found}, and upgrade afterwards."
    if component == "marquez" and found and marquez_version.is_older(wanted, found):
        return f"marquez_image is {wanted}, which is older and cannot open it. Set marquez_image: {found}."
    return None
