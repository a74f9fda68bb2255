"""Data survives each operation. Each test starts where the one before it ended, and ends with a run that proves it."""

import pytest

from stack import wait_for

NEW = {"airflow_version": "3.3.2", "airflow_dbt": {"packages": ["dbt-postgres"]}}
NO_CANARY = "--skip-tags=verify"
ROLLBACK_POINT = "/var/lib/lineage-stack/rollback"


def kill_upgrade_when(stack, condition):
    """For moments too short for `killed_play`: the host itself watches for the shell command to succeed."""
    watch = f"until {condition}; do sleep 0.05; done; systemctl kill --signal=KILL ssh; systemctl stop ssh"
    stack.run("solo", ["systemd-run", "--collect", "--unit=killer", "sh", "-c", watch])
    assert "unreachable=1" in stack.play("site", "--tags=airflow", variables=NEW, fails=True).text
    wait_for("the killer's end", lambda: not stack.host("solo").service("killer").is_running)
    stack.run("solo", "systemctl start ssh")


@pytest.fixture(scope="module", autouse=True)
def first_secrets(stack, history):
    assert history.release() == "2.11.2"
    history.add_connection()
    history.run_and_expect("on_2")
    return set(history.secrets().splitlines())


@pytest.mark.extended
def test_a_package_that_cannot_be_installed_leaves_the_running_release_alone(stack):
    def state():
        return stack.run("solo", "systemctl show -p InvocationID 'airflow-*' | sort; ls /opt/airflow/releases")

    before = state()
    play = stack.play("site", "--tags=airflow", variables={"airflow_packages": ["cowsay==999"]}, fails=True)
    assert "The running release is untouched" in play.text
    assert state() == before


@pytest.mark.extended
def test_a_kill_during_the_install_leaves_the_running_release_alone(stack, history):
    stack.run("solo", "rm -rf /opt/airflow/releases/3.3.2-*")  # a warm image has it
    before = stack.invocations("solo")
    kill_upgrade_when(stack, "test -e /opt/airflow/releases/3.3.2-*/bin/airflow")
    assert not stack.run("solo", "find /opt/airflow/releases/3.3.2-* -maxdepth 1 -name .complete")
    assert (history.release(), stack.invocations("solo")) == ("2.11.2", before)


@pytest.mark.extended
def test_an_upgrade_waits_for_a_running_task_and_is_killed_in_the_migration(stack, history):
    history.start_run("drained", until="/var/lib/airflow/go")
    task = "SELECT state, try_number FROM task_instance WHERE run_id = 'drained'"
    wait_for("the task", lambda: history.sql(task) == "running|1")
    # The task may end three seconds after the drain has begun, and only if the webserver still runs then.
    draining = "until pgrep -f 'airflow_admin[.]hold'; do sleep 0.2; done"
    go = "sleep 3; systemctl is-active airflow-webserver && touch /var/lib/airflow/go"
    stack.run("solo", ["systemd-run", "--collect", "sh", "-c", f"{draining}; {go}"])
    with history.reading("xcom") as held_up:
        stack.killed_play(held_up, "site", "--tags=airflow", variables=NEW)
    migrating = history.sql("SELECT value FROM lineage_stack_state WHERE name = 'migrating'")
    assert (migrating, history.release(), history.sql(task)) == ("3.3.2", "2.11.2", "success|1")


@pytest.mark.extended
def test_an_upgrade_that_is_killed_again_in_the_switch_keeps_its_first_rollback_point(stack, history):
    sums = f"find {ROLLBACK_POINT} -type f | sort | xargs sha256sum"
    saved = stack.run("solo", sums)
    kill_upgrade_when(stack, "readlink /opt/airflow/current | grep -q /3.3.2-")
    assert not stack.host("solo").service("airflow-scheduler").is_running
    assert stack.run("solo", sums) == saved


def test_an_upgrade_keeps_runs_connections_and_secrets(stack, history, first_secrets):
    earlier = history.runs()
    stack.play("site", "--tags=airflow", variables=NEW)
    assert history.release() == "3.3.2"
    assert history.release(f"{ROLLBACK_POINT}/airflow-host/files/opt/airflow/current") == "2.11.2"
    assert "Usage: dbt" in stack.run("solo", "/opt/airflow/code/current/dbt-bin/dbt --help")
    assert set(history.secrets().splitlines()) >= first_secrets
    history.run_and_expect("on_3", *earlier)


@pytest.mark.extended
def test_a_downgrade_is_refused_and_a_rollback_first_names_the_later_runs(stack):
    before = stack.invocations("solo")
    assert "run rollback.yml" in stack.play("site", "--tags=airflow", fails=True).text
    preview = stack.play("rollback", variables=NEW, fails=True)
    assert "history on_3 (success)" in preview.text
    assert "history on_2" not in preview.text
    assert (preview.changed, stack.invocations("solo")) == (0, before)


def test_a_rollback_discards_only_the_later_run_and_archives_it(stack, history, first_secrets):
    earlier = history.runs().keys() - {"on_3"}
    play = stack.play("rollback", variables=NEW | {"rollback_confirm": True})
    assert "Set airflow_version back to 2.11.2" in play.text
    assert "Lineage works" in play.text
    assert history.release() == "2.11.2"
    assert not stack.host("solo").file("/etc/systemd/system/airflow-dag-processor.service").exists
    assert not stack.run(
        "solo", "grep dbt /etc/airflow/airflow.env; ls /opt/airflow/code/current | grep dbt", check=False
    )
    assert set(history.secrets().splitlines()) >= first_secrets
    dump = "tar -xOf /var/backups/lineage-stack/airflow-*-before-rollback.tar database.dump"
    assert "\ton_3\t" in stack.run("solo", f"{dump} | pg_restore --data-only --table=dag_run --file=-")
    history.unpause()
    history.run_and_expect("rolled_back", *earlier)
    assert "on_3" in history.lineage()


@pytest.mark.extended
def test_neither_the_same_upgrade_nor_a_second_rollback_follows_by_mistake(stack):
    assert "stack_allow=upgrade_again" in stack.play("site", "--tags=airflow", variables=NEW, fails=True).text
    assert "needs no migration and no rollback" in stack.play("rollback", fails=True).text


def test_a_restore_brings_back_what_was_lost_in_both_databases(stack, history):
    stack.marquez_sql("solo", "CREATE TABLE by_hand AS SELECT 'kept'")
    stack.play("backup")
    before, earlier = history.secrets(), history.runs()
    archives = {f"restore_{name}": history.last_backup("solo", name) for name in ("airflow", "marquez")}
    stack.marquez_sql("solo", "DROP TABLE by_hand")
    stack.airflow_sql("solo", "DELETE FROM connection; DELETE FROM dag_run WHERE run_id = 'on_2'")

    stack.play("restore", NO_CANARY, variables=archives | {"restore_on_host": True, "restore_confirm": True})
    assert stack.marquez_sql("solo", "TABLE by_hand") == "kept"
    assert history.secrets() == before
    history.unpause()
    history.run_and_expect("restored", *earlier)
