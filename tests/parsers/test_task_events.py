"""The events of real tasks, under each Airflow that has a lock. The DAG is tasks/traced.py."""

import json
from importlib.metadata import distribution
from pathlib import Path

import duckdb
import event_schemas
import psycopg
import pytest
from real_airflow import Airflow

from ansible_collections.lineage.stack.plugins.plugin_utils.roles.airflow import provider

DAGS = Path(__file__).with_name("tasks")
SERVER = "postgres://db:5432"
SCHEMAS = """public swapped path alike big viewed locked skipped failed assets mapped counted renamed hooks reshapes own
hangs raises life undone"""
TABLES = """
CREATE SCHEMA IF NOT EXISTS {0};
CREATE TABLE {0}.src (id int, a text, b text); CREATE TABLE {0}.dst (LIKE {0}.src);
INSERT INTO {0}.src VALUES (1, 'x', 'y'), (2, 'x', 'y');"""
VIEW = "CREATE VIEW {0}.v AS SELECT a || b AS c FROM {0}.src WHERE id > 0;"
MATERIALIZED = "CREATE MATERIALIZED VIEW life.old AS SELECT 1 AS c; CREATE MATERIALIZED VIEW life.gone AS SELECT 1;"
# For this role, the queries on PostgreSQL's own catalog fail, as they do on a server that is only like it.
ALIKE = """
GRANT ALL ON SCHEMA alike TO pg_monitor; GRANT ALL ON ALL TABLES IN SCHEMA alike TO pg_monitor;
REVOKE EXECUTE ON FUNCTION set_config FROM PUBLIC"""
SECRET = "h1dden-variable"


class Events:
    def __init__(self, file, is_2):
        self.text, self.is_2 = file.read_text(), is_2
        self.all = [json.loads(line) for line in self.text.splitlines()]

    def of(self, job):
        return [event for event in self.all if event["job"]["name"] == f"traced.{job}"]

    def end(self, job):
        start, end = self.of(job)
        assert (start["eventType"], start["run"]["runId"]) == ("START", end["run"]["runId"])
        return end

    def queries(self, task):
        ends = [event for event in self.all if event["eventType"] != "START"]
        return [event for event in ends if event["job"]["name"].startswith(f"traced.{task}.query.")]


def tables(event):
    return tuple(sorted(dataset["name"] for dataset in event[side]) for side in ("inputs", "outputs"))


def edges(event):
    return {
        f"{output['name']}.{column}": sorted(f"{source['name']}.{source['field']}" for source in found["inputFields"])
        for output in event["outputs"]
        for column, found in output["facets"].get("columnLineage", {}).get("fields", {}).items()
    }


def changes(event):
    found = {output["name"]: output["facets"].get("lifecycleStateChange", {}) for output in event["outputs"]}
    return {name: change.get("lifecycleStateChange") for name, change in found.items()}


def copied(schema, order="id a b", spelt=str):
    pairs = zip(("id", "a", "b"), order.split(), strict=True)
    return {spelt(f"{schema}.dst.{target}"): [spelt(f"{schema}.src.{source}")] for target, source in pairs}


def reasons(event):
    return " ".join(
        item["reason"] for item in event["run"]["facets"].get("lineageStack_unresolved", {"items": []})["items"]
    )


@pytest.fixture(scope="module")
def airflow(release, postgresql_socket, tmp_path_factory):
    return Airflow(release, tmp_path_factory.mktemp("home"), postgresql_socket)


