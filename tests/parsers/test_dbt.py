"""The launchers, with the dbt of the lock, on a real PostgreSQL and a read-only project."""

import json
import os
import subprocess
import sys
from pathlib import Path

import psycopg
import pytest

from lineage_agent.tracing import dbt_report

ROOT = Path(__file__).parents[2]
SECRETS = {"API_TOKEN": "MADEUP-token", "DBT_ENV_SECRET_LOGIN": "MADEUP-login"}
WAREHOUSE = """
CREATE SCHEMA raw;
CREATE TABLE raw.orders AS SELECT id, id % 2 AS customer, id * 2.5 AS total FROM generate_series(1, 4) id;
CREATE VIEW raw.paid AS SELECT id, total AS gross FROM raw.orders;
CREATE SCHEMA marts;
CREATE TABLE marts.history (id int, total numeric)"""
PROJECT = {
    "shared/dbt_project.yml": "name: shared",
    "shared/macros/cents.sql": "{% macro cents(name) %}{{ name }} * 100{% endmacro %}",
    "shop/packages.yml": "packages: [{local: ../shared}]",
    "shop/dbt_project.yml": """
name: shop
profile: shop
target-path: target
flags: {send_anonymous_usage_stats: false}
data_tests: {+store_failures: true}""",
    "shop/profiles.yml": """
shop:
  target: own
  outputs:
    own: {type: postgres, host: "{{ env_var('SOCKET') }}", port: 5432, user: postgres, dbname: postgres, schema: marts,
          password: "{{ env_var('DBT_ENV_SECRET_LOGIN') }}"}""",
    "shop/seeds/customers.csv": "\ufeffid,name\r\n0,Amara\r\n1,Inês\r\n",
    "shop/models/spending.sql": """{{ config(materialized='ephemeral') }}
select customer, sum({{ shared.cents('total') }}) as cents from {{ source('raw', 'orders') }} group by 1""",
    "shop/models/totals.sql": """{{ config(materialized='table', alias='Totals') }}
with final as (select name as "Name", cents from {{ ref('customers') }} join {{ ref('spending') }} on id = customer)
select * from final -- the end""",
    "shop/models/gross.sql": "select gross from {{ source('raw', 'paid') }}",
    "shop/models/top.sql": "select max(gross) as most from {{ ref('gross') }}",
    "shop/models/history.sql": """{{ config(materialized='incremental') }}
select total, customer as added, id from {{ source('raw', 'orders') }}
{% if is_incremental() %} where id > (select coalesce(max(id), 0) from {{ this }}) {% endif %}""",
    "shop/models/broken.sql": """{{ config(materialized='table') }}
select '{{ env_var("API_TOKEN") }}'::int as n from {{ ref('customers') }}""",
    "shop/models/lost.sql": "select * from raw.nowhere",
    "shop/models/after_broken.sql": "select * from {{ ref('broken') }}",
    "shop/snapshots/names.sql": """{% snapshot names %}{{ config(unique_key='id', strategy='check', check_cols='all') }}
select * from {{ ref('customers') }}{% endsnapshot %}""",
    "shop/tests/is_small.sql": "select * from {{ ref('top') }} where most > 1",
    "shop/tests/cannot_run.sql": "select nothing from {{ ref('top') }}",
    "shop/models/schema.yml": """
sources:
  - name: raw
    tables:
      - name: orders
        config:
          loaded_at_field: "timestamp '2020-01-01'"
          freshness: {error_after: {count: 1, period: day}}
      - name: paid
        columns:
          - name: id
            data_tests: [relationships: {arguments: {to: "source('raw', 'orders')", field: id}}]
models:
  - name: spending
    columns: [{name: customer, data_tests: [unique]}]
  - name: totals
    description: By customer.
    columns:
      - name: cents
        description: In cents.
        data_tests: [not_null, accepted_values: {arguments: {values: [0]}, config: {severity: warn}}]
      - name: documented_only""",
}


class Dbt:
    def __init__(self, home, socket):
        self.home, self.project = home, home / "code/shop"
        self.env = SECRETS | {
            "PATH": f"{home}/dbt-bin:/usr/bin:/bin",
            "PYTHONPATH": str(ROOT / "agent/src"),
            "LINEAGE_AGENT_PYTHON": sys.executable,
            "HOME": str(home),
            "TMPDIR": str(home / "tmp"),
            "SOCKET": socket,
        }

    def run(self, task, *command, **env):
        """The process, and the reports that it left for its task."""
        folder = self.home / "tmp" / dbt_report.scratch().name / task
        # Without this capability, root heeds a folder's mode.
        plain = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-all"] if os.geteuid() == 0 else []
        env = self.env | {dbt_report.FOLDER_VARIABLE: str(folder)} | env
        done = subprocess.run([*plain, *command], cwd=self.project, env=env, capture_output=True, text=True)
        return done, dbt_report.read(folder)


@pytest.fixture(scope="module")
def dbt(dbt_release, postgresql_socket, tmp_path_factory):
    home = tmp_path_factory.mktemp("dbt")
    (home / "tmp").mkdir()
    (home / "dbt-bin").symlink_to(dbt_release / "dbt-bin")
    for name, text in PROJECT.items():
        (home / "code" / name).parent.mkdir(parents=True, exist_ok=True)
        (home / "code" / name).write_text(text)
    with psycopg.connect(host=postgresql_socket, user="postgres") as connection:
        connection.execute(WAREHOUSE)
    (home / "code/shop").chmod(0o555)
    yield Dbt(home, postgresql_socket)
    (home / "code/shop").chmod(0o755)


