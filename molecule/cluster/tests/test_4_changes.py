"""A cluster under change. The tests build on one another."""

import json
from functools import partial

import pytest

QUICK = {"lineage_verify_timeout": 45, "lineage_verify_event_timeout": 8}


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
    assert stack.airflow_units("standby") == {"airflow-worker.service", "airflow-lineage-runs.service"}
    assert "lineage-gateway.service" not in stack.invocations("standby")
    assert stack.airflow_sql("main", "SELECT state FROM task_instance WHERE task_id = 'copy_on_standby'") == "success"
    assert stack.invocations("main") == before


def test_status_shows_every_host(stack):
    text = stack.play("status").text
    for shown in ("main", "standby", "small", "large", "graph", "airflow-worker", "lineage-pgbouncer", "3.3.2"):
        assert shown in text
