"""A finished run's lineage in Marquez, with no relay to ask."""

import copy

import pytest

WAREHOUSE = "postgres://warehouse.example.com:5432"
METRICS = {
    "inputs": ["wh.raw.orders"],
    "outputs": [{"namespace": WAREHOUSE, "name": "wh.staging.customer_metrics"}],
    "columns": {"wh.staging.customer_metrics.total_spent": ["wh.raw.orders.total"]},
}


def clone(stack, job, name, run_id):
    events = [copy.deepcopy(event) for event in stack.events if event["job"]["name"] == job]
    for event in events:
        event["job"]["name"], event["run"]["runId"] = name, run_id
    stack.events += events
    return events


def child_of(event):
    return {"parent": {"run": {"runId": event["run"]["runId"]}, "job": dict(event["job"])}}


def yesterday(stack, job="orders.metrics"):
    """An earlier run of the task, or of another job, that also made total_spent from refunds."""
    events = clone(stack, "orders.metrics", job, "yesterday")
    for event in events:
        event["run"]["facets"]["airflow"]["dagRun"]["run_id"] = "yesterday"
        source = {"namespace": WAREHOUSE, "name": "wh.raw.orders", "field": "refunds"}
        event["outputs"][0]["facets"]["columnLineage"]["fields"]["total_spent"]["inputFields"].append(source)
    return events


def test_late_lineage_is_waited_for_and_reported(stack):
    stack.arrives_at = 3
    result = stack.verify(expect={"tasks": {"metrics": METRICS}})
    assert result["connections"] == {"marquez": "stored"}
    assert result["latency_seconds"] == 3
    assert [run["job"] for run in result["runs"]] == ["orders", "orders.metrics", "orders.summary"]


def test_nothing_to_read_is_not_a_proof(stack):
    result = stack.verify(marquez=None)
    assert (result["proven"], result["connections"], "failed" in result) == (False, {}, False)


def test_lineage_disabled(stack, fails_at):
    stack.events = []
    fails_at(stack.verify(), "emission", "disabled")


def test_an_earlier_run_proves_nothing(stack, fails_at):
    stack.emitted_for = "yesterday"
    fails_at(stack.verify(), "emission", "other runs")


@pytest.mark.parametrize(
    ("keep", "hop"),
    [
        (lambda e: e["job"]["name"] == "orders", "task_emission"),
        (lambda e: e["job"]["name"] == "orders" or e["eventType"] == "START", "task_emission"),
        (lambda e: e["job"]["name"] != "orders", "scheduler_emission"),
        (lambda e: e["job"]["name"] != "orders" or e["eventType"] == "START", "scheduler_emission"),
    ],
)
def test_part_of_the_events(stack, fails_at, keep, hop):
    stack.keep_events(keep)
    fails_at(stack.verify(), hop)
    fails_at(stack.verify(relays=stack.relays()), hop)


def test_a_dag_run_without_the_schedulers_facet(stack, fails_at):
    del stack.events[4]["run"]["facets"]["airflowState"]
    fails_at(stack.verify(), "scheduler_emission")


def test_one_mute_worker_is_named(stack, fails_at):
    stack.keep_events(lambda event: event["job"]["name"] != "orders.summary")
    fails_at(stack.verify(task_hosts={"metrics": "w1", "summary": "w2"}), "worker", "summary on w2")


def test_a_wrong_namespace_says_where_the_events_went(stack, fails_at):
    fails_at(stack.verify(namespace="production"), "namespace", "'demo'")
    fails_at(stack.verify(namespace="production", marquez=None, relays=stack.relays()), "namespace", "'demo'")


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("Retrying (Retry(total=4)) after NewConnectionError('refused'): /api/v1/lineage", "cannot be reached"),
        ("Failed to emit OpenLineage event: 404 Client Error: Not Found", "URL is wrong"),
        ("Failed to emit OpenLineage event: 401 Client Error", "token"),
        ("Failed to emit OpenLineage event: SSLError(CERTIFICATE_VERIFY_FAILED)", "TLS"),
        ("Successfully emitted OpenLineage `COMPLETE` event", "another backend"),
    ],
)
def test_the_tasks_log_explains_the_stock_transport(stack, fails_at, line, words):
    stack.events, stack.log = [], [line]
    fails_at(stack.verify(), "delivery", words)


