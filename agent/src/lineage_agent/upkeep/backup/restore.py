"""The steps of a restore. Between them, the play starts a database server and stops the services."""

import json
import shutil
from pathlib import Path
from typing import Any

from lineage_agent.base.answer import serve
from lineage_agent.base.files import locked, write
from lineage_agent.errors import AgentError
from lineage_agent.upkeep.backup import archive, take
from lineage_agent.upkeep.backup.job import Job, workspace
from lineage_agent.upkeep.backup.salvage import salvaged

_FERNET_KEY = "airflow_fernet_key"
# Generated once and never rotated, so they tell installations apart where an id is missing.
_LASTING_SECRETS = ("airflow_jwt_secret", "gateway_verify_password")
PAUSE = """WITH paused AS (
    UPDATE public.dag SET is_paused = true WHERE NOT is_paused AND dag_id <> 'lineage_canary' RETURNING dag_id
) SELECT coalesce(jsonb_agg(dag_id ORDER BY dag_id), '[]') FROM paused"""


def main(job: dict[str, Any], step: str, **options: Any) -> dict[str, Any]:
    parsed = Job(**job)
    staged = parsed.state / "restore" / parsed.component
    with locked(staged.parent):
        if step == "unpack":
            return unpack(parsed, staged, **options)
        return seed(parsed, staged, **options) if step == "seed" else load(parsed, staged, **options)


def unpack(job: Job, staged: Path, path: str, name: str, identity: str | None) -> dict[str, Any]:
    with workspace(staged.with_name(".work")) as work:
        manifest = archive.unpack(Path(path), work, identity, name)
        if manifest["component"] != job.component:
            raise AgentError(
                f"restore_{job.component} names {name}, which is a backup of {manifest['component']}. "
                f"Give it as restore_{manifest['component']}."
            )
        (work / archive.MANIFEST).write_text(json.dumps(manifest))
        shutil.rmtree(staged, ignore_errors=True)
        work.rename(staged)
    try:
        tables: int | None = len(job.database.tables())
    except AgentError:
        tables = None
    return {"manifest": manifest, "tables": tables, "staged": str(staged), "foreign": _foreign(job, manifest, staged)}


def _foreign(job: Job, manifest: dict[str, Any], staged: Path) -> str | None:
    """What shows that the archive is another installation's."""
    if manifest["environment"] != job.environment:
        return f"its environment is {manifest['environment']}, and this inventory's is {job.environment}"
    theirs, ours = manifest.get("installation"), job.installation()
    if theirs and ours:
        return None if theirs == ours else f"its id is {theirs}, and this host's is {ours}"
    for name in _LASTING_SECRETS:
        pair = [folder / "secrets" / name for folder in (staged, job.state)]
        if all(path.exists() for path in pair) and pair[0].read_bytes() != pair[1].read_bytes():
            return f"its generated secret {name} is not this host's"
    return None


def seed(job: Job, staged: Path, installation: str | None = None) -> dict[str, Any]:
    """Adds what the host lacks, so that a new server starts with the old passwords. Nothing in use changes."""
    nameless = bool(installation) and not job.installation()
    if nameless:
        write(job.state / "installation", f"{installation}\n".encode(), 0o644)
    return {"changed": _place_secrets(job, staged, overwrite=False) or nameless}


def load(
    job: Job, staged: Path, pause: bool, confirm: bool, no_archive: bool = False, resend: bool = True
) -> dict[str, Any]:
    manifest = json.loads((staged / archive.MANIFEST).read_text())
    made_by, client = manifest["pg_dump"], job.database.client_version()
    if client < made_by:
        raise AgentError(
            f"The backup was made by pg_dump {made_by}, and this host has version {client}, which cannot read it. "
            f"Restore onto PostgreSQL {made_by} or later. Nothing was changed."
        )
    occupied = bool(job.database.tables())
    if occupied and not confirm:
        raise AgentError(f"The database {job.database.name} has data. To overwrite it, add -e restore_confirm=true.")
    safety = _archive_first(job) if occupied and not no_archive else None
    result = replace(job, staged / archive.DUMP, manifest["database_time"], pause, resend)
    _place_secrets(job, staged, overwrite=True)
    if job.component == "marquez":  # it describes the data that was just replaced
        job.image_record.unlink(missing_ok=True)
    shutil.rmtree(staged)
    return result | {"safety_backup": safety}


def replace(job: Job, dump: Path, dumped_at: str, pause: bool, resend: bool) -> dict[str, Any]:
    pause = pause and job.component == "airflow"
    with salvaged(job, dumped_at, resend) as events:
        paused = job.database.replace(dump, PAUSE) if pause else job.database.replace(dump)
    return {"changed": True, "paused": paused or [], "since": None} | events


def _archive_first(job: Job) -> str:
    try:
        return str(take.store(job, "before-restore"))
    except AgentError as error:
        raise AgentError(
            f"{error}\nNothing was changed. What the database {job.database.name} holds now cannot be archived, and a "
            "restore would discard it for good. To allow it, add -e stack_allow=no_archive."
        ) from error


def _place_secrets(job: Job, staged: Path, overwrite: bool) -> bool:
    store = job.state / "secrets"
    store.mkdir(mode=0o700, exist_ok=True)
    wanted = {store / path.name: path.read_bytes() for path in staged.glob("secrets/*")}
    if (staged / archive.AUTHORITY).exists():
        wanted[job.authority] = (staged / archive.AUTHORITY).read_bytes()
    if not overwrite:
        wanted = {path: content for path, content in wanted.items() if not path.exists()}
    if job.component == "airflow":
        # With every key of both sides kept, whichever data a killed play leaves behind can be read.
        current, earlier = store / _FERNET_KEY, store / f"{_FERNET_KEY}.earlier"
        files = [folder / path.name for folder in (staged / "secrets", store) for path in (current, earlier)]
        keys = dict.fromkeys(key for path in files if path.exists() for key in path.read_bytes().split())
        wanted.pop(earlier, None)
        if len(keys) > 1:
            wanted = {earlier: b"\n".join(keys) + b"\n", **wanted}
    changed = {path: content for path, content in wanted.items() if not path.exists() or path.read_bytes() != content}
    for path, content in changed.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        write(path, content)
    return bool(changed)


if __name__ == "__main__":
    serve(main)
