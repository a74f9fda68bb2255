"""Takes a backup, thins out the old ones, and sends copies away."""

import json
import time
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from lineage_agent.base.answer import serve
from lineage_agent.base.files import locked, write
from lineage_agent.errors import AgentError
from lineage_agent.upkeep.backup import archive, copies, retention
from lineage_agent.upkeep.backup.job import Job


def main(
    job: dict[str, Any], check_mode: bool, peer_only: bool = False, encrypted_copy: bool = False
) -> dict[str, Any]:
    """With ``encrypted_copy``, the answer names a file that may leave the host. The caller removes a copy."""
    parsed = Job(**job)
    if check_mode:
        check(parsed)
        return {"changed": True}
    path = take(parsed, peer_only)
    result = {"changed": True, "path": str(path), "sha256": archive.checksum(path)}
    if encrypted_copy:
        with copies.encrypted(parsed, path, parsed.login_keys()) as copy:
            # Under an archive's name, retention removes a copy that a killed play left.
            result["encrypted"] = str(copy.rename(path.with_name(copy.name)))
    return result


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


def take(job: Job, peer_only: bool = False) -> Path:
    check(job)
    path = store(job)
    _record(job, path, [])
    with locked(path.parent):
        retention.thin(path, job.component, job.environment, job.keep, job.max_mb)
    places, failures = copies.send(job, path, peer_only)
    _record(job, path, places)
    if failures:
        state = "a copy of it failed" if places else "it is only on this host"
        raise AgentError(f"{path} is a good backup, but {state}. " + "\n".join(failures))
    return path


def _record(job: Job, path: Path, places: list[str]) -> None:
    record = {"time": datetime.now(UTC).isoformat(timespec="seconds"), "path": str(path), "copies": places}
    write(job.state / f"last-backup-{job.component}.json", json.dumps(record).encode(), 0o644)


def store(job: Job, label: str = "") -> Path:
    """An archive with a label is not a regular one, and retention leaves it alone."""
    with locked(Path(job.folder)):
        while (path := _path(job, label)).exists():
            time.sleep(0.2)
        job.write_archive(path, job.recipients)
    return path


def _path(job: Job, label: str) -> Path:
    parts = [job.component, job.environment, datetime.now(UTC).strftime(retention.STAMP), label]
    return Path(job.folder, "-".join(filter(None, parts)) + (".tar.age" if job.recipients else ".tar"))


if __name__ == "__main__":
    serve(main)