@pytest.mark.parametrize(
    ("answer", "hop", "words"),
    [
        ((500, {"code": 500}), "marquez_database", "PostgreSQL"),
        ((502, {}), "marquez", "Start Marquez"),
        ((401, {}), "marquez", "reader"),
        ((404, {"message": "HTTP 404 Not Found"}), "marquez", "not Marquez's API"),
        ((200, "<html>"), "marquez", "not Marquez's API"),
    ],
)
def test_an_unreadable_marquez_fails_with_or_without_a_trigger(stack, fails_at, answer, hop, words):
    stack.override["/marquez"] = answer
    fails_at(stack.verify(), hop, words)
    assert not stack.asked("POST .*dagRuns")
    fails_at(stack.verify(run_id="check-1"), hop, words)


def test_other_datasets(stack, fails_at):
    wrong = {"namespace": "postgres://other:5432", "name": "wh.raw.orders"}
    result = stack.verify(expect={"tasks": {"metrics": {"inputs": [wrong]}}})
    fails_at(result, "datasets")
    (difference,) = result["differences"]
    assert difference["missing"] == ["wh.raw.orders in postgres://other:5432"]
    assert difference["unexpected"] == [f"wh.raw.orders in {WAREHOUSE}"]
    assert result["connections"] == {}


def test_another_runs_column_lineage_does_not_count(stack, fails_at):
    for event in clone(stack, "orders.metrics", "orders.metrics", "other"):
        event["run"]["facets"]["airflow"]["dagRun"]["run_id"] = "yesterday"
    for event in stack.events[1:3]:
        del event["outputs"][0]["facets"]["columnLineage"]
    fails_at(stack.verify(expect={"columns": METRICS["columns"]}), "column_lineage", "missing wh.raw.orders.total")


def test_empty_and_skipped_tasks_need_no_events(stack):
    stack.tasks += [stack.task("start", hostname="", duration=0), stack.task("maybe", state="skipped")]
    assert stack.verify()["proven"]


def test_each_mapped_instance_in_a_group_needs_its_run(stack, fails_at):
    stack.tasks += [stack.task("group.load", map_index=index) for index in (0, 1)]
    clone(stack, "orders.metrics", "orders.group.load", "first")
    fails_at(stack.verify(), "task_emission", "group.load")
    for event in clone(stack, "orders.metrics", "orders.group.load", "second"):
        event["run"]["facets"]["airflow"]["taskInstance"]["map_index"] = 1
    assert stack.verify()["proven"]


def test_sql_through_a_hook_counts_for_its_task(stack):
    for event in clone(stack, "orders.metrics", "orders.metrics.query.1", "query"):
        event["run"]["facets"] = child_of(stack.events[1])
    for event in stack.events[1:6]:
        event["inputs"] = event["outputs"] = []
    result = stack.verify(expect=METRICS)
    assert result["proven"]
    assert result["tasks_without_datasets"] == {"SQLExecuteQueryOperator": ["summary"]}


def test_a_users_task_may_opt_out_unless_it_is_expected(stack, fails_at):
    stack.tasks.append(stack.task("notify", operator="BashOperator"))
    stack.events[0]["job"]["facets"]["airflow"]["tasks"]["notify"] = {"emits_ol_events": False}
    assert stack.verify()["tasks_without_datasets"] == {"BashOperator": ["notify"]}
    fails_at(stack.verify(expect={"tasks": {"notify": {}}}), "task_emission", "notify")


def test_a_spark_application_in_another_namespace_counts_with_its_own_children(stack):
    application = clone(stack, "orders.metrics", "orders.metrics.app", "app")
    action = clone(stack, "orders.metrics", "app.insert", "action")
    for event in application:
        event["job"]["namespace"], event["run"]["facets"] = "spark", child_of(stack.events[1])
    for event in action:
        event["job"]["namespace"], event["run"]["facets"] = "spark", child_of(application[0])
        event["run"]["facets"]["parent"]["job"]["name"] = "app"
    for event in stack.events[1:6] + application:
        event["inputs"] = event["outputs"] = []
    assert stack.verify(expect={"tasks": {"metrics": METRICS}})["proven"]


@pytest.mark.parametrize(
    ("undrawn", "words"), [("orders.metrics", "inputs: missing"), ("total_spent", "spent: missing")]
)
def test_an_edge_that_only_the_events_name_is_missing(stack, fails_at, undrawn, words):
    stack.undrawn = {undrawn}
    fails_at(stack.verify(expect={"tasks": {"metrics": METRICS}}), "graph", words)


