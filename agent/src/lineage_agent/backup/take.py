"""Takes a backup, thins out the old ones, and sends a copy away."""

import json
import re
import subprocess
import time
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from lineage_agent.answer import serve
from lineage_agent.backup import archive
from lineage_agent.backup.job import Job, locked, write
from lineage_agent.errors import AgentError


def main(job: dict[str, Any], check_mode: bool) -> dict[str, Any]:
    if check_mode:
        check(Job(**job))
        return {"changed": True}
    path = take(Job(**job))
    return {"changed": True, "path": str(path), "sha256": archive.checksum(path)}


def check(job: Job) -> None:
    """An archive that cannot be restored must not push a good one out."""
    job.database.check_client()
    if not job.database.tables():
        raise AgentError(f"The database {job.database.name} is empty, so there is nothing to back up.")
    version, migrating = job.version()
    if migrating:
        raise AgentError(f"The migration to Airflow {version} has not ended. Run site.yml or rollback.yml first.")
    if job.component == "airflow" and not (job.state / "secrets/airflow_fernet_key").exists():
        raise AgentError(f"airflow_fernet_key is missing from {job.state}/secrets, and a backup is useless without it.")


def take(job: Job) -> Path:
    check(job)
    path = store(job)
    record = {"time": datetime.now(UTC).isoformat(timespec="seconds"), "path": str(path)}
    write(job.state / f"last-backup-{job.component}.json", json.dumps(record).encode(), 0o644)
    regular = re.compile(rf"{job.component}-{re.escape(job.environment)}-\d{{8}}T\d{{6}}Z\.tar(\.age)?")
    older = sorted(other for other in path.parent.iterdir() if regular.fullmatch(other.name) and other != path)
    for other in older[::-1][job.keep - 1 :]:
        other.unlink(missing_ok=True)
    if job.copy_to:
        rsync = ["rsync", "--perms", "--times", "--timeout=600", "--rsh=ssh -o BatchMode=yes -o ConnectTimeout=30"]
        _send([*rsync, "--", str(path), f"{job.copy_to.rstrip('/')}/"], "backup_copy_to", path)
    if job.command:
        _send([*job.command, str(path)], "backup_command", path)
    return path


def store(job: Job, label: str = "") -> Path:
    """An archive with a label is not a regular one, and retention leaves it alone."""
    with locked(Path(job.folder)):
        while (path := _path(job, label)).exists():
            time.sleep(0.2)
        job.write_archive(path, job.recipients)
    return path


def _path(job: Job, label: str) -> Path:
    parts = [job.component, job.environment, f"{datetime.now(UTC):%Y%m%dT%H%M%SZ}", label]
    return Path(job.folder, "-".join(filter(None, parts)) + (".tar.age" if job.recipients else ".tar"))


def _send(command: list[str], variable: str, path: Path) -> None:
    failure = f"{path} is a good backup, but it is only on this host. Check {variable}:"
    try:
        done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace")
    except OSError as error:
        raise AgentError(f"{failure} cannot run {command[0]}: {error.strerror}") from None
    if done.returncode:
        lines = (done.stderr or done.stdout).strip().splitlines()[-10:]
        raise AgentError("\n".join([f"{failure} {command[0]} ended with status {done.returncode}.", *lines]))


if __name__ == "__main__":
    serve(main)
