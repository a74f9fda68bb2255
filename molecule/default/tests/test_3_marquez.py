"""Who reaches Marquez on its own host. The tests before these have restarted the host, and run no play on it since."""

import pytest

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


def test_a_play_puts_back_rules_that_were_flushed(stack, addresses):
    stack.run("solo", "iptables -F MARQUEZ-USERS")
    assert answers(stack, "airflow", addresses) == {"open"}
    stack.play("site", "--tags=marquez")
    assert answers(stack, "airflow", addresses) == {"refused"}
