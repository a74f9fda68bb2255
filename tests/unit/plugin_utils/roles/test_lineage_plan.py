"""Which host makes the plan, and with what."""

import pytest

ENFORCE = {"lineage_plan": "enforce"}
ALIASES = [{"from": {"namespace": "postgres://a:5432"}, "to": {"namespace": "postgres://b:5432"}}]


def test_a_single_host_reads_its_own_marquez_with_the_inventorys_aliases_and_tags(accept):
    datasets = [{"name": "t.email", "tags": ["pii"]}]
    given = {"openlineage_aliases": ALIASES, "lineage_datasets": datasets, "lineage_plan_accept": ["t.c"]}
    found = accept(given, "single").view("lineage_plan")
    request = found["request"]
    assert (found["mode"], found["hosts"], request["marquez"]["url"]) == ("show", ["one"], "http://127.0.0.1:5000")
    assert (request["accepted"], request["alone"]) == (["t.c"], True)
    assert request["aliases"][0]["to"]["namespace"] == "postgres://b:5432"
    assert request["tags"]["datasets"][0]["tags"] == ["pii"]


def test_in_a_cluster_a_worker_comes_first_and_reads_what_its_monitor_reads(accept):
    stack = accept(ENFORCE, "cluster")
    assert stack.view("lineage_plan")["hosts"] == ["worker", "one"]
    assert stack.view("lineage_plan", "enforced", "worker")["plan"]["marquez"] is None
    assert stack.view("lineage_plan", "enforced", "web") == {}


def test_only_enforce_reaches_the_follower(accept):
    assert accept({}, "single").view("lineage_plan", "enforced") == {}


def test_an_existing_airflow_in_the_same_namespace_is_noticed(validate):
    groups = {"airflow": ["one"], "marquez": ["one"], "airflow_existing": ["old"]}
    assert validate({}, groups).view("lineage_plan")["request"]["alone"] is False


@pytest.mark.parametrize(("groups", "more"), [("bare", {}), ("apart", {"lineage_monitor_enabled": False})])
def test_without_a_graph_there_is_no_plan_and_enforce_is_a_fault(accept, validate, groups, more):
    assert accept(more, groups).view("lineage_plan")["hosts"] == []
    (fault,) = validate(ENFORCE | more, groups).faults
    assert "no Airflow host can read the graph" in fault
