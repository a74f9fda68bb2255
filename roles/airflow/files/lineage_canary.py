"""The canary DAG: each task reads one PostgreSQL table and writes another, so that its lineage is known."""

from __future__ import annotations

import json
import re
from contextlib import closing
from datetime import timedelta
from pathlib import Path
from typing import Any

from airflow import DAG
from airflow.providers.common.sql.operators.sql import SQLExecuteQueryOperator

CONNECTION = "lineage_canary"
SETTINGS_FILE = Path(__file__).with_name("lineage_canary.json")
SETTINGS = json.loads(SETTINGS_FILE.read_text(encoding="utf-8"))
SCHEMA: str = SETTINGS["schema"]
QUEUES: dict[str, str | None] = SETTINGS["tasks"]

# The name passes through Jinja, PostgreSQL and the lineage parser, which share no way to escape it.
if not re.fullmatch(r"[a-z0-9_-]{1,63}", SCHEMA):
    raise ValueError(f"{SETTINGS_FILE}: schema is {SCHEMA!r}. Use 1 to 63 lower-case letters, digits, _ or -.")

# IF NOT EXISTS alone fails when two workers create the same object at once.
SETUP = f"""
SELECT pg_advisory_xact_lock(hashtext('lineage_canary'));
CREATE SCHEMA IF NOT EXISTS "{SCHEMA}";
CREATE TABLE IF NOT EXISTS "{SCHEMA}".orders (id integer PRIMARY KEY, customer_id integer, amount numeric);
CREATE TABLE IF NOT EXISTS "{SCHEMA}".totals (customer_id integer PRIMARY KEY, total numeric);
INSERT INTO "{SCHEMA}".orders VALUES (1, 1, 10), (2, 1, 5), (3, 2, 7) ON CONFLICT DO NOTHING;
"""

# ORDER BY makes parallel tasks lock rows in the same order.
COPY = f"""
INSERT INTO "{SCHEMA}".totals (customer_id, total)
SELECT customer_id, sum(amount) AS total FROM "{SCHEMA}".orders GROUP BY customer_id ORDER BY customer_id
ON CONFLICT (customer_id) DO UPDATE SET total = excluded.total
"""


def create_tables(context: Any) -> None:
    # SQL that goes through the hook's own methods would be reported as lineage. The driver's cursor is not watched.
    with closing(context["task"].get_db_hook().get_conn()) as connection:
        connection.cursor().execute(SETUP)
        connection.commit()


with DAG(
    dag_id="lineage_canary",
    description="Proves that lineage arrives. Triggered by openlineage_verify.",
    schedule=None,
    catchup=False,
    is_paused_upon_creation=False,
    # Runs that wait for a dead worker must not use up the slots of later ones.
    dagrun_timeout=timedelta(minutes=15),
    max_active_runs=16,
    max_active_tasks=16 * len(QUEUES),
    tags=["lineage"],
):
    for task_id, queue in QUEUES.items():
        SQLExecuteQueryOperator(
            task_id=task_id,
            conn_id=CONNECTION,
            sql=COPY,
            pre_execute=create_tables,
            retries=0,
            execution_timeout=timedelta(minutes=2),
            do_xcom_push=False,
            # Ahead of a queue of ordinary tasks, which would otherwise outlast the verification.
            priority_weight=10_000,
            **({"queue": queue} if queue else {}),
        )
