"""A real Trino: the role and its proof, its jobs, and one graph from Airflow's SQL through dbt to a query."""

import json
import re

import pytest

from graph import Graph
from stack import settles, wait_for

CLIENT = """
import base64, json, ssl, sys, urllib.request
address, sql = sys.argv[1:]
login = {"Authorization": "Basic " + base64.b64encode(b"etl:MADEUP-trino").decode()}
tls = ssl.create_default_context(cafile="/etc/trino/ca.pem")
request = urllib.request.Request(f"https://{address}:8443/v1/statement", sql.encode(), login)
while "nextUri" in (page := json.load(urllib.request.urlopen(request, timeout=60, context=tls))):
    request = urllib.request.Request(page["nextUri"], headers=login)
print(json.dumps(page))
"""
CANARY = "create_table.memory.default.lineage_canary"
TOTALS = "warehouse.marts.customer_totals"


@pytest.fixture(scope="module")
def trino(stack):
    """Runs a query, and returns its id."""

    def run(sql, fails=False):
        page = json.loads(stack.run("query", ["python3", "-c", CLIENT, stack.address("query"), sql]))
        assert ("error" in page) == fails, page.get("error", {}).get("message")
        return page["id"]

    return run


@pytest.fixture(scope="module")
def memory(stack):
    return Graph(stack, "solo", "team", f"trino://{stack.address('query')}:8443", "memory")


@pytest.fixture
def open_warehouse(stack):
    """The stack keeps a single host's PostgreSQL on loopback, and a play would refuse another holder of its port."""
    listen = f"--socket-property=ListenStream={stack.address('solo')}:5432"
    stack.run("solo", f"systemd-run -G --unit=warehouse {listen} /usr/lib/systemd/systemd-socket-proxyd 127.0.0.1:5432")
    yield
    stack.run("solo", "systemctl stop warehouse.socket; systemctl stop warehouse.service", check=False)


def job_of(graph, query_id):
    """Waits until Marquez has the query's end."""

    def find():
        for event in graph.get("events", "lineage", limit=50)["events"]:
            metadata = ((event.get("run") or {}).get("facets") or {}).get("trino_metadata") or {}
            if metadata.get("query_id") == query_id and event["eventType"] != "START":
                run = graph.get("jobs", "runs", event["run"]["runId"])
                return run and run["endedAt"] and event["job"]["name"]
        return None

    return wait_for(f"the end of {query_id}", find, 60)


def types_of(graph, table):
    return {field["name"]: field["type"] for field in graph.table(table)["fields"]}


def test_the_role_is_settled_and_its_proof_finds_its_query(stack, graph, memory):
    started = "systemctl show -p InvocationID trino.service"
    before = stack.run("query", started)
    assert stack.play("site", "--tags", "trino").changed == 0
    runs = len(graph.runs(CANARY))
    assert "The Trino query" in stack.play("verify", "--limit", "query").text
    assert stack.run("query", started) == before
    assert runs
    assert [run["state"] for run in graph.runs(CANARY)[runs:]] == ["COMPLETED"]
    assert memory.table("default.lineage_canary")
    assert "MADEUP" not in stack.run("query", "cat /etc/lineage-stack/trino-catalogs.json")


def test_the_second_backend_has_the_proofs_query_too(stack):
    events = map(json.loads, stack.run("query", "cat /root/catalog.jsonl").splitlines())
    assert ("COMPLETE", CANARY) in {(event["eventType"], event["job"]["name"]) for event in events}


def test_a_wrong_password_fails_the_proof_and_stays_secret(stack):
    client = {"url": f"https://{stack.address('query')}:8443", "ca_cert": "{{ company_tls }}/ca.pem"}
    client |= {"user": "etl", "password": "MADEUP-wrong"}
    play = stack.play("verify", "--limit=query", "-v", variables={"login_at_trino": client}, fails=True)
    assert "401" in play.text
    assert "MADEUP" not in play.output


