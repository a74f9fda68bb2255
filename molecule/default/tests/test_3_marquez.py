"""Who reaches Marquez on its own host. The tests before these have restarted the host, and run no play on it since."""

import uuid

import pytest

from lineage_agent import certificates

_CONNECT = """
import socket, sys
try:
    socket.create_connection((sys.argv[1], int(sys.argv[2])), 10).close()
    print("open")
except ConnectionRefusedError:
    print("refused")
"""


@pytest.fixture(scope="module")
def addresses(stack):
    container = stack.run("solo", "docker inspect -f '{{.NetworkSettings.Networks.marquez.IPAddress}}' marquez")
    return [("127.0.0.1", "5000"), ("127.0.0.1", "5001"), (container, "5000")]


def answers(stack, user, addresses):
    as_user = ["runuser", "-u", user, "--", "python3", "-c", _CONNECT]
    return {stack.run("solo", [*as_user, *address]) for address in addresses}


@pytest.mark.parametrize("user", ["airflow", "nobody"])
def test_dags_and_other_system_accounts_are_refused(stack, addresses, user):
    assert answers(stack, user, addresses) == {"refused"}


def test_the_stacks_services_and_people_who_log_in_get_through(stack, addresses):
    for user in ("root", "lineage-relay", "lineage-gateway", "deploy"):
        assert answers(stack, user, addresses) == {"open"}, user


def test_the_rules_are_loaded_at_boot_before_marquez_starts(stack):
    show = "systemctl show --value --property"
    loaded = int(stack.run("solo", f"{show}=ActiveEnterTimestampMonotonic marquez-firewall.service"))
    assert 0 < loaded <= int(stack.run("solo", f"{show}=InactiveExitTimestampMonotonic marquez.service"))


@pytest.fixture(scope="module")
def play(stack, addresses, tmp_path_factory):
    """One play with direct delivery and a new CA, on a host with flushed rules and someone else's container."""
    stack.run("solo", "iptables -F MARQUEZ-USERS")
    assert answers(stack, "airflow", addresses) == {"open"}
    image = stack.run("solo", "docker inspect -f '{{.Config.Image}}' marquez-db")
    stack.run("solo", f"docker run --detach --name theirs --network none --entrypoint sleep {image} 3600")
    folder = tmp_path_factory.mktemp("company")
    certificates.ensure(["example.com"], 1, folder=folder, group=None)
    variables = {"airflow_lineage": {"delivery": "direct"}, "stack_ca_cert": str(folder / "ca.pem")}
    try:
        yield stack.play("site", "--tags=marquez,gateway", variables=variables)
    finally:
        stack.run("solo", "docker rm --force theirs")


def test_a_play_puts_back_rules_that_were_flushed(stack, addresses, play):
    assert answers(stack, "airflow", addresses) == {"refused"}


def test_a_new_ca_leaves_other_peoples_containers_running(stack, play):
    assert stack.run("solo", "docker inspect -f '{{.State.Running}}' theirs") == "true"
    assert "stack_allow=docker_restart" in play.text


def test_a_dag_reaches_the_intake_which_only_takes_events(stack, play):
    assert answers(stack, "airflow", [("127.0.0.1", "5002")]) == {"open"}
    event = {
        "eventType": "COMPLETE",
        "eventTime": "2026-01-01T00:00:00Z",
        "producer": "https://example.com/test",
        "run": {"runId": str(uuid.uuid4())},
        "job": {"namespace": "molecule", "name": "direct"},
    }
    api = "http://127.0.0.1:5002/api/v1"
    assert stack.request("solo", "POST", f"{api}/lineage", event)[0] == 201
    for method, path in (("GET", "/lineage"), ("GET", "/namespaces"), ("DELETE", "/namespaces/molecule")):
        assert stack.request("solo", method, api + path)[0] == 403