@pytest.fixture(scope="module")
def events(airflow, postgresql_socket):
    home = airflow.home
    airflow.sql("DROP DATABASE IF EXISTS shop")
    airflow.sql("CREATE DATABASE shop")
    with psycopg.connect(**airflow.login | {"dbname": "shop"}) as connection:
        connection.execute("".join([*map(TABLES.format, SCHEMAS.split()), *map(VIEW.format, ("viewed", "locked"))]))
        connection.execute(MATERIALIZED + ALIKE)
    with duckdb.connect(home / "lake.duckdb") as lake:
        lake.execute("CREATE TABLE src (id int, a text, b text); CREATE TABLE dst AS FROM src")
    (home / "more").mkdir()
    driver = distribution("duckdb")
    for name in {file.parts[0] for file in driver.files}:
        (home / "more" / name).symlink_to(driver.locate_file(name))

    extractor = "lineage_agent.airflow_lineage.extractor.PostgresExtractor"
    host = airflow.host(airflow_lineage={"file": str(home / "events"), "extractors": [extractor]})
    controls = {"opted_out": {"hook_lineage": False}, "unreported": {"emit": False}}
    rules = [{"scope": {"dag_id": "traced", "task_id": task}, "controls": own} for task, own in controls.items()]
    options = provider.provider_options(host, rules)
    transport = provider.client_config(host, {})["config"]["transport"] | {"spools": [], "notes": None}
    transport["relay"] = "http://relay.invalid"
    options |= {"config_path": "", "transport": json.dumps(transport), "execution_timeout": 120}
    # The name "db" is only a label: libpq goes to the socket.
    shop = {"conn_type": "postgres", "host": "db", "login": "postgres", "schema": "shop"}
    socket = {"host": postgresql_socket}
    elsewhere = shop | {"schema": "postgres", "extra": socket | {"options": "-c search_path=path,public"}}
    airflow.run(
        "-c",
        f"from traced import dag; {'dag.sync_to_db();' * airflow.is_2} dag.test()",
        PYTHONPATH=f"{airflow.env['PYTHONPATH']}:{DAGS}:{home}/more",
        AIRFLOW__CORE__DAGS_FOLDER=str(DAGS / "traced.py"),
        AIRFLOW_CONN_SHOP=json.dumps(shop | {"extra": socket}),
        AIRFLOW_CONN_ELSEWHERE=json.dumps(elsewhere),
        AIRFLOW_CONN_ALIKE=json.dumps(shop | {"extra": socket | {"options": "-c role=pg_monitor"}}),
        AIRFLOW__CORE__TASK_SUCCESS_OVERTIME="100",
        AIRFLOW_VAR_API_SECRET=SECRET,
        **{f"AIRFLOW__OPENLINEAGE__{name.upper()}": str(value) for name, value in options.items()},
    )
    return Events(home / "events", airflow.is_2)


def test_columns_go_by_position_and_a_filter_is_no_edge(events):
    end = events.end("swapped")
    assert tables(end) == (["shop.swapped.src"], ["shop.swapped.dst"])
    assert edges(end) == copied("shop.swapped", "id b a")
    (output,) = end["outputs"]
    (indirect,) = output["facets"]["columnLineage"]["dataset"]
    assert (indirect["field"], indirect["transformations"]) == ("id", [{"type": "INDIRECT", "subtype": "FILTER"}])
    assert [field["type"] for field in output["facets"]["schema"]["fields"]] == ["int4", "text", "text"]
    assert (output["namespace"], output["facets"]["dataSource"]["uri"]) == (SERVER, SERVER)
    assert (reasons(end), events.queries("swapped")) == ("", [])


def test_the_connections_search_path_and_the_operators_database_count(events):
    assert edges(events.end("path")) == copied("shop.path")


def test_a_server_without_postgresqls_catalog_is_asked_for_its_information_schema(events):
    assert edges(events.end("alike")) == copied("shop.alike")


def test_a_megabyte_of_sql_gets_through(events):
    end = events.end("big")
    assert edges(end) == copied("shop.big")
    assert len(end["job"]["facets"]["sql"]["query"]) > 1_000_000


def test_a_view_gets_a_job_once(events):
    assert edges(events.end("viewed")) == {"shop.viewed.dst.a": ["shop.viewed.v.c"]}
    assert tables(events.end("again")) == (["shop.viewed.v"], [])
    _, end = (event for event in events.all if event["job"]["name"] == "view.db_5432.shop.viewed.v")
    assert tables(end) == (["shop.viewed.src"], ["shop.viewed.v"])
    assert edges(end) == {"shop.viewed.v.c": ["shop.viewed.src.a", "shop.viewed.src.b"]}


def test_a_lock_does_not_hold_up_the_event(events):
    assert "lock timeout" in reasons(events.end("locked"))


def test_sql_that_cannot_be_traced_says_so_without_its_secret(events):
    end = events.end("secret")
    assert reasons(end)
    assert "PERFORM '***'" in end["job"]["facets"]["sql"]["query"]
    assert SECRET not in events.text


def test_only_a_success_names_outputs(events):
    assert [event for event in events.all if event["outputs"] and event["eventType"] != "COMPLETE"] == []
    assert tables(events.of("failed")[-1]) == (["shop.failed.src"], [])
    assert [query["eventType"] for query in events.queries("failed")] == ["FAIL"]
    skipped = [event for event in events.of("skipped") if event["eventType"] == "COMPLETE"] + events.queries("skipped")
    said = [(event["outputs"], "lineageStack_code" in event["run"]["facets"]) for event in skipped]
    assert said == ([] if events.is_2 else [([], False)] * 2)  # Airflow 2 tells no listener of a skip
    assert [event for event in events.of("skipped") if event["inputs"]] == []