def test_a_repeated_query_is_one_job_and_its_failure_makes_nothing_fresh(graph, memory, trino):
    trino("DROP TABLE IF EXISTS memory.default.shares")
    trino("CREATE TABLE memory.default.shares (nation bigint, share bigint)")
    insert = "INSERT INTO memory.default.shares SELECT nationkey, regionkey / {} FROM tpch.tiny.nation WHERE name IN {}"
    job = job_of(graph, trino(insert.format(1, "('PERU')")))
    earlier = len(graph.runs(job)) - 1
    assert job_of(graph, trino("-- again\n" + insert.format(2, "('KENYA', 'CHINA')").replace("INTO", "into"))) == job
    written = memory.table("default.shares")

    assert job_of(graph, trino(insert.format(0, "('PERU')"), fails=True)) == job
    job_of(graph, trino("CREATE TABLE IF NOT EXISTS memory.default.shares AS SELECT name FROM tpch.tiny.region"))
    assert job.startswith("insert.memory.default.shares.")
    assert [run["state"] for run in graph.runs(job)[earlier:]] == ["COMPLETED", "COMPLETED", "FAILED"]
    after = memory.table("default.shares")
    assert (after["updatedAt"], after["currentVersion"]) == (written["updatedAt"], written["currentVersion"])
    nation = f"{memory.tables}:tpch.tiny.nation".replace(":", ".")
    assert memory.columns("default.shares") == {"nation": {f"{nation}.nationkey"}, "share": {f"{nation}.regionkey"}}


def test_one_graph_leads_from_airflows_sql_through_dbt_to_a_query(airflow, graph, trino, open_warehouse):
    for dag in ("load", "marts"):
        assert airflow.finish(airflow.trigger(dag)) == "success"
    settles(lambda: graph.columns("marts.customer_totals").get("total"), {"marts.stg_orders.amount"})
    types = types_of(graph, "marts.customer_totals")

    trino("DROP TABLE IF EXISTS warehouse.raw.ranking")
    select = "SELECT name, total * 2 AS doubled, rank() OVER (ORDER BY orders) AS place"
    job = job_of(graph, trino(f"CREATE TABLE warehouse.raw.ranking AS {select} FROM {TOTALS} WHERE customer_id > 0"))

    assert job == "create_table.warehouse.raw.ranking"
    assert graph.edges(job) == ({"marts.customer_totals"}, {"raw.ranking"})
    sources = {"name": {"marts.customer_totals.name"}, "doubled": {"marts.customer_totals.total"}}
    assert graph.columns("raw.ranking") == sources
    assert types_of(graph, "marts.customer_totals") == types
    nodes = {node["id"] for node in graph.get("lineage", nodeId=f"job:team:{job}", depth=10)["graph"]}
    assert "job:team:load.orders" in nodes
    assert [node for node in nodes if node.startswith("dataset:trino:")] == []
    column = f"datasetField:{graph.tables}:shop.raw.ranking:doubled"
    upstream = graph.get("column-lineage", nodeId=column, depth=10)["graph"]
    assert {"{dataset}.{field}".format_map(node["data"]) for node in upstream} == {
        "shop.raw.ranking.doubled",
        "shop.marts.customer_totals.total",
        "shop.marts.stg_orders.amount",
        "shop.raw.orders.amount",
        "shop.landing.orders.amount",
    }


def test_the_role_in_a_users_play_has_trino_post_to_the_gateway_itself(stack, gateway_connection):
    play = stack.own_play("roles.yml", "--diff", variables={"gateway_connection": gateway_connection})
    assert gateway_connection["token"] not in play.output
    ends = "SELECT job_name FROM lineage_events WHERE job_namespace = 'own_play' AND event_type = 'COMPLETE'"
    assert re.match(r"\d{8}_\d{6}_", stack.marquez_sql("solo", ends))  # a query id, which no relay has renamed
