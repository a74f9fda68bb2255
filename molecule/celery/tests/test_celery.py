"""One story. Each test starts where the one before it ended."""

import re

import pytest

from branch import Branch
from history import History
from stack import SECRETS, wait_for

NEW = {"airflow_version": "3.3.2"}
METRICS = "/etc/lineage-stack/prometheus"


@pytest.fixture(scope="module")
def history(stack):
    return History(stack, airflow="main", database="data", marquez="data")


def releases(history):
    return {history.release(host=host) for host in ("main", "worker")}


def push(stack, dag):
    Branch(stack, "data").push({f"dags/{dag}.py": f"from airflow import DAG\n\ndag = DAG('{dag}', schedule=None)\n"})


def await_dag(stack, dag):
    for host in ("main", "worker"):
        live = stack.host(host).file(f"/opt/airflow/code/current/dags/{dag}.py")
        wait_for(f"{dag} on {host}", lambda live=live: live.exists, 400)


def test_a_push_goes_live_on_each_host_of_airflow_2(stack):
    push(stack, "pushed_on_2")
    await_dag(stack, "pushed_on_2")


def test_airflow_2s_worker_runs_a_task_through_pgbouncer_and_its_log_is_readable(stack, history):
    history.add_connection()
    history.start_run("on_2", until="/var/lib/airflow/go")
    task = "SELECT state, hostname FROM task_instance WHERE run_id = 'on_2'"
    wait_for("the task", lambda: history.sql(task) == f"running|{stack.address('worker')}")
    assert stack.run("worker", "ss -Htn dport = :6432")
    stack.run("worker", "touch /var/lib/airflow/go")
    history.run_and_expect("backed_up", "on_2")
    stack.play("backup")

    password = stack.secret("data", "airflow_admin_password")
    log = "http://127.0.0.1:8080/api/v1/dags/history/dagRuns/on_2/taskInstances/read/logs/1"
    assert "Marking task as SUCCESS" in stack.report("main", f"admin:{password}", log)


def test_airflow_2s_metrics_have_their_tags_as_labels(stack):
    login = f"prometheus:{stack.run('data', f'cat {METRICS}/password')}"
    urls = (f"https://{stack.address(host)}:9443/airflow" for host in ("main", "worker"))
    text = "\n".join(stack.report("data", login, url, f"{METRICS}/ca.pem") for url in urls)
    assert 'airflow_ti_finish_total{dag_id="history",state="success",task_id="read"} 2' in text
    (seconds,) = re.findall(r'(?m)^airflow_task_duration_seconds_sum\{dag_id="history".* (\S+)$', text)
    assert 0.1 < float(seconds) < 300
    assert re.findall(r"(?m)^\w*(?:history|canary|default_pool)\w*", text) == []
    assert text.count("lineage_statsd_dropped_total 0") == 2


def test_an_upgrade_that_is_killed_in_the_migration_is_finished_by_the_next_play(stack, history):
    with history.reading("xcom") as held_up:
        stack.killed_play(held_up, "site", "--tags=airflow", variables=NEW)
    assert (releases(history), stack.airflow_units("main"), stack.airflow_units("worker")) == ({"2.11.2"}, set(), set())
    assert "Lineage works" in stack.play("site", variables=NEW).text
    assert releases(history) == {"3.3.2"}
    push(stack, "pushed_on_3")
    history.run_and_expect("on_3", "on_2", "backed_up")
    await_dag(stack, "pushed_on_3")


def test_a_rollback_that_is_killed_in_the_load_loses_nothing_and_is_finished_by_the_next(stack, history):
    confirmed, before = NEW | {"rollback_confirm": True}, history.runs()
    with history.reading("xcom") as held_up:
        stack.killed_play(held_up, "rollback", variables=confirmed)
    assert history.runs() == before
    assert "Lineage works" in stack.play("rollback", variables=confirmed).text
    assert releases(history) == {"2.11.2"}
    history.unpause()
    history.run_and_expect("rolled_back", "on_2", "backed_up")


def test_after_the_rollback_each_host_has_the_branchs_last_commit_again(stack):
    await_dag(stack, "pushed_on_3")


def test_a_restore_that_is_killed_in_the_load_loses_nothing_and_is_finished_by_the_next(stack, history):
    archives = {f"restore_{name}": history.last_backup("data", name) for name in ("airflow", "marquez")}
    confirmed = archives | {"restore_on_host": True, "restore_confirm": True}
    before = history.runs(), stack.run("data", f"sha256sum {SECRETS}/*")
    with history.reading("xcom") as held_up:
        stack.killed_play(held_up, "restore", variables=confirmed)
    assert (history.runs(), stack.run("data", f"sha256sum {SECRETS}/*")) == before
    assert "Lineage works" in stack.play("restore", variables=confirmed).text
    history.unpause()
    history.run_and_expect("restored", "on_2", "backed_up")
    assert history.lineage() >= {"on_3", "rolled_back"}


def test_pgbouncer_goes_only_after_airflow_has_left_it(stack, history):
    history.start_run("meanwhile", until="/var/lib/airflow/again")
    task = "SELECT state, try_number FROM task_instance WHERE run_id = 'meanwhile'"
    wait_for("the task", lambda: history.sql(task) == "running|1")
    draining = "until pgrep -f 'airflow_admin[.]hold'; do sleep 0.2; done; touch /var/lib/airflow/again"
    stack.run("worker", ["systemd-run", "--collect", "sh", "-c", draining])
    assert "Lineage works" in stack.play("site", "--tags=airflow,verify", variables={"pgbouncer_enabled": False}).text
    assert history.sql(task) == "success|1"
    assert "lineage-pgbouncer.service" not in stack.invocations("data")
