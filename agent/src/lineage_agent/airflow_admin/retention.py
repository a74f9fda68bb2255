"""Runs "airflow db clean" on history alone. Arguments: the days to keep, and optionally --dry-run."""

import re
import subprocess
import sys
from datetime import UTC, datetime, timedelta
from importlib.metadata import version

import psycopg
from psycopg import sql

from lineage_agent.airflow_admin import store
from lineage_agent.base import paths
from lineage_agent.errors import AgentError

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


def clean(days: int, dry_run: bool) -> int:
    with store.connect_live() as db:
        if not db.execute("SELECT WHERE pg_try_advisory_lock(hashtext(%s))", [store.STATE_TABLE]).rowcount:
            print("Skipped Airflow's database: a play is working on it.")
            return 0
        before = datetime.now(UTC) - timedelta(days=days)
        run = db.execute(_OLDEST_UNFINISHED, [before]).fetchone()
        if run and run["since"] and run["since"] < before:
            before = run["since"]
            print(f"The run {run['run_id']!r} of {run['dag_id']!r} is unfinished, so everything since {before} stays.")
        known = store.tables(db)
        chosen = [name for name in tables(version("apache-airflow")) if name in known]
        command = [str(paths.AIRFLOW_COMMAND), "db", "clean", "--yes", "--skip-archive", "--tables", ",".join(chosen)]
        command += ["--clean-before-timestamp", before.isoformat(), *(["--dry-run"] if dry_run else [])]
        done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, errors="replace")
        # Even with --skip-archive the rows pass through such a table, and Airflow 2 leaves it when a delete fails.
        for name in store.tables(db) - known:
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


if __name__ == "__main__":
    try:
        sys.exit(clean(int(sys.argv[1]), "--dry-run" in sys.argv))
    except (AgentError, psycopg.Error, OSError) as error:
        sys.exit(f"Cannot clean Airflow's database: {error}")
