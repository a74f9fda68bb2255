"""The examples, which site.yml has run: their rows, their graphs in Marquez, and their events as they were sent."""

import csv
import json
from collections import defaultdict
from decimal import Decimal
from urllib.parse import quote

import event_schemas
import pytest

from stack import Airflow, wait_for

WAREHOUSE = "postgres://127.0.0.1:5432"
PASSWORD = "shop-test-password"
EVENTS = "/var/log/airflow/lineage.jsonl"
BEST, SEGMENTS = "/var/lib/airflow/best_customers.csv", "/var/lib/airflow/segments.csv"
ORDERS, CUSTOMERS, VIEWS = "shop.raw.orders", "shop.raw.customers", "shop.raw.page_views"
METRICS, RESULTS = "shop.staging.customer_metrics", "shop.data_quality.check_results"
SEGMENTED, SUMMARY, TRAFFIC = (
    f"shop.analytics.{t}" for t in ("customer_segments", "customer_summary", "hourly_traffic")
)
# Each task's inputs and outputs.
GRAPHS = {
    "example_etl": {
        "compute_metrics": ({ORDERS}, {METRICS}),
        "segment_customers": ({METRICS}, {SEGMENTED}),
        "check_segments": ({SEGMENTED}, {RESULTS}),
    },
    "example_column_lineage": {
        "summarize": ({CUSTOMERS, ORDERS}, {SUMMARY}),
        "find_best": ({SUMMARY}, set()),
        "write_best": ({SUMMARY}, {BEST}),
    },
    "example_data_quality": {"check_orders": ({ORDERS}, {RESULTS}), "check_customers": ({CUSTOMERS}, {RESULTS})},
    "example_hourly": {
        "collect": ({CUSTOMERS}, {VIEWS}),
        "roll_up": ({VIEWS}, {TRAFFIC}),
        "check_freshness": ({TRAFFIC}, set()),
    },
}


def sql(stack, query):
    return [line.split("|") for line in stack.airflow_sql("solo", query, "shop").splitlines()]


def marquez(stack, path):
    status, answer = stack.request("solo", "GET", f"http://127.0.0.1:5000/api/v1{path}")
    return answer if status == 200 else {}


def dataset(stack, name):
    return marquez(stack, f"/namespaces/{quote(WAREHOUSE, safe='')}/datasets/{name}")


def node(name):
    return f"dataset:{'file' if name.startswith('/') else WAREHOUSE}:{name}"


def graph(stack, start):
    """What Marquez reaches from one node: each job's inputs and outputs."""
    found = marquez(stack, f"/lineage?depth=10&nodeId={quote(start, safe='')}").get("graph", [])
    return {
        job["data"]["name"]: ({e["origin"] for e in job["inEdges"]}, {e["destination"] for e in job["outEdges"]})
        for job in found
        if job["type"] == "JOB"
    }


def column_edges(stack, name):
    found = marquez(stack, f"/column-lineage?depth=1&nodeId={quote(node(name), safe='')}").get("graph", [])
    return {
        column["data"]["field"]: {f"{origin['dataset']}.{origin['field']}" for origin in column["data"]["inputFields"]}
        for column in found
        if column["data"] and column["data"]["dataset"] == name
    }


def events(stack):
    found = map(json.loads, stack.run("solo", ["grep", "-F", "example_", EVENTS]).splitlines())
    return [event for event in found if event["job"]["name"].startswith("example_")]


def test_a_second_play_changes_nothing_and_runs_nothing(stack):
    runs = "SELECT count(*) FROM dag_run WHERE dag_id LIKE 'example%'"
    before = stack.airflow_sql("solo", runs)
    assert stack.play("site", "--limit=solo", "--tags=examples").changed == 0
    assert stack.airflow_sql("solo", runs) == before
    paused = stack.airflow_sql("solo", "SELECT dag_id FROM dag WHERE is_paused AND dag_id LIKE 'example%' ORDER BY 1")
    assert paused.split() == ["example_hourly", "example_monitor"]


