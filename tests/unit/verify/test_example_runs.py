"""Which examples run, and what is remembered, against the scripted Airflow."""

import pytest

from ansible_collections.lineage.stack.plugins.module_utils.host.task import TaskError
from ansible_collections.lineage.stack.plugins.module_utils.verify import examples


@pytest.fixture
def run(stack, tmp_path, monkeypatch):
    monkeypatch.setattr(examples, "STAMP", tmp_path / "examples.json")
    stack.override = {r"GET .*/dags/\w+$": (200, {"is_paused": True}), r"POST .*/dagRuns$": (200, {})}
    stack.override[r"PATCH .*/dags/\w+$"] = (200, {})
    stack.override[r"GET .*/taskInstances$"] = (200, {"task_instances": []})
    stack.failing = "nothing"

    def state():
        failed = f"/dags/{stack.failing}/" in stack.requests[-1]["line"]
        return 200, {"state": "failed" if failed else "success", "end_date": "2025-01-01T00:00:00+00:00"}

    stack.override[r"GET .*/dagRuns/examples_\w+$"] = state

    def run(**changes):
        stack.requests.clear()
        options = {"dags": {"a": "1", "b": "1"}, "identity": "7", "scheduled": True, "timeout": 60, "check_mode": False}
        return examples.runs(stack.options()["airflow"], **options | changes)["ran"]

    return run


def test_a_dag_runs_again_only_for_a_change(run, stack):
    assert (run(check_mode=True), stack.requests) == (["a", "b"], [])
    assert run() == ["a", "b"]
    assert (run(), stack.requests) == ([], [])
    assert run(dags={"a": "1", "b": "2"}) == ["b"]
    assert run(identity="8") == ["a", "b"]


def test_after_a_failure_only_that_dag_is_pending(run, stack):
    stack.failing = "a"
    with pytest.raises(TaskError, match=r"\na: The run examples_\w+ of a failed"):
        run()
    stack.failing = "nothing"
    assert run() == ["a"]


def test_a_schedule_is_paused_again_once_its_own_run_has_ended(run, stack):
    stack.override[r"GET .*/dags/\w+$"] = (200, {"timetable_summary": "@hourly"})
    stack.override[r"GET .*/dagRuns$"] = lambda: (200, {"dag_runs": [{}] if stack.clock.time < 10 else []})
    run(dags={"a": "1"}, scheduled=False)
    assert [request["body"]["is_paused"] for request in stack.asked("^PATCH")] == [False, True]
    assert 10 <= stack.clock.time < 60