def test_assets_count_beside_sql_and_only_once(events):
    end = events.end("assets")
    named = [[(dataset["namespace"], dataset["name"]) for dataset in end[side]] for side in ("inputs", "outputs")]
    plain = (f"airflow://{end['job']['namespace']}", "plain")
    assert named == [[(SERVER, "shop.assets.src"), plain], [(SERVER, "shop.assets.dst"), ("s3://b", "k")]]
    assert tables(events.end("alias")) == ([], ["today.csv"])


def test_what_a_task_starts_finds_its_parent_unless_the_task_reports_nothing(airflow, events):
    found, end = json.loads((airflow.home / "dbt.json").read_text()), events.end("dbt")
    assert not Path(found.pop("LINEAGE_STACK_DBT_FOLDER")).exists()
    assert (
        found.items()
        >= {
            "OPENLINEAGE_URL": "http://relay.invalid",
            "OPENLINEAGE_NAMESPACE": "default",
            "OPENLINEAGE_PARENT_ID": f"default/traced.dbt/{end['run']['runId']}",
            "OPENLINEAGE_ROOT_PARENT_ID": f"default/traced/{end['run']['facets']['parent']['run']['runId']}",
        }.items()
    )
    assert json.loads((airflow.home / "unreported.json").read_text()) == {}


def test_dbts_jobs_have_their_own_outcomes_under_a_task_that_failed(events):
    task, model, test = (events.end(job) for job in ("dbt", "dbt.model.p.made", "dbt.test.p.made"))
    assert [(end["eventType"], *tables(end)) for end in (task, model, test)] == [
        ("FAIL", [], []),
        ("COMPLETE", [], ["shop.marts.made"]),
        ("FAIL", ["shop.marts.made"], []),
    ]
    assert model["run"]["facets"]["parent"]["run"]["runId"] == task["run"]["runId"]
    assert model["job"]["facets"]["sql"]["query"] == "SELECT '***'"
    (assertion,) = test["inputs"][0]["inputFacets"]["dataQualityAssertions"]["assertions"]
    assert (assertion["assertion"], assertion["column"], assertion["success"]) == ("unique", "id", False)
    assert reasons(task) == "one is left out"
    codes = [end["run"]["facets"]["lineageStack_code"]["version"] for end in (events.of("dbt")[0], task, model)]
    assert codes[0] != codes[1] == codes[2]


def test_the_version_of_the_code_is_that_of_all_mapped_instances_and_of_the_queries(events):
    def versions(found):
        return {event["run"]["facets"]["lineageStack_code"]["version"] for event in found}

    assert (len(events.of("mapped")), len(versions(events.of("mapped")))) == (4, 1)
    assert versions(events.queries("hooks")) == versions(events.of("hooks"))
    assert versions(events.of("swapped")) != versions(events.of("path"))


def test_the_extractor_adds_rows_and_owners(events):
    counted, renamed = events.end("counted"), events.end("renamed")
    assert counted["run"]["facets"]["lineageStack_rows"].items() >= {"written": 2, "deleted": 1}.items()
    assert counted["job"]["facets"]["lineageStack_ownership"]["owners"] == [{"name": "airflow"}]
    assert changes(counted) == {"shop.counted.dst": "OVERWRITE", "shop.counted.src": None}
    assert events.queries("counted") == []
    assert "lineageStack_rows" not in renamed["run"]["facets"]
    assert events.end("life")["run"]["facets"]["lineageStack_rows"]["written"] == 3


def test_a_tables_life_is_followed(events):
    life, renamed, undone = map(events.end, ("life", "renamed", "undone"))
    states = {"made": "CREATE", "few": "CREATE", "dst": "ALTER", "gone": "DROP"}
    assert changes(life) == {f"shop.life.{table}": state for table, state in states.items()}
    assert tables(life)[0] == ["shop.life.old", "shop.life.src"]
    (altered,) = (output for output in life["outputs"] if output["name"] == "shop.life.dst")
    assert altered["facets"]["schema"]["fields"][0]["description"] == "The order"
    assert changes(renamed) == {"shop.renamed.Kept": "RENAME"}
    previous = renamed["outputs"][0]["facets"]["lifecycleStateChange"]["previousIdentifier"]
    assert previous == {"namespace": SERVER, "name": "shop.renamed.dst"}
    assert (undone["eventType"], tables(undone)) == ("FAIL", (["shop.undone.src"], []))


