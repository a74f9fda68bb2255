"""Lineage tests for users' DAGs, and the listing of Marquez's datasets."""

import pytest

from ansible_collections.lineage.stack.plugins.module_utils.verify.dag_tests import run_tests
from ansible_collections.lineage.stack.plugins.module_utils.verify.duplicates import candidates

RIGHT = {"tasks": {"metrics": {"inputs": ["wh.raw.orders"], "outputs": ["wh.staging.customer_metrics"]}}}


@pytest.fixture
def run(stack):
    def run(*dags, **options):
        dags = [{"dag_id": "orders", "trigger": False, "conf": None, **dag} for dag in dags]
        return run_tests(False, **stack.options(**{"dags": dags, "survey_timeout": 0, **options}))

    return run


@pytest.mark.parametrize("major", [2, 3])
def test_the_latest_run_is_tested_and_none_is_started(stack, run, major):
    stack.major = major
    result = run(RIGHT, RIGHT)
    assert [(dag["state"], dag["run_id"]) for dag in result["dags"]] == [("passed", "check-1")] * 2
    assert not stack.asked("POST .*dagRuns|PATCH")
    assert len(stack.asked("auth/token")) == (major == 3)


def test_every_difference_is_printed(run):
    column = "wh.staging.customer_metrics.total_spent"
    result = run({"columns": {column: ["wh.raw.orders.tax"]}, "tasks": {"metrics": {"inputs": ["wh.raw.refunds"]}}})
    assert result["dags"][0]["state"] == "failed"
    assert result["report"][1:] == [
        f"  missing column edge wh.raw.orders.tax -> {column}",
        f"  unexpected column edge wh.raw.orders.total -> {column}",
        "  task metrics: missing input wh.raw.refunds",
        "  task metrics: unexpected input wh.raw.orders in postgres://warehouse.example.com:5432",
    ]


@pytest.mark.parametrize(("state", "words"), [("running", "no finished run"), ("failed", "check-1, failed")])
def test_without_a_good_run_nothing_is_tested(stack, run, state, words):
    stack.run_state = state
    (dag,) = run(RIGHT)["dags"]
    assert (dag["state"], words in dag["msg"]) == ("unjudged", True)


def test_a_run_is_started_when_asked_for(stack, run):
    (dag,) = run(RIGHT | {"trigger": True, "conf": {"day": 1}})["dags"]
    assert (dag["state"], dag["triggered"]) == ("passed", True)
    assert stack.asked("POST .*dagRuns")[0]["body"]["conf"] == {"day": 1}


def test_a_paused_or_unknown_dag_fails_without_a_run(stack, run):
    stack.dag["is_paused"] = True
    paused = run({"trigger": True})["dags"]
    stack.dag = None
    for dag in paused + run({})["dags"]:
        assert (dag["state"], dag["hop"], dag["triggered"]) == ("failed", "dag", False)


def test_a_run_that_marquez_lacks_fails_and_one_that_a_relay_forgot_is_unproven(stack, run):
    relay_only = {"marquez": None, "relays": stack.relays("catalog", False)}
    assert run(RIGHT, **relay_only)["dags"][0]["state"] == "passed"
    stack.events = []
    assert run(RIGHT)["dags"][0]["hop"] == "emission"
    assert "The lineage test fails for orders" in run(RIGHT)["problems"][0]
    assert run(RIGHT, **relay_only)["problems"] == [
        "The lineage test of orders is UNPROVEN: its lineage cannot be read."
    ]


@pytest.mark.parametrize("tested", [True, False])
def test_silent_tasks_are_listed_with_and_without_a_test(stack, run, tested):
    stack.tasks[1]["operator"] = "BashOperator"
    for event in stack.events:
        if event["job"]["name"] == "orders.summary":
            event["inputs"] = event["outputs"] = []
    result = run({}) if tested else run(survey_timeout=10)
    assert result["tasks_without_datasets"] == {"BashOperator": ["orders.summary"]}
    assert result["report"][-1] == "  BashOperator: orders.summary"


def test_only_datasets_with_a_namesake_are_described(stack):
    names = [*(f"db.t{number}" for number in range(400)), "t399", "t1"]
    datasets = [{"namespace": "n", "name": name, "updatedAt": "now"} for name in names]
    datasets[-1]["lastLifecycleState"] = "DROP"
    stack.override = {
        "search$": (200, {"results": datasets}),
        "lineage$": (200, {"graph": [{"type": "DATASET", "data": dataset} for dataset in datasets]}),
    }
    params = {"marquez": {"url": f"{stack.url}/marquez"}, "timeout": 10}
    result = candidates(**params, check_mode=False)
    assert (result["read"], [dataset["name"] for dataset in result["datasets"]]) == (402, ["db.t1", "db.t399", "t399"])
    assert len(stack.requests) == 2
    stack.override = {"search$": (403, {})}
    assert "reader's login" in candidates(**params, check_mode=False)["problem"]


def test_a_graph_that_lacks_the_runs_edges_fails_the_test(stack, run):
    stack.undrawn = {"orders.metrics"}
    result = run(RIGHT)
    assert "FAILED" in result["report"][0]
    assert "is right, but Marquez's graph differs" in result["report"][0]
    assert result["report"][1] == "  task metrics: missing input wh.raw.orders"
