"""The examples with dbt, the plan, the monitor and a lost worker, in a cluster."""

import json

import pytest

from sandbox import hosts
from stack import clone, settles, wait_for

pytestmark = pytest.mark.extended

EXAMPLES = {
    "airflow_dbt": {"packages": ["dbt-postgres"]},
    "lineage_examples_enabled": True,
    "lineage_examples_run": True,
    "lineage_examples_scheduled": False,
    "lineage_plan": "enforce",
}
SPENT = "shop.marts.customer_value.spent"


def ask(stack, *arguments):
    return json.loads(stack.run("main", ["lineage-agent", *arguments, "--json"], check=False) or "{}")


def test_dbt_runs_on_a_worker_and_joins_the_graph_of_the_other_examples(stack, ipv6):
    stack.play("site", "--tags=airflow,examples", variables=EXAMPLES)
    query = "SELECT hostname FROM task_instance WHERE dag_id = 'example_dbt' AND state = 'success'"
    assert set(stack.airflow_sql("main", query).split()) == {f"[{ipv6('large')}]"}

    def sources():
        return {(one["namespace"], one["name"]) for one in ask(stack, "origin", SPENT).get("columns", ())}

    wait_for("the graph", sources)
    ((namespace, _),) = (one for one in sources() if one[1] == "shop.raw.orders.total")
    assert ipv6("main") in namespace
    jobs = {one["name"] for one in ask(stack, "impact", "shop.raw.orders.total")["jobs"]}
    assert jobs >= {"example_etl.compute_metrics", "example_dbt.build.model.shop.region_revenue"}


def test_the_plan_refuses_a_dropped_column_and_no_host_switches(stack, tmp_path):
    def live():
        return [stack.run(host, "readlink /opt/airflow/code/current") for host in ("main", "standby", "small", "large")]

    before, model = live(), clone(tmp_path) / "examples/dbt/models/customer_value.sql"
    model.write_text(model.read_text().replace(", spending.spent", ""))
    play = stack.play("site", "--tags=dags", variables=EXAMPLES, root=tmp_path, fails=True)
    assert f"{SPENT} is no longer written; example_dbt.build.model.shop.region_revenue (analytics) read it" in play.text
    assert live() == before


def test_the_monitors_long_round_passes_and_every_host_stores_its_results(stack):
    stack.run("large", "lineage-agent monitor pulse")
    stack.run("main", "systemctl start lineage-monitor.service")
    query = "SELECT DISTINCT ON (kind) kind, status FROM monitoring.lineage_health_checks WHERE round = 'health'"
    found = dict(row.split("|") for row in stack.airflow_sql("main", f"{query} ORDER BY kind, checked_at DESC").split())
    kinds = ("marquez", "backlog", "jobs", "datasets", "stale-datasets", "runs", "audit", "pages", "canary")
    assert found == dict.fromkeys(kinds, "ok")
    stored = stack.airflow_sql("main", "SELECT DISTINCT host FROM monitoring.lineage_health_checks")
    assert set(stored.split()) >= {"main", "large"}


def test_why_names_the_scheduled_run_that_failed(stack, airflow):
    airflow.call("PATCH", "/dags/ticking", {"is_paused": False})
    try:
        wait_for("a scheduled write", lambda: ask(stack, "why", "ticks"))
        assert ask(stack, "why", "ticks")["causes"] == []
        stack.run("large", "touch /var/lib/airflow/broken")
        causes = wait_for("a scheduled failure", lambda: ask(stack, "why", "ticks")["causes"])
        assert [(cause["kind"], cause["job"]["name"]) for cause in causes] == [("failed", "ticking.write")]
    finally:
        airflow.call("PATCH", "/dags/ticking", {"is_paused": True})


def test_the_try_of_a_worker_whose_host_is_lost_ends_once(stack, airflow):
    run_id = airflow.hold()
    run = f"event #>> '{{run,facets,airflow,dagRun,run_id}}' = '{run_id}'"
    started = f"SELECT run_uuid FROM lineage_events WHERE job_name = 'long.hold' AND {run}"
    events = f"SELECT event_type FROM lineage_events WHERE run_uuid IN ({started}) ORDER BY event_time"
    settles(lambda: stack.marquez_sql("graph", events).split(), ["START"])
    hosts.get(stack.name, "small").container.kill()
    try:
        assert airflow.finish(run_id) == "failed"
        settles(lambda: stack.marquez_sql("graph", events).split(), ["START", "FAIL"], 300)
    finally:
        stack.reboot("small")
    assert "Lineage works" in stack.play("verify", variables=EXAMPLES).text
    assert stack.marquez_sql("graph", events).split() == ["START", "FAIL"]


def test_the_examples_leave_again(stack):
    stack.play("site", "--tags=airflow", variables={"lineage_plan": "skip"})
    assert stack.run("large", "ls /opt/airflow/code/current | grep -E 'dbt|examples'", check=False) == ""