def test_the_tables_hold_the_right_rows(stack):
    orders = defaultdict(list)
    for customer, total, day in sql(stack, "SELECT customer_id, total, ordered_at::date FROM raw.orders"):
        orders[customer].append((Decimal(total), day))
    spent = {customer: sum(total for total, _ in own) for customer, own in orders.items()}

    rows = sql(stack, "SELECT customer_id, total_spent, segment FROM analytics.customer_segments ORDER BY 1")
    assert rows[:4] == [
        ["1", "500.00", "low"],
        ["2", "500.01", "medium"],
        ["3", "1000.00", "medium"],
        ["4", "1000.01", "high"],
    ]
    levels = ("low", "medium", "high")
    expected = {customer: [str(total), levels[(total > 500) + (total > 1000)]] for customer, total in spent.items()}
    assert {customer: rest for customer, *rest in rows} == expected

    expected = {
        key: [f"{first} {last}", str(len(own)), f"{spent.get(key, 0):.2f}", max((day for _, day in own), default="")]
        for key, first, last in sql(stack, "SELECT id, first_name, last_name FROM raw.customers")
        for own in [orders.get(key, [])]
    }
    assert {key: rest for key, *rest in sql(stack, "SELECT * FROM analytics.customer_summary")} == expected
    assert expected["200"][1:] == ["0", "0.00", ""]

    best = max(spent, key=spent.get)
    lines = list(csv.reader(stack.run("solo", ["cat", BEST]).splitlines()))
    assert (len(lines), lines[1][0]) == (11, expected[best][0])
    assert float(lines[1][1]) == pytest.approx(float(spent[best]) / len(orders[best]), abs=0.006)
    ((views, counted),) = sql(
        stack, "SELECT count(*), (SELECT sum(views) FROM analytics.hourly_traffic) FROM raw.page_views"
    )
    assert int(views) == int(counted) >= 200


@pytest.mark.parametrize("dag", GRAPHS)
def test_each_example_is_one_connected_graph(stack, dag):
    expected = {f"{dag}.{task}": tuple(set(map(node, side)) for side in sides) for task, sides in GRAPHS[dag].items()}

    def reached():
        found = graph(stack, f"job:engines:{next(iter(expected))}")
        return {name: sides for name, sides in found.items() if name.startswith(f"{dag}.")}

    wait_for(f"the graph of {dag}", lambda: reached() == expected, 20)


def test_marquez_has_the_column_edges_of_sql_and_of_python(stack):
    assert column_edges(stack, SUMMARY) == {
        "customer_id": {f"{CUSTOMERS}.id"},
        "full_name": {f"{CUSTOMERS}.first_name", f"{CUSTOMERS}.last_name"},
        "total_orders": {f"{ORDERS}.id"},
        "total_spent": {f"{ORDERS}.total"},
        "last_order_date": {f"{ORDERS}.ordered_at"},
    }
    assert column_edges(stack, BEST) == {
        "name": {f"{SUMMARY}.full_name"},
        "average_order": {f"{SUMMARY}.total_spent", f"{SUMMARY}.total_orders"},
    }
    assert column_edges(stack, METRICS)["total_spent"] == {f"{ORDERS}.total"}
    assert column_edges(stack, SEGMENTED)["segment"] == {f"{METRICS}.total_spent"}


@pytest.mark.parametrize(
    ("task", "rows"), [("compute_metrics", {"written": 190}), ("segment_customers", {"read": 190, "written": 190})]
)
def test_marquez_has_the_custom_facets(stack, task, rows):
    job = marquez(stack, f"/namespaces/engines/jobs/example_etl.{task}")
    owner = {"name": "analytics", "contact": "mailto:analytics@example.com"}
    assert job["facets"]["lineageStack_ownership"]["owners"] == [owner]
    tags = job["facets"]["lineageStack_tags"]
    assert (tags["tags"], tags["labels"]) == (["example"], {"domain": ["shop"], "tier": ["gold"]})
    run = marquez(stack, f"/jobs/runs/{job['latestRun']['id']}")["facets"]
    assert run["lineageStack_rows"].items() >= rows.items()
    cost = run["lineageStack_performance"]
    assert cost["rowsPerSecond"] == pytest.approx(190 / cost["durationSeconds"], rel=0.01, abs=0.1)


