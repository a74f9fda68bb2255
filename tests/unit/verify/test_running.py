"""From the login to the end of the DAG run."""

import pytest

HOSTS = {"metrics": "w1", "summary": "w2"}


@pytest.mark.parametrize(("major", "scheme"), [(3, "Bearer jwt"), (2, "Basic ")])
def test_each_api_gets_its_own_login_and_trigger(stack, major, scheme):
    stack.major = major
    result = stack.verify(conf={"day": 1})
    (trigger,) = stack.asked("POST .*dagRuns")
    assert result["proven"] and not result["changed"]
    assert trigger["auth"].startswith(scheme)
    extra = {"logical_date": None} if major == 3 else {}
    assert trigger["body"] == {"dag_run_id": result["run_id"], "conf": {"day": 1}, **extra}
    assert stack.verify()["run_id"] != result["run_id"]


def test_check_mode_contacts_nothing(stack):
    assert "not triggered" in stack.verify(check_mode=True)["msg"]
    assert stack.requests == []


def test_an_existing_run_is_checked_without_a_trigger(stack, fails_at):
    assert stack.verify(run_id="check-1")["proven"]
    assert not stack.asked("POST .*dagRuns")
    fails_at(stack.verify(run_id="nope"), "dag", "no run nope")


def test_an_api_that_is_still_starting_is_waited_for(stack):
    stack.override["/airflow"] = lambda: stack.clock.time < 20 and (502, {})
    assert stack.verify()["proven"]


def test_an_api_that_is_down(stack, closed_url, fails_at):
    fails_at(stack.verify(airflow={"url": closed_url}), "airflow_api", closed_url)


@pytest.mark.parametrize(
    ("request_line", "answer", "hop", "words"),
    [
        ("health", (404, {}), "airflow_api", "not Airflow's API"),
        ("health", (302, {}), "airflow_api", "redirects"),
        ("health", (200, {"metadatabase": {"status": "unhealthy"}}), "airflow_database", "metadata database"),
        ("auth/token", (401, {}), "airflow_login", "password"),
        ("POST .*dagRuns", (403, {}), "airflow_login", "role"),
        ("POST .*dagRuns", (400, {"detail": "bad conf"}), "dag", "bad conf"),
    ],
)
def test_refusals(stack, fails_at, request_line, answer, hop, words):
    stack.override[request_line] = answer
    fails_at(stack.verify(), hop, words)
    assert not stack.asked("/login")


@pytest.mark.parametrize("killed_at", [-100, 0])
@pytest.mark.parametrize("part", ["scheduler", "dag_processor"])
def test_a_stopped_component_fails_even_while_airflow_calls_it_healthy(stack, fails_at, part, killed_at):
    stack.killed_at[part] = killed_at
    stack.run_state = "queued" if part == "scheduler" else "success"
    fails_at(stack.verify(), part, "Start it")
    assert stack.clock.time < 60


def test_a_missing_dag_shows_the_import_errors(stack, fails_at):
    stack.dag = None
    stack.import_errors = [{"filename": "x.py", "stack_trace": "ImportError: no pandas"}]
    fails_at(stack.verify(), "dag", "x.py", "no pandas")


def test_a_fresh_import_error_fails_at_once(stack, fails_at):
    stack.dag["has_import_errors"] = True
    error = {"filename": "orders.py", "stack_trace": "SyntaxError: oops"}
    stack.override["importErrors"] = lambda: (200, {"import_errors": [{**error, "timestamp": stack.clock.time}]})
    fails_at(stack.verify(), "dag", "SyntaxError")
    assert stack.clock.time < 5


def test_a_canary_with_a_leftover_task_is_not_triggered(stack, fails_at):
    stack.dag_id = "lineage_canary"
    fails_at(stack.verify(task_hosts={"metrics": "w1"}), "dag", "metrics, summary")
    assert stack.asked("PUT .*parseDagFile") and not stack.asked("POST .*dagRuns")


