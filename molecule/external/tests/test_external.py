"""One story. Each test starts where the one before it ended."""

import json
from functools import partial
from uuid import uuid4

import pytest

from history import History
from sandbox import hosts
from stack import Airflow, settles, wait_for

ADOPTED = [f"manual__2024-07-0{day}T00:00:00+00:00" for day in (1, 2)]
OLD = "/srv/old/airflow"
AGAIN = {"stack_allow": "upgrade_again"}


@pytest.fixture(scope="module")
def history(stack):
    return History(stack, airflow="flow", database="pg", marquez=None)


def post_from_staging(stack, namespace, job):
    event = {"eventType": "COMPLETE", "eventTime": "2026-01-01T00:00:00Z", "producer": "urn:test"}
    event |= {"run": {"runId": str(uuid4())}, "job": {"namespace": namespace, "name": job}}
    assert stack.request("staging", "POST", "http://127.0.0.1:5010/api/v1/lineage", event)[0] == 201


def test_the_owners_are_no_superusers_and_the_old_airflow_has_history(history):
    rights = "SELECT rolsuper OR rolcreatedb OR rolcreaterole FROM pg_roles WHERE rolname IN ('airflow', 'marquez')"
    assert history.sql(rights).split() == ["f", "f"]
    assert history.runs() == dict.fromkeys(ADOPTED, "success")


def test_check_mode_changes_nothing(stack):
    assert "MADEUP" not in stack.play("site", "--check", "--diff").output
    assert not stack.host("flow").file("/var/lib/lineage-stack").exists


def test_a_missing_database_for_the_canary_is_named_before_the_old_one_changes(stack, history):
    before = history.sql("TABLE alembic_version")
    play = stack.play("site", fails=True)
    assert "may not create one. Run on the server: CREATE DATABASE" in play.text
    assert history.sql("TABLE alembic_version") == before
    history.sql("CREATE DATABASE lineage_canary OWNER airflow")


def test_an_adoption_that_is_killed_in_the_migration_is_rolled_back_for_the_old_airflow(stack, history):
    before = history.sql("TABLE alembic_version")
    with history.reading("xcom") as held_up:
        stack.killed_play(held_up, "site", "--tags=airflow")
    stack.play("rollback", "--skip-tags=verify", variables={"rollback_confirm": True, "rollback_pause_dags": False})
    assert history.sql("TABLE alembic_version") == before
    assert "s3cr3t-by-hand" in stack.run("pg", f"{OLD} connections get by_hand --output json")


def test_the_adopted_database_keeps_its_runs_secrets_and_users(stack, history):
    assert "Lineage works" in stack.play("site", variables=AGAIN).text
    history.run_and_expect("adopted", adopted=ADOPTED)
    airflow = Airflow(stack, "flow")
    assert airflow.login("ada", "MADEUP-ada")
    assert stack.run("flow", "airflow variables get by_hand").endswith("kept")
    tasks = airflow.call("GET", f"/dags/history/dagRuns/{ADOPTED[0]}/taskInstances")["task_instances"]
    assert [(task["task_id"], task["state"]) for task in tasks] == [("read", "success")]
    assert stack.play("site", "--skip-tags=verify").changed == 0


def test_every_timers_unit_reaches_its_database_from_its_sandbox(stack):
    both = ["lineage-backup", "lineage-housekeeping", "lineage-monitor-pulse"]
    stack.run("flow", ["systemctl", "start", *both])
    stack.run("first", ["systemctl", "start", *both, "lineage-close-runs", "lineage-retention"])


def test_the_monitor_keeps_its_results_and_the_graph_in_the_external_database(stack, history):
    stack.run("flow", "systemctl start lineage-monitor.service")
    results = "SELECT DISTINCT status FROM monitoring.lineage_health_checks WHERE round = 'health' AND host = 'flow'"
    assert history.sql(results) == "ok"
    assert "history.read" in history.sql("SELECT name FROM lineage_graph.jobs")


def test_a_restore_of_both_databases_that_is_killed_between_them_is_finished_by_the_next(stack, history):
    stack.play("backup")
    history.run_and_expect("later", "adopted", adopted=ADOPTED)
    archives = {"restore_airflow": history.last_backup("flow", "airflow")}
    archives["restore_marquez"] = history.last_backup("first", "marquez")
    confirmed, events = archives | {"restore_on_host": True, "restore_confirm": True}, history.events()
    with history.reading("tags", "marquez") as held_up:
        stack.killed_play(lambda: held_up() and "later" not in history.runs(), "restore", variables=confirmed)
    assert history.events() >= events
    assert "Lineage works" in stack.play("restore", variables=confirmed).text
    history.unpause()
    history.run_and_expect("restored", "adopted", adopted=ADOPTED)
    settles(lambda: events - history.events(), set())


def test_both_marquez_hosts_are_upgraded_and_a_killed_rollback_is_finished_by_the_next(stack, history):
    def images():
        return {stack.run(host, "docker inspect -f '{{.Config.Image}}' marquez") for host in ("first", "second")}

    (old,) = images()
    for host in ("first", "second"):
        stack.run(host, f"docker create --name copy {old} && docker commit copy next:99.0 && docker rm copy")
    stack.play("site", "--tags=marquez", variables={"marquez_image": "next:99.0"})
    assert images() == {"next:99.0"}
    history.run_and_expect("upgraded", "adopted", "restored", adopted=ADOPTED)
    confirmed = {"marquez_image": "next:99.0", "rollback_component": "marquez", "rollback_confirm": True}
    with history.reading("tags", "marquez") as held_up:
        stack.killed_play(held_up, "rollback", variables=confirmed)
    assert "Lineage works" in stack.play("rollback", variables=confirmed).text
    assert images() == {old}
    assert "upgraded" in history.lineage()


def test_a_second_inventory_proves_its_lineage_with_a_token_for_its_namespace_alone(stack, history):
    assert "Lineage works" in stack.play("site", groups=stack.folder / "staging/hosts.yml").text
    assert "Lineage works" in stack.play("verify", groups=stack.folder / "staging/hosts.yml").text  # with the audit
    canaries = "SELECT DISTINCT job_namespace FROM lineage_events WHERE job_name = 'lineage_canary' ORDER BY 1"
    assert history.marquez_sql(canaries).split() == ["production", "staging"]

    for namespace in ("production", "staging"):
        post_from_staging(stack, namespace, "x")
    settles(lambda: history.marquez_sql("SELECT job_namespace FROM lineage_events WHERE job_name = 'x'"), "staging")

    status = partial(stack.run, "staging", "lineage-agent status --json", check=False)
    settles(lambda: json.loads(status())["spools"][0]["set_aside"], 1)
    stack.run("staging", "systemctl stop airflow.target")


def test_lineage_goes_on_by_name_and_through_a_load_balancer_while_one_marquez_is_dead(stack, history):
    done = ["adopted", "restored", "upgraded"]
    for victim in ("first", "second"):
        hosts.get(stack.name, victim).container.kill()
        post_from_staging(stack, "staging", victim)
        history.run_and_expect(f"without_{victim}", *done, adopted=ADOPTED)
        settles(partial(history.marquez_sql, f"SELECT namespace_name FROM jobs WHERE name = '{victim}'"), "staging")
        done.append(f"without_{victim}")
        assert "OK marquez" in stack.run("flow", "lineage-agent monitor pulse", check=False)
        stack.reboot(victim)
        wait_for("Marquez", lambda: "marquez.service" in stack.invocations(victim))  # noqa: B023
