"""Real DAG runs during an outage. Afterwards Marquez has every event, and every run in its final state."""

import json
import random
import time
from contextlib import contextmanager

import pytest

from stack import Airflow, wait_for

RELAY = "lineage-relay-marquez"
STATES = {"COMPLETE": "COMPLETED", "FAIL": "FAILED"}


@pytest.fixture(scope="module")
def airflow(stack):
    return Airflow(stack, "flow")


def relay(stack, name="marquez"):
    report = stack.run("flow", f"lineage-agent status --json --spool /var/spool/lineage/{name}", check=False)
    return json.loads(report)["spools"][0]


def events_in(stack, path, run_id):
    events = map(json.loads, stack.run("flow", ["grep", "-F", run_id, path], check=False).splitlines())
    return {(event["run"]["runId"], event["eventType"]) for event in events}


def run_dag(stack, airflow, run_id=None):
    """The six events of one run: START and an end for the DAG and for each of its two tasks."""
    run_id = run_id or airflow.trigger("mixed")
    assert airflow.finish(run_id) == "failed"
    assert airflow.task_states(run_id) == {"succeed": "success", "fail": "failed"}
    wait_for("six events", lambda: len(events_in(stack, "/srv/lineage/emitted.jsonl", run_id)) == 6, 60)
    emitted = events_in(stack, "/srv/lineage/emitted.jsonl", run_id)
    # The other connection does not wait for this one.
    wait_for("the catalog", lambda: events_in(stack, "/root/catalog.jsonl", run_id) == emitted, 30)
    return emitted


def stored_state(stack, run):
    def read():
        status, answer = stack.request("graph", "GET", f"http://127.0.0.1:5000/api/v1/jobs/runs/{run}")
        # Marquez answers 500 for a moment after its database is back.
        assert status in (200, 500), answer
        return status == 200 and answer["state"]

    return wait_for(f"the run {run}", read, 30)


def assert_nothing_is_lost(stack, emitted):
    wait_for("an empty spool", lambda: relay(stack)["backlog"] == 0)
    rows = stack.marquez_sql("graph", "SELECT run_uuid, event_type FROM lineage_events").splitlines()
    assert emitted <= {tuple(row.split("|")) for row in rows}
    for run, kind in emitted:
        if kind in STATES:
            assert stored_state(stack, run) == STATES[kind]
    assert (relay(stack)["set_aside"], relay(stack)["dropped"]) == (0, 0)


@contextmanager
def fault(stack, host, begin, end):
    stack.run(host, begin)
    try:
        yield
    finally:
        stack.run(host, end)


_CONFIG = "/etc/lineage-gateway/nginx.conf"
_RELOAD = "systemctl reload lineage-gateway && sleep 1"
_CUT = "INPUT -p tcp --dport 5443 -j DROP"


@pytest.mark.parametrize(
    ("begin", "end", "kinds"),
    [
        pytest.param("systemctl stop marquez", "systemctl start marquez", ["server_error"], id="marquez stopped"),
        pytest.param(
            "systemctl stop marquez-db",
            "systemctl start marquez-db && sleep 1 && systemctl restart marquez-db",
            ["server_error", "timeout"],
            id="database restarted",
        ),
        pytest.param("docker pause marquez", "docker unpause marquez", ["timeout"], id="backend hangs"),
        pytest.param(f"iptables -I {_CUT}", f"iptables -D {_CUT}", ["timeout", "unreachable"], id="network cut"),
        pytest.param(
            f"sed -i.good 's|auth_basic $realm;|return 302 /login;|' {_CONFIG} && {_RELOAD}",
            f"mv {_CONFIG}.good {_CONFIG} && {_RELOAD}",
            ["redirect"],
            id="redirect to a login page",
        ),
    ],
)
def test_outage_of_the_backend(stack, airflow, begin, end, kinds):
    with fault(stack, "graph", begin, end):
        emitted = run_dag(stack, airflow)
        error = wait_for("the relay's report", lambda: relay(stack)["last_error"])
        assert error["kind"] in kinds
        assert relay(stack)["backlog"] == 6
    assert_nothing_is_lost(stack, emitted)


