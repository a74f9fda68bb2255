"""A cluster at work, and under change. The tests build on one another."""

import json
from functools import partial

import pytest

from stack import Airflow, report_data, settles, wait_for

WORKER = {"airflow-worker.service", "airflow-lineage-runs.service"}
QUICK = {"lineage_verify_timeout": 45, "lineage_verify_event_timeout": 8}


@pytest.fixture(scope="module")
def airflow(stack):
    return Airflow(stack, "main")


@pytest.fixture(scope="module", autouse=True)
def overdue(airflow):
    """A run that times out while the first tests run. No listener hears of its task's end."""
    airflow.trigger("overdue")


def airflow_units(stack, host):
    return {unit for unit in stack.invocations(host) if unit.startswith("airflow-")}


def test_a_second_play_changes_nothing(stack):
    assert stack.play("site", "--skip-tags=verify").changed == 0


def test_the_play_used_the_warm_images_environments(stack):
    built = ["/opt/airflow/current/.complete", "/opt/lineage-agent/env/.complete"]
    assert stack.run("large", ["find", *built, "!", "-newer", "/etc/ssh/ssh_host_ed25519_key"]).split() == built


def test_each_host_runs_its_own_services(stack):
    names = ("webserver", "scheduler", "dag-processor", "triggerer", "lineage-runs")
    control = {f"airflow-{name}.service" for name in names}
    assert [airflow_units(stack, host) for host in ("main", "standby")] == [control, control]
    assert [airflow_units(stack, host) for host in ("small", "large", "graph")] == [WORKER, WORKER, set()]


def test_canary_ran_on_every_worker(stack):
    query = "SELECT DISTINCT task_id, hostname FROM task_instance WHERE dag_id = 'lineage_canary' ORDER BY 1"
    assert stack.airflow_sql("main", query).split() == [
        f"copy_on_{host}|{stack.address(host)}" for host in ("large", "small")
    ]


def test_traffic_between_hosts_is_encrypted_and_authenticated(stack):
    query = "SELECT DISTINCT ssl FROM pg_stat_ssl JOIN pg_stat_activity USING (pid) WHERE client_addr IS NOT NULL"
    assert stack.airflow_sql("main", query) == "t"
    redis = ["redis-cli", "-h", stack.address("main")]
    assert "PONG" not in stack.run("main", [*redis, "ping"], check=False)
    assert "NOAUTH" in stack.run("main", [*redis, "--tls", "--cacert", "/etc/airflow/trust.pem", "ping"], check=False)
    assert f"execution_api_server_url = https://{stack.address('main')}:8443/" in stack.run(
        "large", "cat /etc/airflow/airflow.cfg"
    )


@pytest.mark.parametrize(("host", "port"), [("large", 8793), ("standby", 8794)])
def test_log_servers_speak_only_tls(stack, host, port):
    server = f"{stack.address(host)}:{port}"
    handshake = f"openssl s_client -connect {server} </dev/null 2>&1"
    wait_for("the log server", lambda: "lineage.stack task logs" in stack.run("main", handshake, check=False))
    plain = f"import http.client as h; c = h.HTTPConnection('{server}'); c.request('GET', '/'); print(c.getresponse())"
    assert stack.run("main", ["python3", "-c", plain], check=False) == ""


def test_runs_go_on_with_one_scheduler_killed_and_their_logs_are_readable(stack, airflow):
    stack.run("main", "systemctl kill --signal=KILL airflow-scheduler && systemctl stop airflow-scheduler")
    try:
        run_id = airflow.trigger("short")
        assert airflow.finish(run_id) == "success"
    finally:
        stack.run("main", "systemctl start airflow-scheduler")
    assert "written on a worker" in airflow.log("short", run_id, "speak")


def test_another_host_reads_the_report_over_tls_with_a_login(stack):
    stack.write("small", "/root/main-ca.pem", stack.run("main", "cat /etc/lineage-stack/tls/ca.pem"))
    main = f"https://{stack.address('main')}"
    ask = partial(stack.report, "small", url=f"{main}:8444", ca="/root/main-ca.pem")
    assert ask("") == "401"
    data = report_data(ask(f"admin:{stack.run('main', 'cat /etc/lineage-report/admin.password')}"))
    assert (data["gaps"], data["links"]["airflow"]["url"]) == ([], f"{main}:8443")
    assert "lineage_canary.copy_on_large" in [job["name"] for job in data["jobs"]]


