"""The host after site.yml."""

import json
import re

import pytest
import yaml

from stack import Airflow, wait_for

AIRFLOW = [f"airflow-{name}" for name in ("webserver", "scheduler", "dag-processor", "triggerer")]


@pytest.fixture(scope="module")
def awkward(stack):
    text = (stack.folder / "inventory/group_vars/all.yml").read_text()
    return yaml.safe_load(text.replace("!unsafe ", ""))["awkward"]


@pytest.fixture(scope="module")
def events(stack):
    """Runs the DAG abilities, and gives its events in Marquez by job."""
    airflow = Airflow(stack, "solo")
    run_id = airflow.trigger("abilities")
    assert airflow.finish(run_id) == "success", airflow.log("abilities", run_id, "probe")

    def arrived():
        query = f"SELECT event FROM lineage_events WHERE event_type = 'COMPLETE' AND event::text LIKE '%{run_id}%'"
        found = {
            event["job"]["name"]: event for event in map(json.loads, stack.marquez_sql("solo", query).splitlines())
        }
        return found if {"abilities", "abilities.probe", "abilities.stamp"} <= set(found) else None

    return wait_for("the run's events", arrived)


@pytest.mark.parametrize("unit", [*AIRFLOW, "marquez", "marquez-db", "lineage-relay-marquez"])
def test_service_runs_and_is_enabled(stack, unit):
    service = stack.host("solo").service(unit)
    assert service.is_running
    assert service.is_enabled


def test_check_mode_needed_no_python_apt(stack):
    assert not stack.host("solo").package("python3-apt").is_installed


def test_only_ssh_listens_beyond_loopback(stack):
    listening = [line.split()[3] for line in stack.run("solo", "ss -Hltn").splitlines()]
    assert {"127.0.0.1:8080", "127.0.0.1:5000"} <= set(listening)
    assert {address.rpartition(":")[2] for address in listening if not address.startswith(("127.", "[::1]"))} == {"22"}


@pytest.mark.parametrize("unit", [*AIRFLOW, "lineage-relay-marquez"])
def test_unit_is_sandboxed(stack, unit):
    report = stack.run("solo", f"systemd-analyze security --no-pager {unit}.service")
    assert float(re.search(r"exposure level for \S+ ([\d.]+)", report)[1]) <= 4.0


def test_unit_override_reaches_its_unit_alone(stack):
    assert stack.run("solo", "systemctl show --value -p TasksMax airflow-scheduler") == "2000"
    assert stack.run("solo", "systemctl show --value -p TasksMax airflow-triggerer") != "2000"


def test_dags_can_work_and_get_text_unchanged(stack, events, awkward):
    assert json.loads(stack.host("solo").file("/srv/dag data 100%/found.json").content_string) == {
        "network": 200,
        "subprocess": "2",
        "environment": f"{awkward}\nsecond line",
        "option": "100% $NOT_SET ; é",
        "secret_option": "s3cr3t-option",
        "variable": awkward,
        "password": awkward,
        "rows": 5,
        "macro": "A",
        "policy": "platform",
        "writable": [],
    }


def test_provider_options_shape_the_events(events):
    assert [dataset["name"] for dataset in events["abilities.stamp"]["outputs"]] == ["/stamps"]
    assert events["abilities.probe"]["run"]["facets"]["team"]["source"] == "company"
    assert not events["abilities.probe"]["job"]["facets"].get("sourceCode")
    assert "abilities.quiet" not in events


def test_no_output_of_lineage_holds_a_secret(stack):
    airflow = Airflow(stack, "solo")
    airflow.call("POST", "/variables", {"key": "api_secret", "value": "h1dden-variable"})
    airflow.call("POST", "/connections", {"connection_id": "remote", "conn_type": "http", "password": "h1dden-login"})
    conf = {"db_password": "h1dden-conf", "pin": "h1dden-param", "to": "ftp://u:h1dden-url@h/x", "region": "north"}
    run_id = airflow.trigger("leaky", **conf)
    assert airflow.finish(run_id) == "failed"

    def complete(text):
        lines = [line for line in text.splitlines() if run_id in line]
        return lines if len(lines) >= 6 else None

    outputs = {
        "Marquez": lambda: stack.marquez_sql("solo", "SELECT event FROM lineage_events"),
        "the file": lambda: stack.run("solo", "cat /srv/lineage/emitted.jsonl"),
        "the spool": lambda: stack.run("solo", "zcat -f /var/spool/lineage/marquez/delivered/*", check=False),
    }
    for name, read in outputs.items():
        lines = wait_for(f"the events in {name}", lambda read=read: complete(read()))
        assert [line for line in lines if "h1dden" in line] == [], name
        assert all("north" in line for line in lines), name
        for kept in ("'***' AS token_count", "refused ***", "leaky.refresh_token"):
            assert kept in "".join(lines), name


def test_declared_users_and_pools_exist(stack, awkward):
    airflow = Airflow(stack, "solo")
    assert airflow.login("ada", awkward)
    assert not airflow.login("ada", "wrong")
    assert airflow.call("GET", "/pools/warehouse")["slots"] == 2


def test_airflow_command_works_for_root(stack):
    assert stack.run("solo", "cd /root && airflow config get-value core parallelism").splitlines()[-1] == "3"


def test_marquez_stops_cleanly(stack):
    stack.run("solo", "systemctl stop marquez marquez-db")
    try:
        # A container that had to be killed ends with 137.
        assert stack.run("solo", "systemctl show --value -p ExecMainStatus marquez") in ("0", "143")
        assert "database system is shut down" in stack.run("solo", "journalctl -u marquez-db -n 10 -o cat")
    finally:
        stack.run("solo", "systemctl start marquez-db marquez")
    wait_for(
        "Marquez",
        lambda: stack.run(
            "solo",
            "python3 -c \"import urllib.request as u; print(u.urlopen('http://127.0.0.1:5001/healthcheck').status)\"",
            check=False,
        ),
    )
