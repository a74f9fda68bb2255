"""Every run ends in Marquez as it ended in Airflow. The tests run in order."""

import pytest

from stack import settles, wait_for

# The promise is five minutes.
RECONCILED = 300


def states(graph, job):
    return [run["state"] for run in graph.runs(job)]


@pytest.mark.parametrize(
    ("job", "right"),
    [
        ("killed", ["FAILED"]),
        ("killed.work", ["FAILED"]),
        ("run_timeout", ["FAILED"]),
        ("slow_extractor.takes_15", ["COMPLETED"]),
        ("slow_extractor.takes_70", ["COMPLETED"]),
        ("waits.resumes", ["COMPLETED"]),
        ("waits.times_out", ["FAILED"]),
        ("waits.ends_in_trigger", ["COMPLETED"]),
        ("waits.third_poke", ["COMPLETED"]),
        ("plain", ["FAILED", "COMPLETED"]),
        ("plain.work", ["FAILED", "COMPLETED"]),
        ("edges.killed", ["COMPLETED", "FAILED"]),
    ],
)
def test_each_run_ends(graph, job, right):
    settles(lambda: states(graph, job), right, RECONCILED)


@pytest.mark.parametrize(("job", "later"), [("run_timeout.slow", []), ("by_hand.slow", ["COMPLETED"])])
def test_a_try_that_is_cut_short_ends(airflow, graph, job, later):
    # Airflow 2 may let the task send a FAIL as it stops it.
    same = {"FAILED": "ABORTED"} if airflow.is_2 else {}
    settles(lambda: [same.get(state, state) for state in states(graph, job)], ["ABORTED", *later], RECONCILED)


def test_only_a_run_that_was_reconciled_says_so(graph):
    def reconciled(job):
        return "lineageStack_reconciled" in graph.runs(job)[0]["facets"]

    assert reconciled("waits.ends_in_trigger")
    assert not any(map(reconciled, ("sql", "sql.union", "waits.resumes", "secrets.in_error")))


@pytest.mark.parametrize("task", ["killed", "marked", "skipped", "failed"])
def test_a_run_without_datasets_costs_its_job_no_edge(graph, task):
    wait_for("the second run", lambda: [run for run in graph.runs(f"edges.{task}")[1:] if run["endedAt"]], RECONCILED)
    settles(lambda: graph.edges(f"edges.{task}"), ({f"c_{task}.src"}, {f"c_{task}.dst"}))
    assert graph.columns(f"c_{task}.dst") == {column: {f"c_{task}.src.{column}"} for column in ("id", "a", "b")}


def test_a_table_that_was_not_written_is_not_fresh(seen, fresh_now):
    assert fresh_now() == seen["fresh"]


@pytest.mark.extended
def test_a_try_that_a_reboot_killed_ends(stack, airflow, graph):
    run_id = airflow.trigger("by_hand")
    first_try = f"SELECT state FROM task_instance WHERE run_id = '{run_id}' AND try_number = 1"
    settles(lambda: states(graph, "by_hand.slow")[2:], ["RUNNING"])
    stack.reboot("solo")
    airflow.await_health()
    # Airflow gives the try up once its scheduler has been silent for five minutes, and may then start another.
    its_scheduler = f"SELECT queued_by_job_id FROM task_instance WHERE run_id = '{run_id}' AND try_number = 1"
    earlier = "latest_heartbeat - interval '5 minutes'"
    stack.airflow_sql("solo", f"UPDATE job SET latest_heartbeat = {earlier} WHERE id IN ({its_scheduler})")
    wait_for("Airflow to give the try up", lambda: not stack.airflow_sql("solo", f"{first_try} AND state = 'running'"))
    settles(lambda: states(graph, "by_hand.slow")[2], "FAILED", RECONCILED)