def test_marquez_has_the_extractors_facets_and_the_quality_facets(stack):
    facets = dataset(stack, METRICS)["facets"]
    assert facets["dataSource"]["uri"] == WAREHOUSE
    assert facets["lifecycleStateChange"]["lifecycleStateChange"] == "OVERWRITE"
    assert facets["schema"]["fields"][2] == {"name": "total_spent", "type": "numeric"}
    metrics = dataset(stack, CUSTOMERS)["facets"]["dataQualityMetrics"]
    assert (metrics["rowCount"], metrics["columnMetrics"]["email"]) == (200, {"nullCount": 4, "distinctCount": 196})
    assertions = dataset(stack, SEGMENTED)["facets"]["dataQualityAssertions"]["assertions"]
    assert [item["success"] for item in assertions] == [True] * 5


def test_a_script_joins_the_graph(stack):
    script = "/opt/airflow/code/current/lineage_examples/export_segments.py"
    environment = f"PYTHONPATH=/opt/lineage-agent/src PGPASSWORD={PASSWORD} OPENLINEAGE_NAMESPACE=engines"
    command = f"/opt/lineage-agent/env/bin/python {script} postgresql://shop@127.0.0.1:5432/shop {SEGMENTS}"
    stack.run("solo", f"{environment} {command}")
    lines = list(csv.reader(stack.run("solo", ["cat", SEGMENTS]).splitlines()))[1:]
    assert ([line[0] for line in lines], sum(int(line[1]) for line in lines)) == (["high", "low", "medium"], 190)
    edges = wait_for("the script's event", lambda: column_edges(stack, SEGMENTS), 20)
    assert edges["revenue"] == {f"{SEGMENTED}.total_spent"}
    assert graph(stack, node(ORDERS))["example_export_segments"] == ({node(SEGMENTED)}, {node(SEGMENTS)})


def test_bad_rows_fail_the_task_and_reach_the_table_and_marquez(stack):
    airflow = Airflow(stack, "solo")
    bad = "(NULL, 0, 1, now()), (-1, 0, -1, now()), (-2, 0, -1, now()), (-3, 0, 1, now() + interval '1 day')"
    sql(stack, f"INSERT INTO raw.orders VALUES {bad}")
    try:
        run_id = airflow.trigger("example_data_quality")
        assert airflow.finish(run_id) == "failed"
    finally:
        sql(stack, "DELETE FROM raw.orders WHERE customer_id = 0")
    assert airflow.task_states(run_id) == {"check_orders": "failed", "check_customers": "success"}
    own = f"run_id = 'example_data_quality/check_orders/{run_id}' AND (NOT passed OR name = 'score')"
    stored = dict(sql(stack, f"SELECT name, value FROM data_quality.check_results WHERE {own}"))
    assert stored == {"not_null": "1", "not_negative": "2", "not_in_future": "1", "score": "99.8"}

    def failures():
        assertions = dataset(stack, ORDERS)["facets"].get("dataQualityAssertions", {}).get("assertions", [])
        return {item["assertion"] for item in assertions if not item["success"]}

    assert wait_for("the failed assertions", failures, 20) == set(stored)


def test_the_events_are_valid(stack):
    sent = events(stack)
    assert {event["eventType"] for event in sent} >= {"START", "COMPLETE"}
    custom = {f"lineageStack_{name}" for name in ("ownership", "tags", "rows", "performance")}
    standard = {"schema", "dataSource", "lifecycleStateChange", "columnLineage", "outputStatistics"}
    standard |= {"dataQualityAssertions", "dataQualityMetrics"}
    assert set().union(*map(event_schemas.validate, sent)) >= custom | standard


def test_marquez_shows_the_declared_tags_where_their_values_went(stack):
    pulse = stack.run("solo", "lineage-agent monitor pulse", check=False)
    customers, summary = dataset(stack, CUSTOMERS), dataset(stack, SUMMARY)
    assert {field["name"]: field["tags"] for field in summary["fields"] if field["tags"]} == {"full_name": ["PII"]}, (
        pulse
    )
    assert (sorted(customers["tags"]), customers["description"]) == (["PII", "owner:crm"], "One row for each customer.")
    found = json.loads(stack.run("solo", "lineage-agent tags --json"))
    assert (f"{BEST}.name" in [one["name"] for one in found["tags"]], found["violations"]) == (True, [])
