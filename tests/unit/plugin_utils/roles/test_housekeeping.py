"""Which host gets which timer, and the refusals."""

import pytest

from ansible_collections.lineage.stack.plugins.plugin_utils.inventory.hosts import Stack
from ansible_collections.lineage.stack.plugins.plugin_utils.roles import housekeeping

GROUPS = {"airflow_scheduler": ["s1", "s2"], "marquez": ["m1", "m2"]}


def settings(**variables):
    stack = Stack(GROUPS, lambda name: variables)
    return {name: housekeeping.settings(stack.host(name)) for name in ("s1", "s2", "m1", "m2")}, stack.faults()


def test_only_the_first_hosts_work_on_the_databases():
    found, faults = settings(housekeeping_metadata_days=90)
    assert [name for name, host in found.items() if host["limits"]["metadata_days"]] == ["s1"]
    assert [name for name, host in found.items() if host["close_runs"]] == ["m1"]
    assert [name for name, host in found.items() if host["graph_rules"] or host["services"]] == ["m1"]
    assert not faults


def test_history_stays_by_default():
    assert settings()[0]["s1"]["limits"] == {"log_days": 30, "keep_releases": 3, "metadata_days": None}


def test_an_external_password_is_no_argument():
    host = settings(marquez_database={"host": "db.example.com", "password": "hidden"})[0]["m1"]
    assert (host["needs_client"], host["close_runs"]["environment"]["PGPASSWORD"]) == (True, "hidden")
    assert "hidden" not in " ".join(host["close_runs"]["psql"])


@pytest.mark.parametrize(
    ("variable", "value"),
    [
        ("housekeeping_log_days", 0),
        ("housekeeping_metadata_days", -1),
        ("housekeeping_metadata_days", 10**9),
        ("marquez_retention_days", 0),
        ("housekeeping_keep_releases", 0),
        ("housekeeping_schedule", 210),  # YAML's reading of an unquoted 3:30
        ("housekeeping_schedule", "03:30\nUnit=other.service"),
    ],
)
def test_refusals(variable, value):
    (fault,) = settings(**{variable: value})[1]
    assert fault.startswith(variable)


def test_retention_is_off_until_it_is_set_and_then_runs_on_one_host():
    assert not any(host["retention"] for host in settings()[0].values())
    database = {"host": "db.example.com", "password": "hidden"}
    found, _ = settings(marquez_retention_days=30, marquez_database=database, housekeeping_close_runs=False)
    assert [name for name, host in found.items() if {"name": "lineage-retention.timer"} in host["timers"]] == ["m1"]
    assert (found["m1"]["retention"]["days"], found["m1"]["needs_client"]) == (30, True)