def test_a_workers_try_that_no_listener_ended_is_reconciled_once_and_no_other(stack):
    query = """SELECT job_name, event_type FROM lineage_events
               WHERE job_name LIKE '%.%' AND event #> '{run,facets,lineageStack_reconciled}' IS NOT NULL"""
    settles(lambda: stack.marquez_sql("graph", query), "overdue.wait|ABORT", 300)


def test_the_audit_reads_marquez_through_the_gateway_and_misses_no_try(stack):
    found = json.loads(stack.run("main", "lineage-agent audit --json"))
    assert (found["tries"]["good"], found["tries"]["total"], found["pending"]) == (2, 2, 0)


def test_mute_worker_fails_the_play_by_name(stack):
    stack.run("large", "systemctl stop lineage-relay-marquez")
    try:
        play = stack.play("verify", variables=QUICK | {"lineage_verify_timeout": 120}, fails=True)
    finally:
        stack.run("large", "systemctl start lineage-relay-marquez")
    assert (play.hop, play.failure["hosts"]) == ("relay", ["large"])


@pytest.fixture(scope="module")
def held(airflow):
    """A run whose task takes the only slot of the worker small."""
    return airflow.hold()


@pytest.mark.extended
def test_full_worker_is_busy(stack, held):
    play = stack.play("verify", variables=QUICK, fails=True)
    assert (play.hop, play.failure["hosts"]) == ("busy", ["small"])


def test_a_change_waits_for_a_workers_task(stack, airflow, held):
    before = stack.invocations("small")
    change = {"airflow_config": {"dag_processor": {"parsing_processes": 1}, "core": {"max_map_length": 500}}}
    play = partial(stack.play, "site", "--tags=airflow", "--limit=main,small", variables=change)
    airflow.outlast(held, "small", play)
    assert stack.airflow_sql("main", f"SELECT try_number FROM task_instance WHERE run_id = '{held}'") == "1"
    assert stack.invocations("small")["airflow-worker.service"] != before["airflow-worker.service"]


def test_a_host_that_comes_later_gets_the_first_resolution(stack):
    play = partial(stack.play, "site", "--tags=airflow", variables={"airflow_packages": ["cowsay"]})
    assert "added: cowsay" in play("--limit=large").text
    assert "Resolved" not in play("--limit=small").text
    assert len({stack.run(host, "readlink /opt/airflow/current") for host in ("large", "small")}) == 1
    stack.run("small", "/opt/airflow/current/bin/python -c 'import cowsay'")


def test_host_that_changes_its_role_under_limit_stops_the_old_units_and_joins_the_canary(stack, tmp_path):
    airflow = {"airflow_db": ["main"], "airflow_scheduler": ["main"], "airflow_webserver": ["main"]}
    airflow["airflow_worker"] = ["small", "large", "standby"]
    groups = {name: {"hosts": dict.fromkeys(hosts)} for name, hosts in airflow.items()}
    (tmp_path / "hosts.yml").write_text(json.dumps(groups | {"marquez": {"hosts": {"graph": None}}}))
    (tmp_path / "group_vars").symlink_to(stack.folder / "inventory/group_vars")
    before = stack.invocations("main")
    assert "Lineage works" in stack.play("site", "--limit=standby", groups=tmp_path / "hosts.yml").text
    assert airflow_units(stack, "standby") == WORKER
    assert "lineage-gateway.service" not in stack.invocations("standby")
    assert stack.airflow_sql("main", "SELECT state FROM task_instance WHERE task_id = 'copy_on_standby'") == "success"
    assert stack.invocations("main") == before


def test_status_shows_every_host(stack):
    text = stack.play("status").text
    for shown in ("main", "standby", "small", "large", "graph", "airflow-worker", "3.3.2"):
        assert shown in text
