"""The DAG of test_task_events.py. Each task that runs SQL on PostgreSQL has a schema of its own name."""

import json
import os
import time
from pathlib import Path

import recorded
from airflow import DAG
from airflow.exceptions import AirflowSkipException
from airflow.models import BaseOperator, Variable
from airflow.providers.common.compat.assets import Asset, AssetAlias
from airflow.providers.common.compat.standard.operators import PythonOperator
from airflow.providers.common.sql.operators.sql import SQLExecuteQueryOperator
from airflow.providers.openlineage.extractors import OperatorLineage
from airflow.providers.postgres.hooks.postgres import PostgresHook
from airflow.triggers.testing import SuccessTrigger
from openlineage.client.event_v2 import Dataset

from lineage_agent.airflow_lineage import extraction
from lineage_agent.tracing import dbt_report
from lineage_agent.tracing.sql.model import Column, Lineage, Name, Output, Table

HOME = Path(os.environ["AIRFLOW_HOME"])
HELD = []


class Subclass(SQLExecuteQueryOperator):
    """PostgresExtractor does not know it."""


class Own(BaseOperator):
    def execute(self, context):
        if self.task_id == "hangs":  # the last task, which need not wait out the real limit
            extraction._EXTRACTOR = 0.01
        PostgresHook("shop").run(f"INSERT INTO {self.task_id}.dst SELECT * FROM {self.task_id}.src")

    def get_openlineage_facets_on_complete(self, task_instance):
        if self.task_id == "hangs":
            time.sleep(3600)
        if self.task_id == "raises":
            raise SystemExit("no lineage today")
        return OperatorLineage(inputs=[Dataset("s3://bucket", "in.csv")])


class Defers(BaseOperator):
    def execute(self, context):
        self.defer(trigger=SuccessTrigger(), method_name="resume")

    def resume(self, context, event=None):
        pass


def sql(name, text, kind=Subclass, conn_id="shop", **more):
    named = text.replace("@", name) if isinstance(text, str) else [part.replace("@", name) for part in text]
    return kind(task_id=name, conn_id=conn_id, sql=named, **more)


def stop(context):
    PostgresHook("shop").run("DELETE FROM own.dst WHERE id < 0")
    raise AirflowSkipException if context["task"].task_id == "skipped" else ValueError("no")


def lock(*_):
    HELD.append(PostgresHook("shop").get_conn())
    HELD[0].cursor().execute("LOCK locked.v")


def hooks():
    for start in (0, 100, 200):
        updates = [f"UPDATE hooks.src SET a = %s WHERE id = {start + number}" for number in range(100)]
        PostgresHook("shop", log_sql=False).run(updates, parameters=["z"])
    hook = PostgresHook("shop", log_sql=False)
    inserts = [f"INSERT INTO dst (a, b) SELECT * FROM t LIMIT {number}" for number in range(250)]
    hook.run(["SET search_path TO hooks", "CREATE TEMP TABLE t AS SELECT b, a FROM src", *inserts])
    hook.get_records("SELECT a FROM src")
    hook.insert_rows("hooks.dst", [(1, "x")], target_fields=["id", "a"])
    hook.copy_expert("COPY hooks.src TO STDOUT", str(HOME / "copy"))


def reshapes():
    PostgresHook("shop").run("INSERT INTO reshapes.dst SELECT * FROM reshapes.src")
    PostgresHook("shop").run("ALTER TABLE reshapes.src DROP a, ADD a text")


def note_environment(task):
    found = {name: value for name, value in os.environ.items() if name.startswith(("OPENLINEAGE_", "LINEAGE_STACK_"))}
    (HOME / f"{task.task_id}.json").write_text(json.dumps(found))


def fail_after_dbt(task):
    """Leaves a report, as the launcher does in test_dbt.py."""
    note_environment(task)
    table, when = Table(Name("shop", "marts", "made"), [Column("id", "int4")]), "2026-01-01T00:00:00+00:00"
    wrote, read = Lineage(outputs=[Output(table, {}, (), ())]), Lineage([table])
    failed = dbt_report.Assertion(table.name, "unique", "unique_made_id", "id", False, "error", 2)
    jobs = [
        dbt_report.Job("model", "model.p.made", "", when, when, wrote, sql=f"SELECT '{Variable.get('api_secret')}'"),
        dbt_report.Job("test", "test.p.made", "", when, when, read, error="Got 2 results", assertions=[failed]),
    ]
    folder = Path(os.environ[dbt_report.FOLDER_VARIABLE])
    folder.mkdir(parents=True)
    dbt_report.write(folder, dbt_report.Report("postgres://db:5432", "v1", jobs, ["one is left out"]))
    raise ValueError("dbt failed")


