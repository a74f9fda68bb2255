"""The steps of a restore. Between them, the play starts a database server and stops the services."""

import json
import shutil
from pathlib import Path
from typing import Any

from lineage_agent.answer import serve
from lineage_agent.backup import archive
from lineage_agent.backup.job import Job, locked, workspace, write
from lineage_agent.errors import AgentError

_FERNET_KEY = "airflow_fernet_key"
PAUSE = """WITH paused AS (
    UPDATE public.dag SET is_paused = true WHERE NOT is_paused AND dag_id <> 'lineage_canary' RETURNING dag_id
) SELECT coalesce(jsonb_agg(dag_id ORDER BY dag_id), '[]') FROM paused"""


def main(job: dict[str, Any], step: str, **options: Any) -> dict[str, Any]:
    parsed = Job(**job)
    staged = parsed.state / "restore" / parsed.component
    with locked(staged.parent):
        if step == "unpack":
            return unpack(parsed, staged, **options)
        return seed(parsed, staged) if step == "seed" else load(parsed, staged, **options)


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
    return {"manifest": manifest, "tables": tables, "staged": str(staged)}


def seed(job: Job, staged: Path) -> dict[str, Any]:
    """Adds what the host lacks, so that a new server starts with the old passwords. Nothing in use changes."""
    return {"changed": _place_secrets(job, staged, overwrite=False)}


def load(job: Job, staged: Path, pause: bool, confirm: bool) -> dict[str, Any]:
    made_by, client = json.loads((staged / archive.MANIFEST).read_text())["pg_dump"], job.database.client_version()
    if client < made_by:
        raise AgentError(
            f"The backup was made by pg_dump {made_by}, and this host has version {client}, which cannot read it. "
            f"Restore onto PostgreSQL {made_by} or later. Nothing was changed."
        )
    if not confirm and job.database.tables():
        raise AgentError(f"The database {job.database.name} has data. To overwrite it, add -e restore_confirm=true.")
    dump = staged / archive.DUMP
    paused = job.database.replace(dump, PAUSE) if pause and job.component == "airflow" else job.database.replace(dump)
    _place_secrets(job, staged, overwrite=True)
    if job.component == "marquez":  # it describes the data that was just replaced
        job.image_record.unlink(missing_ok=True)
    shutil.rmtree(staged)
    return {"changed": True, "paused": paused or []}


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
