"""The deployed monitor: its units, its socket, its store and its alerts."""

import email
import json
from pathlib import Path

import pytest

from stack import wait_for

DUCKDB = "/var/lib/airflow/watched 100%.duckdb"
TABLE = '"Order ""lines"" 100%"'
CHECKS = [f"{db}-{kind}" for db in ("pg", "duck") for kind in ("fresh", "volume", "drift", "nulls")]
AS_AIRFLOW = ["setpriv", "--reuid=airflow", "--regid=airflow", "--init-groups"]


class Received:
    def __init__(self, stack):
        self.stack = stack

    def clear(self):
        self.stack.run("solo", "truncate -s 0 /run/alert-receiver.webhook /run/alert-receiver.mail")

    def lines(self, kind):
        return map(json.loads, self.stack.run("solo", f"cat /run/alert-receiver.{kind}").splitlines())

    def posts(self, source):
        return [alert["severity"] for alert in self.lines("webhook") if alert["source"] == source]

    def subjects(self, source):
        subjects = (email.message_from_string(text)["Subject"] for text in self.lines("mail"))
        return [subject for subject in subjects if source in subject]


@pytest.fixture(scope="module")
def received(stack):
    stack.write("solo", "/run/alert_receiver.py", Path(__file__).with_name("alert_receiver.py").read_text())
    launch = "systemd-run -u alert-receiver python3 /run/alert_receiver.py"
    stack.run("solo", f"systemctl is-active alert-receiver || {launch}")
    probe = ["python3", "-c", "import socket; print(socket.create_connection(('127.0.0.1', 18480)))"]
    wait_for("the receiver", lambda: stack.run("solo", probe, check=False))
    return Received(stack)


def start(stack, *units):
    """Each unit's exit status. systemctl fails if any unit does."""
    stack.run("solo", ["systemctl", "start", *units])
    return list(map(int, stack.run("solo", ["systemctl", "show", "-P", "ExecMainStatus", *units]).split()))


def await_problems_unit(stack, state):
    show = "systemctl show -P ActiveState lineage-monitor-problems.service"
    wait_for(f"the problems' unit to be {state}", lambda: stack.run("solo", show).strip() == state)


def change_tables(stack, script):
    setup = "SET ROLE shop; CREATE SCHEMA IF NOT EXISTS watched; SET search_path = watched"
    stack.airflow_sql("solo", f"{setup}; {script}", "shop")
    code = "import duckdb, sys; duckdb.connect(sys.argv[1]).execute(sys.argv[2])"
    stack.run("solo", [*AS_AIRFLOW, "/opt/lineage-agent/duckdb/current/bin/python", "-c", code, DUCKDB, script])


def from_a_task(stack, call):
    code = f"from lineage_agent.monitor import *; print(*{call}, sep='\\n')"
    python = ["env", "-C", "/", "PYTHONPATH=/opt/lineage-agent/src", "/opt/airflow/current/bin/python"]
    return stack.run("solo", [*AS_AIRFLOW, *python, "-c", code]).splitlines()


def test_each_check_passes_breaches_and_is_unknown_through_its_unit(stack, received):
    units = [f"lineage-check-{name}.service" for name in CHECKS]
    create = f"CREATE TABLE {TABLE} AS SELECT now() AS \"at\", 'a' AS who FROM generate_series(1, 10)"
    change_tables(stack, f"DROP TABLE IF EXISTS {TABLE}; {create}")
    accept = [f"--accept={name}" for name in CHECKS if name.endswith(("volume", "drift"))]
    stack.run("solo", ["lineage-agent", "check", *CHECKS, *accept])
    received.clear()
    assert start(stack, *units) == [0] * 8

    spoil = f"UPDATE {TABLE} SET \"at\" = now() - interval '2 hours', who = NULL; ALTER TABLE {TABLE} ADD more int"
    change_tables(stack, f"INSERT INTO {TABLE} SELECT * FROM {TABLE}; {spoil}")
    assert start(stack, *units) == [1] * 8
    await_problems_unit(stack, "failed")
    assert "BREACH pg-fresh" in stack.run("solo", "journalctl -u lineage-monitor-problems -o cat")
    change_tables(stack, f"DROP TABLE {TABLE}")
    assert start(stack, *units) == [2] * 8

    change_tables(stack, create)
    lines = from_a_task(stack, f"[run_declared(name, dag='hourly') for name in {CHECKS}]")
    assert [line.partition(":")[0] for line in lines] == [f"OK {name}" for name in CHECKS]
    for name in CHECKS:
        warns = name.endswith("nulls")
        assert received.posts(name) == ["warning" if warns else "critical", "info"]
        assert received.subjects(name) == ([] if warns else [f"[critical] {name}", f"[info] {name} in DAG hourly"])
    last = "SELECT status FROM monitoring.table_checks WHERE name = 'duck-drift' ORDER BY checked_at DESC LIMIT 4"
    assert stack.airflow_sql("solo", last).split() == ["ok", "unknown", "breach", "ok"]
    assert stack.host("solo").file("/var/lib/lineage-monitor/baselines/duck-drift").user == "airflow"


def test_the_canary_and_the_listings_are_checked(stack, received):
    assert start(stack, "lineage-monitor.service") in ([0], [1])  # other tests leave stale datasets
    query = "SELECT DISTINCT ON (kind) kind, status FROM monitoring.lineage_health_checks WHERE round = 'health'"
    found = dict(row.split("|") for row in stack.airflow_sql("solo", f"{query} ORDER BY kind, checked_at DESC").split())
    assert found.pop("stale-datasets") != "unknown"
    assert found == dict.fromkeys(("marquez", "backlog", "jobs", "datasets", "runs", "audit", "pages", "canary"), "ok")


def test_a_stopped_scheduler_alerts_once_at_each_end(stack, received):
    assert start(stack, "lineage-monitor-pulse.service") == [0]
    received.clear()
    stack.run("solo", "systemctl stop airflow-scheduler")
    try:
        assert [start(stack, "lineage-monitor-pulse.service") for _ in range(2)] == [[1], [1]]
        await_problems_unit(stack, "failed")
    finally:
        stack.run("solo", "systemctl start airflow-scheduler")
    wait_for("the scheduler", lambda: "OK scheduler" in stack.run("solo", "lineage-agent monitor recheck || true"))
    await_problems_unit(stack, "inactive")
    assert received.posts("scheduler@solo") == ["critical", "info"]
    assert received.subjects("scheduler@solo") == ["[critical] scheduler@solo", "[info] scheduler@solo"]


def test_checks_that_leave_the_inventory_leave_the_host(stack):
    stack.play("site", "--tags", "monitor", "--limit", "solo", variables={"lineage_checks": []})
    left = "find /etc/systemd/system /opt/lineage-agent -maxdepth 2 -name 'lineage-check*' -o -name duckdb"
    assert stack.run("solo", left) == ""
    assert "shop-test-password" not in stack.run("solo", "cat /etc/lineage-stack/monitor.json")
