"""Runs "airflow db clean" on history alone. Arguments: the days to keep, and optionally --dry-run."""

import re
import subprocess
import sys
from datetime import UTC, datetime, timedelta
from importlib.metadata import version
from pathlib import Path
from typing import Any

import psycopg
from psycopg import sql

from lineage_agent.airflow_admin.database import STATE_TABLE

_LAUNCHER = "/usr/local/bin/airflow"
_URL = Path("/etc/airflow/secrets/sql_alchemy_conn")
# Never "trigger", which takes deferred tasks and asset watchers with it, or "dag", which holds the paused flag.
_HISTORY = ("job", "log", "dag_run", "task_instance", "task_instance_history", "task_reschedule", "xcom", "session")
_CELERY = ("celery_taskmeta", "celery_tasksetmeta")
# Airflow deletes by age alone, whatever a run's state. A cleared run is new, but its other tasks are old.
_OLDEST_UNFINISHED = """
    SELECT least(r.start_date, min(t.start_date)) AS since, r.dag_id, r.run_id
    FROM dag_run r JOIN dag d USING (dag_id) LEFT JOIN task_instance t ON (t.dag_id, t.run_id) = (r.dag_id, r.run_id)
    WHERE r.state IN ('queued', 'running') AND NOT d.is_paused AND d.last_parsed_time > %s
    GROUP BY r.id ORDER BY since LIMIT 1"""


def tables(airflow_version: str) -> list[str]:
    line = tuple(map(int, airflow_version.split(".")[:2]))
    own = ["dataset_event", "sla_miss", "task_fail"] if line < (3,) else ["asset_event"]
    # 3.3 is known to spare the versions and callbacks that are still in use.
    return [*_HISTORY, *_CELERY, *own, *(["dag_version", "callback", "revoked_token"] if line >= (3, 3) else [])]


def clean(url: str, launcher: str, days: int, dry_run: bool) -> int:
    with psycopg.connect(re.sub(r"^postgresql\+\w+", "postgresql", url), autocommit=True, connect_timeout=30) as db:
        if db.execute("SELECT pg_try_advisory_lock(hashtext(%s))", [STATE_TABLE]).fetchone() != (True,):
            print("Skipped Airflow's database: a play is working on it.")
            return 0
        before = datetime.now(UTC) - timedelta(days=days)
        since, dag, run = db.execute(_OLDEST_UNFINISHED, [before]).fetchone() or (None, None, None)
        if since and since < before:
            print(f"The run {run!r} of {dag!r} is unfinished, so everything since {since} stays.")
            before = since
        known = _tables(db)
        chosen = [name for name in tables(version("apache-airflow")) if name in known]
        command = [launcher, "db", "clean", "--yes", "--skip-archive", "--tables", ",".join(chosen)]
        command += ["--clean-before-timestamp", before.isoformat(), *(["--dry-run"] if dry_run else [])]
        done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, errors="replace")
        # Even with --skip-archive the rows pass through such a table, and Airflow 2 leaves it when a delete fails.
        for name in _tables(db) - known:
            if name.startswith("_airflow_deleted__"):
                db.execute(sql.SQL("DROP TABLE IF EXISTS {}").format(sql.Identifier(name)))
    # Airflow exits with 0 after a table has failed.
    if done.returncode or "error when attempting to clean table" in done.stdout:
        print(done.stdout)
        return 1
    counts = re.findall(r"Checking table (\w+)\s+Found ([1-9]\d*) rows", done.stdout)
    rows = ", ".join(f"{count} of {table}" for table, count in counts) or "none"
    print(f"{'Would delete' if dry_run else 'Deleted'} Airflow's rows from before {before:%Y-%m-%d %H:%M%z}: {rows}")
    return 0


def _tables(db: psycopg.Connection[Any]) -> set[str]:
    return {name for (name,) in db.execute("SELECT tablename FROM pg_tables WHERE schemaname = current_schema()")}


if __name__ == "__main__":
    try:
        sys.exit(clean(_URL.read_text().strip(), _LAUNCHER, int(sys.argv[1]), "--dry-run" in sys.argv))
    except (psycopg.Error, OSError) as error:
        sys.exit(f"Cannot clean Airflow's database: {error}")