def test_only_the_canary_is_unpaused(stack, fails_at):
    stack.dag["is_paused"] = True
    fails_at(stack.verify(), "dag", "paused")
    assert not stack.asked("PATCH")
    stack.dag_id = "lineage_canary"
    assert stack.verify()["proven"]
    assert stack.asked("PATCH")[0]["body"] == {"is_paused": False}


@pytest.mark.parametrize("major", [2, 3])
def test_a_failed_task_is_named_with_its_error(stack, fails_at, major):
    stack.major, stack.run_state = major, "running"
    stack.tasks[1]["state"] = "failed"
    stack.log = ["starting", "ValueError: no such customer", "done"]
    result = stack.verify()
    fails_at(result, "task", "summary on node", "ValueError: no such customer")
    assert result["run_id"] == stack.run_id


@pytest.mark.parametrize(
    ("state", "running_on", "hop"),
    [
        ("queued", ["w2", "w1", "w20"], "worker"),
        ("queued", ["w2", "w2.example.com"], "busy"),
        ("queued", ["ip-10-0-0-2"] * 2, "busy"),
        ("scheduled", [], "busy"),
        ("failed", [], "worker"),
        ("running", [], "task"),
    ],
)
def test_a_task_that_does_not_get_through(stack, fails_at, state, running_on, hop):
    stack.run_state, stack.running_on = "running", running_on
    stack.tasks[1].update(state=state, hostname="")
    result = stack.verify(task_hosts=HOSTS, worker_concurrency={"w1": 2, "w2": "2"}, timeout=40)
    fails_at(result, hop, "w2")
    assert result["hosts"] == ["w2"]
    assert hop != "worker" or stack.clock.time < 30


def test_a_scheduler_that_is_restarting_is_waited_for(stack):
    stack.killed_at["scheduler"], stack.run_state = -20, "queued"

    def come_back():
        if stack.clock.time > 25:
            stack.killed_at, stack.run_state = {}, "success"

    stack.override["health"] = come_back
    assert stack.verify()["proven"]


def test_a_scheduler_that_lives_and_starts_no_task(stack, fails_at):
    stack.run_state, stack.tasks = "queued", []
    fails_at(stack.verify(timeout=20), "scheduler", "starts no task", "max_active_runs")


def test_a_run_that_failed_without_a_task(stack, fails_at):
    stack.run_state = "failed"
    fails_at(stack.verify(), "dag", "although no task did")


def test_a_dag_processor_that_never_beats_in_a_short_verification(stack, fails_at):
    stack.killed_at["dag_processor"] = 0
    fails_at(stack.verify(timeout=10), "dag_processor", "no heartbeat")


def test_a_slow_start_does_not_slow_the_later_looks(stack):
    stack.override["/airflow"] = lambda: stack.clock.time < 60 and (502, {})
    assert stack.verify()["proven"]
    assert 65 <= stack.clock.time <= 65.25  # the DAG processor's next heartbeat


@pytest.mark.parametrize(
    ("major", "source"), [(3, "s3://logs/a/dag_id=o/1.log"), (2, "***   * s3://logs/a/dag_id=o/1.log")]
)
def test_each_log_must_come_from_the_bucket(stack, fails_at, major, source):
    stack.major, stack.log = major, ["", "/var/log/airflow/dag_id=o/1.log", "Copied s3://logs/a/data.csv"]
    result = stack.verify(remote_logs="s3://logs/a", task_hosts=HOSTS)
    fails_at(result, "remote_logs", "metrics on w1, summary on w2", "s3://logs/a")
    assert result["hosts"] == ["w1", "w2"]

    uploaded_at = stack.clock.time + 20
    stack.override["/logs/"] = lambda: stack.log.append(source) if stack.clock.time > uploaded_at else None
    assert stack.verify(remote_logs="s3://logs/a/")["proven"]

    stack.log.append("Could not read logs from s3://logs/a/dag_id=o/1.log with error: AccessDenied")
    fails_at(stack.verify(remote_logs="s3://logs/a"), "remote_logs", "AccessDenied")
