"""A cluster at work."""

import json
from functools import partial

import pytest

from stack import report_data, settles, wait_for

WORKER = {"airflow-worker.service", "airflow-lineage-runs.service"}


@pytest.fixture(scope="module", autouse=True)
def overdue(airflow):
    """A run that times out while the first tests run. No listener hears of its task's end."""
    airflow.trigger("overdue")


def test_a_second_play_changes_nothing(stack):
    assert stack.play("site", "--skip-tags=verify").changed == 0


def test_the_play_used_the_warm_images_environments(stack):
    built = ["/opt/airflow/current/.complete", "/opt/lineage-agent/env/.complete"]
    assert stack.run("large", ["find", *built, "!", "-newer", "/etc/ssh/ssh_host_ed25519_key"]).split() == built


def test_each_host_runs_its_own_services(stack):
    names = ("webserver", "scheduler", "dag-processor", "triggerer", "lineage-runs")
    control = {f"airflow-{name}.service" for name in names}
    assert [stack.airflow_units(host) for host in ("main", "standby")] == [control, control]
    assert [stack.airflow_units(host) for host in ("small", "large", "graph")] == [WORKER, WORKER, set()]


def test_canary_ran_on_every_worker(stack, ipv6):
    query = "SELECT DISTINCT task_id, hostname FROM task_instance WHERE dag_id = 'lineage_canary' ORDER BY 1"
    assert stack.airflow_sql("main", query).split() == [f"copy_on_{host}|[{ipv6(host)}]" for host in ("large", "small")]


def test_traffic_between_hosts_is_encrypted_and_authenticated(stack, ipv6):
    for port in (5432, 6432):
        login = f"host={ipv6('main')} port={port} user=airflow password={stack.secret('main', 'airflow_db_password')}"
        ways = ("sslmode=verify-full sslrootcert=/etc/airflow/trust.pem", "sslmode=disable", "password=wrong")
        asked = [stack.run("large", ["psql", "-XAtc", "SELECT 1", f"{login} {way}"], check=False) for way in ways]
        assert asked == ["1", "", ""]
    redis = ["redis-cli", "-h", ipv6("main")]
    assert "PONG" not in stack.run("main", [*redis, "ping"], check=False)
    assert "NOAUTH" in stack.run("main", [*redis, "--tls", "--cacert", "/etc/airflow/trust.pem", "ping"], check=False)
    assert f"execution_api_server_url = https://[{ipv6('main')}]:8443/" in stack.run(
        "large", "cat /etc/airflow/airflow.cfg"
    )


def test_the_hosts_have_no_way_to_one_another_over_ipv4(stack):
    assert stack.run("large", f"ip route get {stack.address('main')} 2>&1", check=False).endswith("Permission denied")


def test_airflows_processes_share_pgbouncers_connections(stack):
    for host in ("standby", "large"):
        wait_for(f"a connection of {host}", lambda: stack.run(host, "ss -Htn state all dport = :6432"))  # noqa: B023
    assert "default_pool_size = 75" in stack.run("main", "cat /etc/lineage-stack/pgbouncer/pgbouncer.ini")


@pytest.mark.parametrize(("host", "port"), [("large", 8793), ("standby", 8794)])
def test_log_servers_speak_only_tls(stack, ipv6, host, port):
    server = f"[{ipv6(host)}]:{port}"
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


def test_another_host_reads_the_report_over_tls_with_a_login(stack, ipv6):
    stack.write("small", "/root/main-ca.pem", stack.run("main", "cat /etc/lineage-stack/tls/ca.pem"))
    main = f"https://[{ipv6('main')}]"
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
