"""The plan and `impact` on the examples with dbt, held to what their real runs report."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import psycopg
import pytest
from plans import PASSWORD, graph_of, over_tcp, plan_of, predict
from psycopg.sql import SQL, Identifier
from real_airflow import Airflow

from ansible_collections.lineage.stack.plugins.plugin_utils.roles.airflow import provider
from lineage_agent.base import events
from lineage_agent.cli import main
from lineage_agent.delivery.relay.rewrite import REPAIRS, Rewriter
from lineage_agent.graph.questions.view import View
from lineage_agent.planning import wording
from lineage_agent.planning.sides import Side

ROOT = Path(__file__).parents[2]
OLD, NEW = sorted((ROOT / "roles/airflow/files/locks").glob("airflow-*.txt"))
WITHOUT_DBT = ["example_etl", "example_column_lineage", "example_data_quality", "example_hourly"]
MODELS = "example_dbt.build.model.shop"
RUN = """
import sys
from lineage_agent.airflow_admin.import_test import dag_bag
dags = dag_bag().dags
for name in sys.argv[1:]:
    getattr(dags[name], "sync_to_db", bool)()
    assert dags[name].test().state == "success", name
"""
COLUMNS = """
SELECT table_schema, table_name, column_name FROM information_schema.columns JOIN information_schema.tables
USING (table_schema, table_name) WHERE table_type = 'BASE TABLE' AND table_schema !~ '^pg_|^information_schema$'"""
BUILD_IN_EACH = """
import json, os, sys
from dbt.cli.main import dbtRunner
failed = {}
for os.environ["SHOP_DATABASE"] in sys.argv[1:]:
    results = dbtRunner().invoke(["build", "--quiet", "--log-level-file", "none", "--no-write-json"]).result
    failed[os.environ["SHOP_DATABASE"]] = [one.node.unique_id for one in results if one.status in ("error", "fail")]
print(json.dumps(failed))
"""
COSMOS = """
from pathlib import Path
from cosmos import DbtDag, ProfileConfig, ProjectConfig  # an Airflow DAG
from cosmos.profiles import PostgresUserPasswordProfileMapping as Mapping