def give_alias(outlet_events):
    outlet_events[AssetAlias("latest")].add(Asset("s3://bucket/today.csv"))


COPY = "INSERT INTO @.dst SELECT * FROM @.src"

with DAG("traced", schedule=None) as dag:
    sql("swapped", "INSERT INTO @.dst (id, a, b) SELECT id, b, a FROM @.src WHERE id > %(n)s", parameters={"n": 0})
    sql("path", "INSERT INTO dst SELECT * FROM src", conn_id="elsewhere", database="shop")
    sql("alike", COPY, conn_id="alike")
    sql("big", f"{COPY} WHERE a <> '{'x' * 1_000_000}' AND id IN ({', '.join(map(str, range(6000)))})")
    sql("viewed", "INSERT INTO @.dst (a) SELECT c FROM @.v") >> sql("again", "SELECT c FROM viewed.v")
    sql("locked", "INSERT INTO @.dst (a) SELECT c FROM @.v", post_execute=lock)
    sql("secret", "DO $$ BEGIN PERFORM '{{ params.word }}'; END $$", params={"word": Variable.get("api_secret")})
    for name in ("skipped", "failed"):
        sql(name, COPY, pre_execute=stop, outlets=[Asset("s3://bucket/never.csv")])
    sql("assets", COPY, inlets=[Asset("plain"), Asset("postgres://db/shop/assets/src")], outlets=[Asset("s3://b/k")])
    PythonOperator(task_id="alias", python_callable=give_alias, outlets=[AssetAlias("latest")])
    Subclass.partial(task_id="mapped", conn_id="shop").expand(sql=["TABLE mapped.src", "TABLE mapped.dst"])

    counted = "TRUNCATE @.dst; -- first\nINSERT INTO @.dst SELECT * FROM @.src; DELETE FROM @.src WHERE id = 1"
    sql("counted", counted, SQLExecuteQueryOperator, split_statements=True)
    sql("renamed", 'UPDATE @.dst SET a = b; ALTER TABLE @.dst RENAME TO "Kept"', SQLExecuteQueryOperator)

    Defers(task_id="defers")
    life = [
        "CREATE TABLE Life.Made AS SELECT id FROM life.src",
        "CREATE MATERIALIZED VIEW life.few AS SELECT c FROM life.old",
        "COMMENT ON COLUMN life.dst.id IS 'The order'; ALTER TABLE life.dst ADD x int",
        "DROP MATERIALIZED VIEW life.gone",
    ]
    sql("life", life, SQLExecuteQueryOperator)
    sql("undone", ["DROP TABLE @.dst", "SELECT id / 0 FROM @.src"], SQLExecuteQueryOperator)

    PythonOperator(task_id="hooks", python_callable=hooks)
    PythonOperator(task_id="reshapes", python_callable=reshapes)
    for name in ("own", "raises"):
        Own(task_id=name, inlets=[Asset("s3://bucket/in.csv")])
    PythonOperator(task_id="opted_out", python_callable=lambda: PostgresHook("shop").get_first("TABLE own.src"))

    PythonOperator(task_id="dbt", python_callable=fail_after_dbt) >> PythonOperator(
        task_id="unreported", python_callable=note_environment, trigger_rule="all_done"
    )

    for dialect in recorded.SERVERS:
        recorded.Operator(task_id=dialect, sql="INSERT INTO dst SELECT id, b, a FROM src")
    recorded.Warehouse(task_id="bigquery")
    recorded.Duck(task_id="duckdb", sql="INSERT INTO dst SELECT id, b, a FROM src", database=str(HOME / "lake.duckdb"))
    dag.tasks >> Own(task_id="hangs", inlets=[Asset("s3://bucket/in.csv")], trigger_rule="all_done")