@pytest.fixture(scope="module")
def built(dbt):
    done, reports = dbt.run("an_earlier_task", "dbt", "deps", f"--project-dir={dbt.project}")
    assert (done.returncode, reports) == (0, []), done.stdout + done.stderr
    done, reports = dbt.run("task", "dbt-ol", "build", "--consume-structured-logs", "--openlineage-dbt-job-name", "x")
    assert len(reports) == 1, done.stdout + done.stderr
    return done, reports[0]


@pytest.fixture(scope="module")
def jobs(built):
    return {job.name.replace(".shop.", "."): job for job in built[1].jobs}


def inputs(job):
    return sorted(f"{table.name.schema}.{table.name.table}" for table in job.lineage.inputs)


def columns(job):
    (output,) = job.lineage.outputs
    return {
        f"{column.name} {column.type}": [f"{s.table.table}.{s.column}" for s in output.columns.get(column.name, ())]
        for column in output.table.columns
    }


def test_there_is_a_job_for_each_node_that_ran_and_dbts_status_stays(built, jobs, postgresql_socket):
    done, report = built
    assert (done.returncode, report.faults, report.namespace) == (1, [], f"postgres://{postgresql_socket}:5432")
    models = {f"model.{name}" for name in ("totals", "gross", "top", "history", "broken", "lost")}
    tests = {"test.totals", "test.top", "test.raw.paid"}
    assert jobs.keys() == {"seed.customers", "snapshot.names"} | models | tests
    assert [item for job in jobs.values() if not job.error for item in job.lineage.unresolved] == []


def test_every_dataset_exists(jobs, postgresql_socket):
    tables = [t for job in jobs.values() for t in (*job.lineage.inputs, *(o.table for o in job.lineage.outputs))]
    query = "SELECT table_catalog, table_schema, table_name FROM information_schema.tables WHERE table_schema = ANY(%s)"
    with psycopg.connect(host=postgresql_socket, user="postgres") as connection:
        assert {table.name for table in tables} == set(connection.execute(query, [["raw", "marts"]]))


def test_a_model_has_the_tables_columns_and_is_traced_through_ephemeral_ones(jobs):
    job = jobs["model.totals"]
    assert inputs(job) == ["marts.customers", "raw.orders"]
    assert columns(job) == {"Name text": ["customers.name"], "cents numeric": ["orders.total"]}
    table = job.lineage.outputs[0].table
    assert (table.name.table, table.columns[1].description) == ("Totals", "In cents.")
    assert (job.description, job.rows) == ("By customer.", 2)


def test_seeds_and_snapshots_have_their_columns(jobs):
    assert columns(jobs["seed.customers"]) == {"id int4": [], "name text": []}
    snapshot = columns(jobs["snapshot.names"])
    assert (snapshot["name text"], snapshot["dbt_scd_id text"]) == (["customers.name"], [])


def test_an_incremental_model_goes_by_name_and_does_not_read_itself(jobs):
    job = jobs["model.history"]
    assert (inputs(job), columns(job)) == (
        ["raw.orders"],
        {"id int4": ["orders.id"], "total numeric": ["orders.total"]},
    )
    assert list(job.lineage.outputs[0].columns) == ["total", "id"]


def test_only_a_view_that_dbt_did_not_make_needs_a_job_of_its_own(jobs):
    assert [view.table.name.table for view in jobs["model.gross"].lineage.views] == ["paid"]
    assert jobs["model.gross"].lineage.outputs[0].table.kind == "view"
    assert (jobs["model.top"].lineage.views, columns(jobs["model.top"])) == ([], {"most numeric": ["gross.gross"]})


def test_a_failed_model_writes_nothing(jobs):
    assert (inputs(jobs["model.broken"]), jobs["model.broken"].lineage.outputs) == (["marts.customers"], [])
    assert 'invalid input syntax for type integer: "***"' in jobs["model.broken"].error
    assert (inputs(jobs["model.lost"]), jobs["model.lost"].lineage.outputs) == ([], [])


def test_tests_are_assertions_on_what_they_test(jobs):
    def found(name):
        return sorted(
            (a.table.table, a.test, a.column, a.passed, a.severity, a.bad_rows) for a in jobs[name].assertions
        )

    assert found("test.totals") == [
        ("Totals", "accepted_values", "cents", False, "warn", 2),
        ("Totals", "not_null", "cents", True, "error", 0),
    ]
    assert found("test.raw.paid") == [("paid", "relationships", "id", True, "error", 0)]
    assert found("test.top") == [("top", "is_small", None, False, "error", 1)]
    assert jobs["test.totals"].error is None
    assert "cannot_run: " in jobs["test.top"].error


def test_the_report_holds_no_secret(built):
    assert "MADEUP" not in json.dumps(built[1])


def test_a_stale_source_fails_an_assertion(dbt, built):
    done, (report,) = dbt.run("freshness", "dbt", "source", "freshness")
    (job,) = report.jobs
    assert (done.returncode, job.name, inputs(job)) == (1, "freshness.shop.raw.orders", ["raw.orders"])
    assert [(item.test, item.passed) for item in job.assertions] == [("freshness", False)]


def test_without_the_tracer_dbt_succeeds_and_says_so(dbt, built):
    done, (report,) = dbt.run("no_tracer", "dbt", "run", "--select", "top", LINEAGE_AGENT_PYTHON="/nowhere")
    assert (done.returncode, report.jobs) == (0, [])
    assert "model.shop.top is left out: LookupError: the tracer could not start" in report.faults[0]
    assert "lineage: The lineage is incomplete" in done.stderr
    assert report.code == built[1].code