def test_a_loop_is_one_query_and_a_session_is_traced_as_a_whole(events):
    queries, task = events.queries("hooks"), events.end("hooks")
    assert [query["job"]["name"].rpartition(".")[2] for query in queries] == ["1", "2", "3", "4", "5"]
    assert {query["run"]["facets"]["parent"]["run"]["runId"] for query in queries} == {task["run"]["runId"]}
    assert reasons(task) == ""
    loop, session, read, insert, copy = queries
    assert edges(loop) == {"shop.hooks.src.a": []}
    assert tables(session) == (["shop.hooks.src"], ["shop.hooks.dst"])
    assert edges(session) == {"shop.hooks.dst.a": ["shop.hooks.src.b"], "shop.hooks.dst.b": ["shop.hooks.src.a"]}
    assert tables(read) == (["shop.public.src"], [])
    assert edges(insert) == {"shop.hooks.dst.id": [], "shop.hooks.dst.a": []}
    assert tables(copy) == (["shop.hooks.src"], [])


def test_a_later_change_of_a_table_gives_no_false_edge(events):
    insert, _ = events.queries("reshapes")
    assert tables(insert) == (["shop.reshapes.src"], ["shop.reshapes.dst"])
    assert edges(insert) == {}
    assert reasons(insert)


@pytest.mark.parametrize(("task", "reason"), [("own", ""), ("hangs", "did not end"), ("raises", "no lineage today")])
def test_inlets_and_hooks_count_whatever_the_tasks_extractor_does(events, task, reason):
    end = events.end(task)
    assert (end["eventType"], tables(end)) == ("COMPLETE", (["in.csv"], []))
    assert reason in reasons(end) if reason else not reasons(end)
    assert list(map(edges, events.queries(task))) == [copied(f"shop.{task}")]


def test_the_limit_is_the_shorter_of_the_providers_and_airflows(airflow):
    script = "from lineage_agent.airflow_lineage import extraction; print(extraction._limit())"
    assert airflow.run("-c", script, AIRFLOW__OPENLINEAGE__EXECUTION_TIMEOUT="60").split()[-1] == "20.0"


def test_a_deferred_task_starts_once(events):
    assert [event["eventType"] for event in events.of("defers")] == ["START", "COMPLETE"]


def test_a_provider_that_is_not_as_expected_gives_tables_and_no_columns(airflow):
    script = """
from airflow.providers.openlineage.extractors import ExtractorManager
from airflow.providers.openlineage.sqlparser import DatabaseInfo, SQLParser
del ExtractorManager.extract_metadata
import lineage_agent.airflow_lineage.startup
found = SQLParser("postgres", "s").generate_openlineage_metadata_from_sql(
    "INSERT INTO t (a, b) SELECT b, a FROM u", None, DatabaseInfo("postgres"), use_connection=False)
print([(output.name, output.facets or None) for output in found.outputs])"""
    assert airflow.run("-c", script).endswith("[('s.t', None)]\n")


def test_the_emission_policy_holds(events):
    assert (tables(events.end("opted_out")), events.queries("opted_out")) == (([], []), [])


@pytest.mark.parametrize(
    ("task", "namespace", "schema", "kind"),
    [
        ("mysql", "mysql://my:3306", "shop", "varchar(9)"),
        ("snowflake", "snowflake://org-a", "dw.raw", "TEXT"),
        ("trino", "trino://tr:8080", "hive.shop", "varchar"),
        ("bigquery", "bigquery", "p.d", "STRING"),
        ("duckdb", "duckdb:///", "lake.main", "VARCHAR"),
    ],
)
def test_other_databases(events, task, namespace, schema, kind):
    end = events.end(task)
    assert edges(end) == copied(schema, "id b a", str.upper if task == "snowflake" else str)
    (output,) = end["outputs"]
    assert output["namespace"].startswith(namespace)
    assert output["facets"]["schema"]["fields"][1]["type"] == kind


def test_the_events_are_valid(events):
    validated = set().union(*map(event_schemas.validate, events.all))
    assert validated >= {"lineageStack_code", "lineageStack_unresolved", "columnLineage", "lifecycleStateChange"}