def test_relay_killed_at_random_moments(stack, airflow):
    chance, began = random.Random(4), stack.run("flow", "date -Is")
    with fault(stack, "graph", "docker pause marquez", "docker unpause marquez"):
        emitted = run_dag(stack, airflow)
    runs = [airflow.trigger("mixed") for _ in range(2)]
    started = set()
    while len(started) < 8:
        time.sleep(chance.uniform(0, 0.4))
        if (invocation := stack.invocations("flow").get(f"{RELAY}.service")) and invocation not in started:
            stack.run("flow", f"systemctl kill --signal=KILL {RELAY}", check=False)
            started.add(invocation)
    for run_id in runs:
        emitted |= run_dag(stack, airflow, run_id)
    assert_nothing_is_lost(stack, emitted)

    # The kills have cut the segments in which those events are kept.
    runs = ", ".join(f"'{run}'" for run, _ in emitted)
    stack.marquez_sql("graph", f"DELETE FROM lineage_events WHERE run_uuid IN ({runs})")
    stack.run("flow", f"lineage-agent replay --since {began} --spool /var/spool/lineage/marquez")
    wait_for("the resend", lambda: not relay(stack)["resend_pending"])
    assert_nothing_is_lost(stack, emitted)


# A stopped relay with a backlog, for a connection that the inventory no longer has.
_REMOVED_CONNECTION = '''
cd /etc/systemd/system
sed 's|--name catalog|--name former|; s|spool/lineage/catalog|spool/lineage/former|' \\
  lineage-relay-catalog.service > lineage-relay-former.service
install -d -o lineage-relay -g lineage-spool -m 2770 /var/spool/lineage/former
PYTHONPATH=/opt/lineage-agent/src python3 -Bc 'from lineage_agent.spool.writer import write_event
write_event("/var/spool/lineage/former", b"""{"eventType": "START", "run": {"runId": "left-behind"}}""")'
'''


def test_wrong_token_is_corrected_by_a_rotation_of_token_and_ca(stack, airflow):
    old = stack.secret("graph", "gateway_token_1"), stack.run("graph", "cat /etc/lineage-stack/tls/ca.pem")
    rotation = {"gateway_token_generation": 2, "tls_generation": 2}
    stack.play("site", "--tags=gateway", "--limit=graph", variables=rotation)
    emitted = run_dag(stack, airflow)
    # It is not "tls": the old CA still vouches for the new one.
    assert wait_for("the relay's report", lambda: relay(stack)["last_error"])["kind"] == "unauthorized"
    assert relay(stack)["backlog"] == 6
    stack.run("flow", _REMOVED_CONNECTION)
    stack.play("site", "--tags=lineage", "--limit=flow", variables=rotation)
    assert events_in(stack, "/root/catalog.jsonl", "left-behind") == {("left-behind", "START")}
    assert stack.run("flow", "ls -d /var/spool/lineage/.retired/*") == "/var/spool/lineage/.retired/former"
    assert "former" not in stack.run("flow", "ls /etc/systemd/system /var/spool/lineage")
    assert_nothing_is_lost(stack, emitted)
    now = [stack.run("flow", f"cat /etc/lineage-stack/relays/marquez/{name}") for name in ("token", "ca.pem")]
    assert not set(now) & set(old)


def test_restart_of_the_host_with_a_backlog(stack, airflow):
    with fault(stack, "graph", f"iptables -I {_CUT}", f"iptables -D {_CUT}"):
        emitted = run_dag(stack, airflow)
        stack.reboot("flow")
        assert relay(stack)["backlog"] == 6
    assert_nothing_is_lost(stack, emitted)
    airflow.await_health()
