"""The proof of an Airflow that was already there. Its database's answers are scripted."""

import json
from contextlib import nullcontext
from types import SimpleNamespace

import pytest

from ansible_collections.lineage.stack.plugins.module_utils.host.task import TaskError
from ansible_collections.lineage.stack.plugins.module_utils.producers.airflow_existing import proof

SOURCE, COPY = ({"namespace": "lineage_canary", "name": name} for name in ("canary_source", "canary_copy"))
COLUMNS = {"columnLineage": {"fields": {"value": {"inputFields": [SOURCE | {"field": "value"}]}}}}


@pytest.fixture
def prove(stack, monkeypatch):
    stack.dag_id, stack.tasks = proof.CANARY, [stack.task("copy")]
    stack.keep_events(lambda event: event["job"]["name"] != "orders.summary")
    stack.events = json.loads(json.dumps(stack.events).replace("orders.metrics", "orders.copy"))
    for event in stack.events[1:3]:
        event.update(inputs=[SOURCE], outputs=[COPY | {"facets": COLUMNS}])
    stack.questions = {
        "health": lambda: stack._airflow("GET", "api/v2/monitor/health", {}, None)[1],
        "dags": lambda dag: [stack.dag],
        "task_ids": lambda dag: ["copy"],
        "trigger": lambda dag, run: setattr(stack, "run_id", run),
        "dag_runs": lambda dag, run: [stack._airflow("GET", f"api/v2/dags/{dag}/dagRuns/{run}", {}, None)[1]],
        "task_instances": lambda dag, run: stack.tasks,
        "log": lambda dag, run: [],
    }
    virtualenv = SimpleNamespace(airflow_version=lambda: "3.3.2")
    found = SimpleNamespace(virtualenv=virtualenv, namespace=lambda offered: "demo")
    monkeypatch.setattr(proof, "Installation", lambda options: found)
    monkeypatch.setattr(proof, "session", lambda _: nullcontext(lambda name, *more: stack.questions[name](*more)))
    monkeypatch.setattr(proof.Record, "load", lambda: proof.Record(files=["a drop-in"]))
    options = {key: stack.options()[key] for key in ("marquez", "timeout", "lineage_timeout")}
    return lambda: proof.verify(
        {}, options | {"namespace": "offered", "relays": stack.relays()}, True, None, None, False
    )


def test_the_canary_is_found_in_the_owners_namespace(stack, prove):
    result = prove()
    assert (result["proven"], result["connections"]) == (True, {"marquez": "stored"}), result["msg"]
    assert not stack.asked("/airflow")


def test_it_gets_the_same_diagnoses(stack, prove, fails_at):
    stack.events = []
    fails_at(prove(), "emission")


def test_a_database_that_cannot_be_used(stack, prove, fails_at):
    def refuse(dag):
        raise TaskError("connection refused")

    stack.questions["dags"] = refuse
    fails_at(prove(), "airflow_database", "connection refused")
