"""The dump from before an upgrade, and the return to it.

``attempt`` names one upgrade. The dump and each host's saved files carry it, so a rollback never mixes two.
"""

import json
from datetime import datetime
from pathlib import Path
from typing import Any

from lineage_agent.base.answer import serve
from lineage_agent.base.files import locked, write
from lineage_agent.errors import AgentError
from lineage_agent.upkeep.backup import archive, restore, take
from lineage_agent.upkeep.backup.job import Job, workspace

_SHOWN = 50
_LATER_RUNS = {
    "airflow": """SELECT dag_id || ' ' || run_id || ' (' || coalesce(state, 'no state') || ')' AS run,
                  greatest(queued_at, start_date, end_date) AS at FROM dag_run
                  WHERE greatest(queued_at, start_date, end_date) > '{since}'""",
    "marquez": """SELECT concat_ws(' ', job_namespace, job_name, run_uuid) AS run, max(created_at) AS at
                  FROM lineage_events WHERE created_at > '{since}' GROUP BY 1""",
}
_WITHOUT_MIGRATION = {
    "airflow": "A change of packages, DAGs or configuration needs no migration and no rollback",
    "marquez": "A change of anything but marquez_image needs no rollback",
}


def main(
    job: dict[str, Any], step: str, attempt: str | None, pause: bool, check_mode: bool, resend: bool = True
) -> dict[str, Any]:
    parsed = Job(**job)
    if step == "possible":
        return possible(parsed)
    if step == "saved":
        return save(parsed, attempt, check_mode)
    if step == "compared":
        return compare(parsed)
    if check_mode:
        return {"changed": True, "safety_backup": "(none in check mode)", "paused": [], "since": None}
    return load(parsed, pause, resend) if step == "loaded" else forget(parsed)


def _folder(job: Job) -> Path:
    return job.state / "rollback" / f"{job.component}-database"


def _record(job: Job) -> dict[str, Any]:
    path = _folder(job) / "record.json"
    return json.loads(path.read_text()) if path.exists() else {}


def possible(job: Job) -> dict[str, Any]:
    try:
        job.database.server_version()
    except AgentError as error:
        raise AgentError(
            f"{error}\nAn upgrade dumps the database first. Start it, or run site.yml with the old version once."
        ) from error
    job.database.check_client()
    return {"changed": False}


def save(job: Job, attempt: str | None, check_mode: bool) -> dict[str, Any]:
    # Once a migration has begun, the database is no longer the one to return to.
    if _record(job).get("attempt") == attempt or job.version()[1]:
        return {"changed": False}
    if not check_mode:
        with locked(_folder(job)):
            path = _folder(job) / f"{job.component}-{attempt}.tar"
            facts = job.write_archive(path, recipients=[])
            write(_folder(job) / "record.json", json.dumps(facts | {"attempt": attempt, "path": str(path)}).encode())
            for other in set(_folder(job).glob("*.tar")) - {path}:
                other.unlink()
    return {"changed": True, "diff": {"prepared": f"dump the database {job.database.name} to {_folder(job)}"}}


def compare(job: Job) -> dict[str, Any]:
    record = _record(job)
    if not record:
        raise AgentError(
            f"No upgrade of {job.component.title()} is on record, or it was rolled back already. "
            f"{_WITHOUT_MIGRATION[job.component]}: undo it in the inventory, and run site.yml."
        )
    with locked(_folder(job)), workspace(_folder(job) / ".work") as work:
        archive.unpack(Path(record["path"]), work)
    later = _LATER_RUNS[job.component].format(since=datetime.fromisoformat(record["database_time"]).isoformat())
    runs = job.database.ask(f"SELECT array_agg(run ORDER BY at) FROM ({later} ORDER BY at DESC LIMIT {_SHOWN}) runs")
    count = job.database.ask(f"SELECT count(*) FROM ({later}) runs")
    facts = {key: record[key] for key in ("attempt", "time", "version")}
    return {"changed": False, **facts, "runs": runs or [], "run_count": count}


def load(job: Job, pause: bool, resend: bool) -> dict[str, Any]:
    safety, record, left = take.store(job, label="before-rollback"), _record(job), job.version()[0]
    with locked(_folder(job)), workspace(_folder(job) / ".work") as work:
        archive.unpack(Path(record["path"]), work)
        result = restore.replace(job, work / archive.DUMP, record["database_time"], pause, resend)
    if left and left != record["version"]:  # a rollback that finishes a killed one finds the old version
        write(job.state / f"rolled-back-{job.component}.json", json.dumps({"version": left}).encode(), 0o644)
    return result | {"safety_backup": str(safety)}


def forget(job: Job) -> dict[str, Any]:
    found = [*_folder(job).glob("record.json"), *_folder(job).glob("*.tar")]
    for path in found:
        path.unlink()
    return {"changed": bool(found)}


if __name__ == "__main__":
    serve(main)
