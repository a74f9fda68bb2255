"""Backups, restores and an upgrade's dump. The programs are in ``lineage_agent.backup``."""

from __future__ import annotations

import glob
import os
import shutil
from pathlib import Path
from typing import Any

from . import agent, marquez_version
from .task import TaskError


def _has_agent() -> bool:
    return agent.is_ready() and (agent.SOURCE / "lineage_agent/backup").is_dir()


def _require_agent() -> None:
    if not _has_agent():
        raise TaskError("This host has no lineage-agent that can back up. Run site.yml on it first.")


def take(job: dict[str, Any], hand_over: str | None, check_mode: bool) -> dict[str, Any]:
    _require_agent()
    result = agent.ask("backup.take", {"job": job, "check_mode": check_mode})
    if hand_over and not check_mode:
        # Files leave a host as the login user, who cannot read the archive. The folder is that user's own.
        descriptor = os.open(hand_over, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
        with open(descriptor, "wb") as copy, open(result["path"], "rb") as original:
            shutil.copyfileobj(original, copy)
            os.fchown(descriptor, Path(hand_over).parent.stat().st_uid, -1)
    return result


def way_back(job: dict[str, Any], state: str, attempt: str | None, pause: bool, check_mode: bool) -> dict[str, Any]:
    if check_mode and not _has_agent() and state in ("possible", "saved"):
        return {"changed": state == "saved"}
    _require_agent()
    request = {"job": job, "step": state, "attempt": attempt, "pause": pause, "check_mode": check_mode}
    return agent.ask("backup.way_back", request)


def restore(
    job: dict[str, Any], state: str, archive: str | None, wanted: dict[str, Any], check_mode: bool
) -> dict[str, Any]:
    if state == "checked":
        return _check(job, archive, wanted, check_mode)
    if check_mode:
        plan = f"replace the database {job['connection']['name']} and the secrets of {job['component']}"
        return {"changed": True, "paused": [], "diff": {"prepared": plan}} if state == "loaded" else {"changed": False}
    if state == "seeded":
        return agent.ask("backup.restore", {"job": job, "step": "seed"})
    options = {"pause": wanted["pause"], "confirm": wanted["confirm"]}
    return agent.ask("backup.restore", {"job": job, "step": "load", **options})


def _check(job: dict[str, Any], archive: str | None, wanted: dict[str, Any], check_mode: bool) -> dict[str, Any]:
    if check_mode and not (_has_agent() and (shutil.which("age") or not wanted["identity"])):
        summary = f"{wanted['path']} was not checked, because check mode does not install what checks it."
        return {"changed": False, "summary": summary, "server_runs": False, "warnings": [summary]}
    if archive is None and not wanted["on_host"]:
        return {"changed": False, "needs_archive": True}
    source = {"path": archive or wanted["path"], "name": wanted["path"], "identity": wanted["identity"]}
    found = agent.ask("backup.restore", {"job": job, "step": "unpack", **source})
    manifest, tables = found["manifest"], found["tables"]
    # A server that is down may still have data.
    occupied = any(map(glob.glob, wanted["data"])) if tables is None else tables > 0
    summary = (
        f"{wanted['path']} is whole. It holds {job['component']} {manifest['version'] or 'of an unknown version'} "
        f"of the environment {manifest['environment']}, as of {manifest['time']}."
    )
    refusal = version_refusal(job["component"], manifest["version"], wanted["version"])
    if occupied and not wanted["confirm"] and not refusal:
        overwrite = f"The database {job['connection']['name']} has data. To overwrite it, add -e restore_confirm=true."
        summary, refusal = (f"{summary} {overwrite}", None) if check_mode else (summary, overwrite)
    if refusal or check_mode:
        shutil.rmtree(found["staged"])
    if refusal:
        raise TaskError(f"{summary}\n{refusal} Nothing was changed.")
    return {"changed": False, "summary": summary, "server_runs": tables is not None}


def version_refusal(component: str, found: str | None, wanted: str) -> str | None:
    if component == "airflow" and found and found != wanted:
        return f"airflow_version is {wanted}. Restore with airflow_version: {found}, and upgrade afterwards."
    if component == "marquez" and found and marquez_version.is_older(wanted, found):
        return f"marquez_image is {wanted}, which is older and cannot open it. Set marquez_image: {found}."
    return None