mapping = Mapping(conn_id="shop_warehouse", profile_args={"schema": "marts"})
profile = ProfileConfig(profile_name="shop", target_name="marts", profile_mapping=mapping)
dag = DbtDag(dag_id="cosmos", project_config=ProjectConfig(Path(__file__).parent), profile_config=profile)
"""

pytestmark = pytest.mark.parametrize(
    "release", [pytest.param(OLD, marks=pytest.mark.extended), NEW], ids=lambda lock: lock.stem, indirect=True
)


class Examples:
    def __init__(self, airflow, dbt_release, port):
        self.airflow, self.dbt = airflow, dbt_release
        self.env = {
            "PATH": f"{dbt_release}/dbt-bin:{airflow.env['PATH']}",
            "AIRFLOW__COSMOS__ENABLE_TELEMETRY": "False",
        }
        self.login = {"host": "127.0.0.1", "port": port, "login": "postgres", "password": PASSWORD}
        self.login["schema"] = "shop"

    def code(self, name, edits=None):
        """`edits` has, by file, an old text and its new one."""
        dags = shutil.copytree(ROOT / "examples/dags", self.airflow.home / name / "dags")
        shutil.copytree(ROOT / "examples/dbt", dags / "dbt")
        for file, (old, new) in (edits or {}).items():
            (dags / file).parent.mkdir(exist_ok=True)
            (dags / file).touch()
            text = (dags / file).read_text()
            assert old in text
            (dags / file).write_text(text.replace(old, new) if old else text + new)
        return dags

    def predict(self, name, edits=None, **env):
        connection = self.login | {"id": "shop_warehouse", "type": "postgres"}
        return predict(self.airflow, self.code(name, edits), [connection], **self.env | env)

    def run(self, name, dags, edits=None, **env):
        """The events of real runs, as the relay leaves them."""
        file = self.airflow.home / f"{name}.events"
        host = self.airflow.host(airflow_lineage={"file": str(file), "namespace": "ns"})
        transport = provider.client_config(host, {})["config"]["transport"] | {"spools": [], "notes": None}
        options = provider.provider_options(host, []) | {"config_path": "", "transport": json.dumps(transport)}
        self.airflow.run(
            *("-c", RUN, *dags),
            AIRFLOW__CORE__DAGS_FOLDER=str(self.code(name, edits)),
            AIRFLOW__CORE__TASK_SUCCESS_OVERTIME="100",
            AIRFLOW_CONN_SHOP_WAREHOUSE=json.dumps(self.login | {"conn_type": "postgres"}),
            **{f"AIRFLOW__OPENLINEAGE__{key.upper()}": str(value) for key, value in options.items()},
            **self.env | env,
        )
        sent = [events.parse(line) for line in file.read_bytes().splitlines()]
        for event in sent:
            Rewriter(repairs=REPAIRS["marquez"]).apply(event)
        return [event.data for event in sent]

    def dump(self, programs):
        command = [programs / "pg_dump", "--host", self.airflow.login["host"], "--username=postgres", "shop"]
        lines = subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()
        return [line for line in lines if not line.startswith(("\\restrict", "\\unrestrict"))]


@pytest.fixture(scope="module")
def examples(release, dbt_release, postgresql_socket, tmp_path_factory):
    airflow = Airflow(release, tmp_path_factory.mktemp("home"), postgresql_socket)
    airflow.sql("DROP DATABASE IF EXISTS shop")
    airflow.sql("CREATE DATABASE shop")
    with psycopg.connect(**airflow.login | {"dbname": "shop"}) as connection:
        connection.execute((ROOT / "examples/warehouse.sql").read_text())
        connection.execute("CREATE FUNCTION raw.wipe() RETURNS void LANGUAGE sql AS 'DELETE FROM raw.orders'")
    with over_tcp(postgresql_socket) as port:
        yield Examples(airflow, dbt_release, port)


@pytest.fixture(scope="module")
def graph(examples):
    with graph_of(examples.airflow.home, examples.run("ran", [*WITHOUT_DBT, "example_dbt"])) as found:
        found.update()
        yield found


@pytest.fixture(scope="module")
def live(examples, graph):
    return examples.predict("live")


def lineage(inputs, outputs):
    written = {use.dataset: ([column.name for column in use.columns], use.sources, use.indirect) for use in outputs}
    return {use.dataset for use in inputs}, written


def assert_predicted(graph, prediction, dag=""):
    """The names of the jobs, which real runs have given the same lineage."""
    jobs = {key: one for key, one in Side(prediction, []).jobs.items() if key.name.startswith(dag)}
    with graph.db.reading():
        for key, predicted in jobs.items():
            step = View(graph.db).step(key)
            assert step, f"No run has {key}"
            versions = [version for side in (step.reads, step.writes) for listed in side.values() for version in listed]
            real = lineage(*([use for one in versions for use in getattr(one, side)] for side in ("inputs", "outputs")))
            assert (key, predicted.doubt, lineage(predicted.shape.inputs, predicted.shape.outputs)) == (key, "", real)
    return {key.name for key in jobs}


def test_the_prediction_is_what_real_runs_report(graph, live):
    names = assert_predicted(graph, live)
    with graph.db.reading():
        of_dbt = {name for name in graph.job_names("ns") if name.startswith("example_dbt.")}
    assert f"{MODELS}.customer_value" in of_dbt
    assert names - of_dbt == {
        "example_etl.compute_metrics",
        *(f"example_column_lineage.{task}" for task in ("summarize", "find_best")),
        *(f"example_hourly.{task}" for task in ("collect", "roll_up")),
    }
    assert names >= of_dbt


def test_a_harmless_rewrite_passes_but_for_a_new_path_of_a_tagged_column(examples, graph, live):
    edits = {
        "dbt/models/region_revenue.sql": ("sum(spent)", "sum(coalesce(spent, 0))"),
        "dbt/models/staging/located_customers.sql": ("countries.country_name, ", "customers.first_name, "),
        "dbt/models/contacts.sql": ("", "select first_name as name from {{ ref('located_customers') }}"),
    }
    staged = examples.predict("harmless", edits)
    plan = plan_of(graph, live, staged)
    assert plan.breaks == []
    assert "+ shop.marts.located_customers.first_name -> shop.marts.contacts.name" in wording.lines(plan)
    assert f"{MODELS}.region_revenue" not in [edge.job for edge in plan.edges]
    tags = {
        "datasets": [{"name": "raw.customers.first_name", "tags": ["pii"]}],
        "tags": [{"name": "pii", "forbidden_in": ["marts.contacts"]}],
    }
    assert plan_of(graph, live, staged, tags=tags).refused == ["pii:shop.marts.contacts.name"]


def test_used_columns_are_refused_by_name_and_the_warehouse_stays(examples, graph, live, postgresql_programs):
    edits = {
        "dbt/models/customer_value.sql": (", spending.spent", ""),
        "dbt/seeds/countries.csv": ("country_name", "title"),
        "dbt/models/drops.sql": ("", "{% do run_query('COMMIT; DROP TABLE raw.page_views') %} select 1 as a"),
        "dbt/models/calls.sql": ("", "{% do adapter.commit() %}{% do run_query('SELECT raw.wipe()') %} select 1 as a"),
        "dbt/dbt_project.yml": ("", "on-run-start: [DELETE FROM raw.customers]\n"),
    }
    before = examples.dump(postgresql_programs)
    plan = plan_of(graph, live, examples.predict("breaking", edits))
    assert examples.dump(postgresql_programs) == before
    victims = {one.name: [victim.partition(" read it ")[0] for victim in one.victims] for one in plan.breaks}
    assert victims["shop.marts.customer_value.spent"] == [
        f"{MODELS}.region_revenue (analytics)",
        "example_dbt.build.test.shop.customer_value (analytics)",
    ]
    assert victims["shop.marts.countries.country_name"] == [f"{MODELS}.located_customers (analytics)"]
    reasons = {one.job: one.reason for one in plan.unanalysed}
    assert "a macro sends SQL that may write" in reasons[f"{MODELS}.drops"]
    assert "read-only transaction" in reasons[f"{MODELS}.calls"]


@pytest.mark.extended
def test_cosmoss_tasks_are_predicted_as_they_run(examples, live, tmp_path):
    install = [Path(sys.executable).with_name("uv"), "pip", "install", "--quiet", "--no-deps", "--target", tmp_path]
    subprocess.run([*install, "astronomer-cosmos==1.15.1", "aenum", "deprecation", "msgpack"], check=True)
    edits, path = {"dbt/with_cosmos.py": ("", COSMOS)}, f"{examples.airflow.env['PYTHONPATH']}:{tmp_path}"
    with graph_of(tmp_path, examples.run("cosmos_ran", ["cosmos"], edits, PYTHONPATH=path)) as graph:
        graph.update()
        names = assert_predicted(graph, examples.predict("cosmos", edits, PYTHONPATH=path), "cosmos.")
    assert names >= {"cosmos.countries_seed", "cosmos.customer_value.run", "cosmos.customer_value.test"}


@pytest.mark.extended
def test_dropping_a_column_fails_no_task_that_impact_does_not_name(examples, graph, monkeypatch, capsys):
    airflow, home = examples.airflow, examples.airflow.home
    with psycopg.connect(**airflow.login | {"dbname": "shop"}) as connection:
        columns = {f"copy_{airflow.release.name[0]}_{n}": row for n, row in enumerate(connection.execute(COLUMNS))}
    whole = f"copy_{airflow.release.name[0]}"
    for database in (whole, *columns):
        airflow.sql(f"CREATE DATABASE {database} TEMPLATE shop")
    for database, (schema, table, column) in columns.items():
        with psycopg.connect(**airflow.login | {"dbname": database}) as connection:
            drop = SQL("ALTER TABLE {} DROP COLUMN {} CASCADE")
            connection.execute(drop.format(Identifier(schema, table), Identifier(column)))

    request = {"connection": examples.login | {"conn_type": "postgres"}, "databases": [whole, *columns]}
    program, dags = Path(__file__).with_name("tasks") / "dropping.py", examples.code("dropping")
    failed = airflow.ask(program, request | {"dags": WITHOUT_DBT}, AIRFLOW__CORE__DAGS_FOLDER=str(dags))
    env = {
        "SHOP_HOST": "127.0.0.1",
        "SHOP_PORT": str(examples.login["port"]),
        "SHOP_USER": "postgres",
        "HOME": str(home),
    }
    command = [examples.dbt / "dbt-env/bin/python", "-c", BUILD_IN_EACH, whole, *columns]
    env["DBT_ENV_SECRET_SHOP_PASSWORD"] = PASSWORD
    done = subprocess.run(command, cwd=dags / "dbt", env=env, capture_output=True, text=True, check=True)
    for database, nodes in json.loads(done.stdout.splitlines()[-1]).items():
        builds = (f"example_dbt.build.{node}" for node in nodes if not node.startswith("test."))
        failed[database] += ["example_dbt.build", *builds] if nodes else []
    assert failed.pop(whole) == []
    assert {"example_etl.compute_metrics", f"{MODELS}.daily_revenue"} <= {
        job for jobs in failed.values() for job in jobs
    }

    monkeypatch.setattr("lineage_agent.commands._graph.graph_for", lambda _: type(graph)(graph.marquez, folder=home))
    missed = {}
    for database, parts in columns.items():
        name = ".".join(("shop", *parts))
        assert main(["impact", "--json", name]) == 0
        answer = json.loads(capsys.readouterr().out)
        missed[name] = set(failed[database]) - {job["name"] for job in answer["jobs"] + answer["writers"]}
    print(
        f"{len(columns)} columns, {sum(map(bool, failed.values()))} of which fail {sum(map(len, failed.values()))} jobs"
    )
    assert {name: jobs for name, jobs in missed.items() if jobs} == {}
