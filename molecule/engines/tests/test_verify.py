"""Lineage tests, silent tasks, twins and aliases, from one run of verify.yml."""

import re
import uuid
from datetime import UTC, datetime
from pathlib import Path
from urllib.parse import quote

import pytest

from stack import Airflow, wait_for

MARQUEZ = "http://127.0.0.1:5000/api/v1"
RELAY_PORT = 5010
OLD, CRM = "postgres://192.0.2.7:5432", "postgres://crm.example.com:5432"
DAG_FILE = "/opt/airflow/code/current/dags/verify_dags.py"
SCORES = {
    "dag_id": "verify_scores",
    "inputs": [{"namespace": CRM, "name": "crm.public.leads"}],
    "outputs": ["crm.public.scores"],
    "columns": {"crm.public.scores.email": ["crm.public.leads.email"]},
}
DAGS = [
    SCORES | {"trigger": True},
    SCORES
    | {
        "inputs": ["crm.public.leads", "crm.public.visits"],
        "columns": {"crm.public.scores.email": ["crm.public.leads.phone"]},
    },
    {"dag_id": "verify_idle", "outputs": ["crm.public.scores"]},
]


def post(stack, url, job, **datasets):
    event = {
        "eventType": "COMPLETE",
        "eventTime": datetime.now(UTC).isoformat(),
        "producer": "https://example.com/test",
        "schemaURL": "https://openlineage.io/spec/2-0-2/OpenLineage.json#/$defs/RunEvent",
        "run": {"runId": str(uuid.uuid4())},
        "job": {"namespace": "verify", "name": job},
        **{side: [{"namespace": space, "name": name} for space, name in found] for side, found in datasets.items()},
    }
    assert stack.request("solo", "POST", f"{url}/lineage", event)[0] == 201
    return event["run"]["runId"]


@pytest.fixture(scope="module")
def play(stack):
    stack.write("solo", DAG_FILE, (Path(__file__).parent / "data/verify_dags.py").read_text())
    # These go past the relay, as events did before the alias was written.
    post(stack, MARQUEZ, "before_the_alias", outputs=[(OLD, "crm.leads"), (OLD, "crm.public.leads")])
    twins = [("mysql://192.0.2.8:3306", "erp.invoices"), ("mysql://erp.example.com:3306", "erp.invoices")]
    post(stack, MARQUEZ, "twins", outputs=[*twins, (CRM, "hr.people"), (CRM, "hr.public.people")])
    try:
        arguments = ("--limit", "solo", "--skip-tags", "verify_engines")
        yield stack.play("verify", *arguments, variables={"lineage_verify_dags": DAGS}, fails=True)
    finally:
        stack.run("solo", ["rm", DAG_FILE])


def test_a_right_expectation_passes(play):
    assert re.search(r"verify_scores: PASSED\. The run verify_\w+ has the expected lineage", play.text), play.output


def test_differences_are_printed_and_fail(play):
    assert "missing input crm.public.visits" in play.text
    assert "missing column edge crm.public.leads.phone -> crm.public.scores.email" in play.text
    assert "unexpected column edge crm.public.leads.email -> crm.public.scores.email" in play.text
    assert "The lineage test fails for verify_scores. " in play.text
    assert "Lineage works" not in play.text


def test_a_dag_that_never_ran_is_not_started(stack, play):
    assert "verify_idle: UNJUDGED. It has no finished run" in play.text
    assert "Not tested, for lack of a successful run: verify_idle." in play.text
    assert Airflow(stack, "solo").call("GET", "/dags/verify_idle/dagRuns")["dag_runs"] == []


def test_silent_tasks_are_listed(play):
    assert re.search(r"BashOperator: .*verify_scores\.notify", play.output)
    assert "verify_scores.score" not in play.text


def test_twins_are_pointed_out_unless_an_alias_covers_them(play):
    assert '{from: {namespace: "mysql://192.0.2.8:3306"}, to: {namespace: "mysql://erp.example.com:3306"}}' in play.text
    assert f'{{from: {{namespace: "{CRM}", name: "hr.people"}}, to: {{name: "hr.public.people"}}}}' in play.text
    assert OLD not in play.text


def test_with_the_alias_both_producers_meet_on_one_node(stack, play):
    run = post(stack, f"http://127.0.0.1:{RELAY_PORT}/api/v1", "reader", inputs=[(CRM, "crm.scores")])
    wait_for("the event", lambda: stack.request("solo", "GET", f"{MARQUEZ}/jobs/runs/{run}")[0] == 200, 30)
    node = f"dataset:{CRM}:crm.public.scores"

    def neighbours():
        graph = stack.request("solo", "GET", f"{MARQUEZ}/lineage?nodeId={quote(node)}")[1]["graph"]
        found = {item["id"] for item in graph}
        return "job:verify:reader" in found and found

    found = wait_for("the reader in the graph", neighbours, 30)
    assert {node, f"dataset:{CRM}:crm.public.leads", "job:engines:verify_scores.score"} <= found
    assert not [name for name in found if OLD in name or name.endswith(":crm.scores")]


def test_no_connection_is_refused_while_the_relay_restarts(stack):
    script = f"""
import socket, subprocess, time
restart = subprocess.Popen(["systemctl", "restart", "lineage-relay-marquez"])
while restart.poll() is None:
    socket.create_connection(("127.0.0.1", {RELAY_PORT})).close()
    time.sleep(0.05)
print(restart.returncode)
"""
    assert stack.run("solo", ["python3", "-c", script]) == "0"
