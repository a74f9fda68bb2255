"""One dbt project, built by Cosmos into the schema marts and by dbt-ol into finance, from what a SQL task loaded."""

import re

import pytest

from stack import settles

JOBS = {
    "marts": {
        "seed": "marts.customers_seed",
        "staging": "marts.stg_orders_run",
        "totals": "marts.customer_totals.run",
        "tests": "marts.customer_totals.test",
    },
    "finance": {
        "seed": "finance.build.seed.shop.customers",
        "staging": "finance.build.model.shop.stg_orders",
        "totals": "finance.build.model.shop.customer_totals",
        "tests": "finance.build.test.shop.customer_totals",
    },
}
TABLES = ("customers", "stg_orders", "customer_totals")
both_modes = pytest.mark.parametrize("dag", JOBS)


def names(graph, kind, text):
    return {found["name"] for found in graph.get("search", q=text, filter=kind, limit=200)["results"]}


def last_state(graph, job):
    return [run["state"] for run in graph.runs(job)][-1:]


@pytest.fixture(scope="module", autouse=True)
def built(airflow, graph):
    assert airflow.finish(airflow.trigger("load")) == "success"
    runs = [airflow.trigger(dag) for dag in JOBS]
    assert [airflow.finish(run) for run in runs] == ["success", "success"]
    for job in (JOBS["marts"]["tests"], "finance.build"):
        settles(lambda job=job: last_state(graph, job), ["COMPLETED"])


@both_modes
def test_each_node_is_one_job_between_real_tables(graph, dag):
    seed, staging, totals = (f"{dag}.{table}" for table in TABLES)
    right = {
        "seed": (set(), {seed}),
        "staging": ({"raw.orders"}, {staging}),
        "totals": ({seed, staging}, {totals}),
        "tests": ({totals}, set()),
    }
    settles(lambda: {node: graph.edges(job) for node, job in JOBS[dag].items()}, right)
    assert {job for job in names(graph, "job", f"{dag}.") if job.startswith(dag)} - {"finance.build"} == {
        *JOBS[dag].values()
    }
    # Neither the ephemeral model, nor the tables in which dbt stores failures.
    assert names(graph, "dataset", f"shop.{dag}") == {f"shop.{dag}.{table}" for table in TABLES}


@both_modes
def test_columns_are_typed_and_lead_back_to_the_sql_tasks_source(graph, dag):
    fields = {field["name"]: field["type"] for field in graph.table(f"{dag}.customer_totals")["fields"]}
    assert fields == {"customer_id": "int4", "name": "text", "orders": "int8", "total": "numeric"}
    assert graph.columns(f"{dag}.customer_totals") == {
        "customer_id": {f"{dag}.customers.id"},
        "name": {f"{dag}.customers.name"},
        "orders": {f"{dag}.stg_orders.order_id"},
        "total": {f"{dag}.stg_orders.amount"},
    }
    assert graph.columns(f"{dag}.stg_orders")["amount"] == {"raw.orders.amount"}
    assert graph.columns("raw.orders")["amount"] == {"landing.orders.amount"}


@both_modes
def test_dbts_tests_are_assertions(graph, dag):
    found = graph.table(f"{dag}.customer_totals")["facets"]["dataQualityAssertions"]["assertions"]
    assert sorted((item["assertion"], item["column"], item["success"]) for item in found) == [
        ("not_null", "customer_id", True),
        ("unique", "customer_id", True),
    ]


def test_a_lineage_test_sees_dbts_jobs(stack):
    tests = [
        {
            "dag_id": dag,
            "inputs": ["shop.raw.orders", *(f"shop.{dag}.{table}" for table in TABLES)],
            "outputs": [f"shop.{dag}.{table}" for table in TABLES],
            "columns": {f"shop.{dag}.customer_totals.total": [f"shop.{dag}.stg_orders.amount"]},
        }
        for dag in JOBS
    ]
    variables = {"lineage_verify_dags": tests, "lineage_verify_survey_timeout": 0}
    play = stack.play("verify", "--limit", "solo", "--skip-tags", "verify_engines", variables=variables)
    assert set(re.findall(r"(\w+): PASSED", play.text)) == set(JOBS), play.output


def test_a_failed_model_makes_no_table_fresh_and_leaks_no_secret(stack, airflow, graph):
    def versions():
        return [graph.table(f"finance.{table}")["updatedAt"] for table in TABLES]

    before = versions()
    # The view is made, and the table that reads it fails with the connection's password in its message.
    run = airflow.trigger("finance", amount="('MADEUP' || '-shop' || id)::numeric")
    assert airflow.finish(run) == "failed"
    settles(lambda: last_state(graph, "finance.build"), ["FAILED"])
    assert [old == new for old, new in zip(before, versions(), strict=True)] == [False, False, True]
    failed = graph.runs(JOBS["finance"]["totals"])[-1]
    assert failed["state"] == "FAILED"
    assert 'invalid input syntax for type numeric: "***' in failed["facets"]["errorMessage"]["message"]
    assert graph.edges(JOBS["finance"]["totals"])[1] == {"finance.customer_totals"}
    assert (
        stack.marquez_sql("solo", "SELECT count(*) FROM lineage_events WHERE event::text LIKE '%MADEUP-shop%'") == "0"
    )
    assert airflow.finish(airflow.trigger("finance")) == "success"