def test_an_edge_of_an_earlier_run_is_unexpected_and_satisfies_no_test(stack, fails_at):
    yesterday(stack)
    (column,) = METRICS["columns"]
    fails_at(stack.verify(expect={"columns": METRICS["columns"]}), "graph", "unexpected wh.raw.orders.refunds")
    both = {column: ["wh.raw.orders.total", "wh.raw.orders.refunds"]}
    fails_at(stack.verify(expect={"columns": both}), "column_lineage", "missing wh.raw.orders.refunds")


def test_a_column_edge_of_another_job_is_not_the_tasks(stack):
    yesterday(stack, "refunds.load")
    assert stack.verify(expect={"tasks": {"metrics": METRICS}})["proven"]


@pytest.mark.parametrize(
    ("change", "counts"),
    [
        (lambda facets: None, True),
        (lambda facets: facets["parent"]["job"].update(namespace="staging"), False),
        (lambda facets: facets["parent"]["job"].update(name="orders"), False),
        (lambda facets: facets.update(airflowDagRun={}), False),
    ],
    ids=["its child", "another Airflow's", "a task with a longer id", "a DAG that it triggered"],
)
def test_a_child_job_that_no_longer_runs_is_still_in_the_graph(stack, change, counts):
    for event in clone(stack, "orders.summary", "orders.metrics.query.2", "old"):
        event["run"]["facets"] = child_of(stack.events[1])
        event["run"]["facets"]["parent"]["run"]["runId"] = "yesterday"
        change(event["run"]["facets"])
    assert stack.verify(expect={"tasks": {"metrics": METRICS}}).get("hop") == ("graph" if counts else None)


def test_a_try_that_was_cleared_does_not_count(stack, fails_at):
    for event in clone(stack, "orders.metrics", "orders.metrics", "cleared"):
        event["eventTime"] = "2026-12-25T07:49:24Z"
    for event in stack.events[1:3]:
        event["inputs"] = []
    fails_at(stack.verify(expect={"tasks": {"metrics": METRICS}}), "datasets", "missing wh.raw.orders")


@pytest.mark.parametrize(("job", "hop"), [("orders.metrics", "task_emission"), ("orders", "scheduler_emission")])
def test_an_end_from_airflows_database_serves_a_dag_but_not_the_canary(stack, fails_at, job, hop):
    for event in stack.events:
        if (event["job"]["name"], event["eventType"]) == (job, "COMPLETE"):
            event["run"]["facets"].pop("airflowState", None)
            event["run"]["facets"]["lineageStack_reconciled"] = {}
    assert stack.verify()["proven"]
    stack.dag_id = "lineage_canary"
    fails_at(stack.verify(), hop)


def test_a_task_that_ran_before_its_dag_run_was_cleared_counts_and_the_time_between_is_not_read(stack, fails_at):
    for event in stack.events[1:3]:
        event["eventTime"] = "2026-12-20T07:00:00Z"
    fails_at(stack.verify(), "task_emission", "metrics")
    stack.requests.clear()
    stack.tasks[0] |= {"start_date": "2026-12-20T07:00:00Z", "end_date": "2026-12-22T07:00:00Z"}
    assert stack.verify()["proven"]
    assert len(stack.asked("events/lineage")) < 30


def test_a_run_is_found_among_more_events_than_a_page_holds(stack):
    other = {"eventType": "START", "eventTime": stack.events[1]["eventTime"], "inputs": [], "outputs": []}
    for number in range(250):
        stack.events.append(other | {"run": {"runId": str(number)}, "job": {"namespace": "demo", "name": "other"}})
    assert stack.verify()["proven"]


@pytest.mark.parametrize(("reads", "hop"), [("wh.raw.orders", None), ("wh.raw.other", "graph")])
def test_a_job_whose_last_run_wrote_nothing_excuses_only_edges_from_what_it_reads(stack, reads, hop):
    events = yesterday(stack, "refunds.load")
    for event in events:
        event["eventType"], event["inputs"] = "START", [{"namespace": WAREHOUSE, "name": reads}]
    assert stack.verify(expect={"tasks": {"metrics": METRICS}}).get("hop") == hop


def test_a_dags_run_does_not_stand_for_a_task_of_the_same_name(stack, fails_at):
    stack.tasks.append(stack.task("orders"))
    fails_at(stack.verify(), "task_emission", "orders")
