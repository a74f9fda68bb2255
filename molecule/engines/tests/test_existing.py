"""The Airflow that legacy.yml installed by hand. The tests run in order, and leave its lineage off."""

import json

import pytest

from graph import Graph
from stack import settles, wait_for

SCHEDULER = "airflow-scheduler.service"
RELAY = "lineage-relay-marquez.service"


def snapshot(stack):
    return json.loads(stack.run("legacy", ["/usr/local/sbin/snapshot"]))


def test_the_schedulers_events_and_the_canarys_datasets_are_in_marquez(stack):
    url = "http://127.0.0.1:5000/api/v1/namespaces/engines/jobs/lineage_canary_existing"
    _, dag = stack.request("solo", "GET", f"{url}/runs")
    _, task = stack.request("solo", "GET", f"{url}.copy")
    assert any(run["state"] == "COMPLETED" and "airflowState" in run["facets"] for run in dag["runs"])
    assert [dataset["name"] for dataset in task["inputs"] + task["outputs"]] == ["canary_source", "canary_copy"]


def test_sql_is_traced_and_a_killed_task_ends(stack):
    graph = Graph(stack, "solo", "engines")
    settles(lambda: graph.columns("public.legacy_dst"), {"a": {"public.legacy_src.b"}, "b": {"public.legacy_src.a"}})
    settles(lambda: [run["state"] for run in graph.runs("shop.killed")], ["FAILED"], 300)


def test_verify_audits_its_runs(stack):
    assert "Tries that are there and ended: 2 of 2 (100%)" in stack.play("verify", "--limit=legacy").text


def test_packages_and_files_were_only_added(stack):
    before, now = json.loads(stack.run("legacy", "cat /root/before.json")), snapshot(stack)
    assert before["packages"].items() < now["packages"].items()
    assert "apache-airflow-providers-openlineage" in now["packages"].keys() - before["packages"].keys()
    assert before["files"].items() < now["files"].items()
    units = stack.run("legacy", "systemctl list-unit-files --no-legend 'lineage-*' | cut -d' ' -f1")
    assert units.split() == [RELAY, "lineage-runs.service"]


@pytest.mark.extended
def test_a_scheduler_that_emits_nothing_fails_the_proof(stack):
    settings = "/etc/lineage-stack/airflow/lineage.env"
    stack.run("legacy", f"echo OPENLINEAGE_DISABLED=true >> {settings} && systemctl restart {SCHEDULER}")
    variables = {"lineage_verify_event_timeout": 2}
    play = stack.play("verify", "--limit=legacy", "--tags=verify_engines", variables=variables, fails=True)
    assert play.hop == "emission"


def test_switched_off_the_host_is_as_it_was(stack):
    off = {"airflow_lineage": {"enabled": False}}
    stack.play("site", "--limit=legacy", "--tags=lineage", variables=off)
    assert snapshot(stack) == json.loads(stack.run("legacy", "cat /root/before.json"))
    assert stack.run("legacy", "ls -d /opt/lineage* /var/lib/lineage* /var/spool/lineage*", check=False) == ""
    pid = wait_for("the scheduler", lambda: int(stack.run("legacy", f"systemctl show --value -p MainPID {SCHEDULER}")))
    assert "OPENLINEAGE" not in stack.run("legacy", f"cat /proc/{pid}/environ")
