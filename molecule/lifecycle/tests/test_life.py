"""One story. Each test starts where the one before it ended."""

import json
import subprocess
from pathlib import Path

import pytest

from sandbox import hosts
from stack import wait_for

NEW = {"airflow_version": "3.3.2"}
STATE = "/var/lib/lineage-stack"
MIGRATING = "SELECT value FROM lineage_stack_state WHERE name = 'migrating'"


def kill_upgrade_when(stack, condition):
    """Starts the upgrade, and cuts it off once the shell command succeeds on the host."""
    # Killing the controller would leave the module to finish. This kills the module, and the play ends with it.
    watch = f"until {condition}; do sleep 0.05; done; systemctl kill --signal=KILL ssh; systemctl stop ssh"
    stack.run("solo", ["systemd-run", "--collect", "--unit=killer", "sh", "-c", watch])
    assert "unreachable=1" in stack.play("site", "--tags=airflow", variables=NEW, fails=True).text
    wait_for("the killer's end", lambda: not stack.host("solo").service("killer").is_running)
    stack.run("solo", "systemctl start ssh")


def test_airflow_2_gets_history_and_an_encrypted_connection(stack, history):
    assert history.release() == "2.11.2"
    history.add_connection()
    history.run_and_expect("on_2")


def test_package_that_cannot_be_installed_leaves_the_running_release_alone(stack):
    before = stack.invocations("solo")
    play = stack.play("site", "--tags=airflow", variables={"airflow_packages": ["cowsay==999"]}, fails=True)
    assert "The running release is untouched" in play.text
    assert stack.invocations("solo") == before
    assert stack.run("solo", "ls /opt/airflow/releases").split() == [
        Path(stack.run("solo", "readlink /opt/airflow/current")).name
    ]


def test_kill_during_the_install_leaves_the_running_release_alone(stack, history):
    before = stack.invocations("solo")
    kill_upgrade_when(stack, "test -e /opt/airflow/releases/3.3.2-*/bin/airflow")
    assert not stack.run("solo", "find /opt/airflow/releases/3.3.2-* -maxdepth 1 -name .complete")
    assert (history.release(), stack.invocations("solo")) == ("2.11.2", before)


def test_upgrade_waits_for_a_running_task_and_is_killed_in_the_migration(stack, history):
    history.start_run("drained", until="/var/lib/airflow/go")
    task = "SELECT state, try_number FROM task_instance WHERE run_id = 'drained'"
    wait_for("the task", lambda: stack.airflow_sql("solo", task) == "running|1")
    # The task may end three seconds after the drain has begun, and only if the webserver still runs then.
    draining = "until pgrep -f 'airflow_admin[.]hold'; do sleep 0.2; done"
    go = "sleep 3; systemctl is-active airflow-webserver && touch /var/lib/airflow/go"
    stack.run("solo", ["systemd-run", "--collect", "sh", "-c", f"{draining}; {go}"])
    # A reader holds the migration up when it gets to this table.
    reader = ["psql", "-Xc", "SELECT FROM xcom; SELECT pg_sleep(600)", "airflow"]
    stack.run("solo", ["systemd-run", "--collect", "--uid=postgres", *reader])
    kill_upgrade_when(stack, "runuser -u postgres -- psql -XAtc 'SELECT granted FROM pg_locks' | grep -q f")
    stack.airflow_sql("solo", "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE wait_event = 'PgSleep'")
    assert (stack.airflow_sql("solo", MIGRATING), history.release()) == ("3.3.2", "2.11.2")
    assert stack.airflow_sql("solo", task) == "success|1"


def test_upgrade_killed_again_in_the_switch_is_finished_on_the_first_rollback_point(stack, history):
    rollback_point = f"find {STATE}/rollback -type f | sort | xargs sha256sum"
    saved = stack.run("solo", rollback_point)
    kill_upgrade_when(stack, "readlink /opt/airflow/current | grep -q /3.3.2-")
    assert not stack.host("solo").service("airflow-scheduler").is_running
    assert "Lineage works" in stack.play("site", "--tags=airflow,verify", variables=NEW).text
    assert stack.run("solo", rollback_point) == saved
    assert history.release(f"{STATE}/rollback/airflow-host/files/opt/airflow/current") == "2.11.2"
    history.run_and_expect("discarded", "on_2", "drained")


def test_downgrade_is_refused(stack):
    before = stack.invocations("solo")
    assert "run rollback.yml" in stack.play("site", "--tags=airflow", fails=True).text
    assert stack.invocations("solo") == before


def test_rollback_names_the_later_runs_first_and_then_discards_only_those(stack, history):
    before = stack.invocations("solo")
    preview = stack.play("rollback", variables=NEW, fails=True)
    assert "history discarded (success)" in preview.text
    assert "history on_2" not in preview.text
    assert (preview.changed, stack.invocations("solo")) == (0, before)
    play = stack.play("rollback", variables=NEW | {"rollback_confirm": True})
    assert "Set airflow_version back to 2.11.2" in play.text
    assert "Lineage works" in play.text
    assert history.release() == "2.11.2"
    assert not stack.host("solo").file("/etc/systemd/system/airflow-dag-processor.service").exists
    assert stack.run("solo", "ls /var/backups/lineage-stack/airflow-*-before-rollback.tar")
    history.unpause()
    assert "stack_allow=upgrade_again" in stack.play("site", "--tags=airflow", variables=NEW, fails=True).text
    history.run_and_expect("rolled_back", "on_2", "drained")
    assert "needs no migration and no rollback" in stack.play("rollback", fails=True).text


def test_second_upgrade_takes_marquez_along_and_marquez_can_go_back(stack, history):
    def running():
        return stack.run("solo", "docker inspect --format '{{.Config.Image}}' marquez")

    old = running()
    for version in ("98.0", "99.0"):
        stack.run("solo", f"docker create --name copy {old} && docker commit copy next:{version} && docker rm copy")
    again = NEW | {"marquez_image": "next:99.0", "stack_allow": "upgrade_again"}
    assert "Lineage works" in stack.play("site", "--tags=marquez,airflow,verify", variables=again).text
    assert (history.release(), running()) == ("3.3.2", "next:99.0")
    refusal = stack.play("site", "--tags=marquez", variables={"marquez_image": "next:98.0"}, fails=True)
    assert "the database belongs to next:99.0" in refusal.text
    taken = history.events()
    play = stack.play("rollback", variables=NEW | {"rollback_component": "marquez", "rollback_confirm": True})
    assert "lifecycle lineage_canary" in play.text
    assert "Lineage works" in play.text
    assert running() == old
    assert history.events() >= taken
    assert "lineage-agent replay --since" in play.text
    history.run_and_expect("on_3", "on_2", "drained", "rolled_back")


def test_timers_unit_takes_a_backup(stack):
    assert stack.host("solo").service("lineage-backup.timer").is_enabled
    stack.run("solo", "systemctl start lineage-backup.service")
    for component in ("airflow", "marquez"):
        record = json.loads(stack.run("solo", f"cat {STATE}/last-backup-{component}.json"))
        assert stack.host("solo").file(record["path"]).mode == 0o600


@pytest.fixture(scope="module")
def backup(stack, tmp_path_factory):
    """The variables that restore an encrypted backup from the controller."""
    folder = tmp_path_factory.mktemp("backup")
    subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", folder / "key"], check=True)
    variables = {"backup_recipients": [(folder / "key.pub").read_text()], "backup_fetch_dir": str(folder)}
    stack.play("backup", variables=variables)
    archives = {f"restore_{path.name.partition('-')[0]}": path for path in folder.glob("*.tar.age")}
    assert [path.stat().st_mode & 0o777 for path in archives.values()] == [0o600, 0o600]
    return NEW | {name: str(path) for name, path in archives.items()} | {"restore_identity_file": str(folder / "key")}


def test_truncated_backup_and_unconfirmed_overwrite_are_refused(stack, backup, tmp_path):
    before = stack.invocations("solo")
    (tmp_path / "cut").write_bytes(Path(backup["restore_airflow"]).read_bytes()[:-100])
    play = stack.play("restore", variables=backup | {"restore_airflow": str(tmp_path / "cut")}, fails=True)
    assert "truncated or damaged" in play.text
    assert "The database marquez has data" in play.text
    assert stack.invocations("solo") == before


def test_uninstall_keeps_the_data_and_what_is_then_removed_stays_in_an_archive(stack, history, backup):
    before = history.secrets(), history.runs()
    stack.play("uninstall")
    units = "systemctl list-units --state=active --no-legend 'airflow*' 'marquez*' 'lineage-*'; docker ps --quiet"
    assert stack.run("solo", units) == ""
    assert stack.run("solo", "find /opt /etc/systemd/system | grep -E 'airflow.|marquez|lineage'", check=False) == ""
    assert (history.secrets(), history.runs()) == before
    assert stack.run("solo", "ls /var/lib/marquez/postgres/PG_VERSION /var/backups/lineage-stack/*.age")
    assert len(stack.run("solo", "ls /var/backups/lineage-stack/*-before-uninstall.tar").split()) == 2
    removal = stack.play("uninstall", variables={"uninstall_remove": "databases,backups,logs"})
    assert "-before-uninstall.tar" in removal.text
    left = stack.run("solo", "ls /var/backups/lineage-stack").split()
    assert [name.endswith("-before-uninstall.tar") for name in left] == [True, True]
    assert stack.host("solo").file("/var/lib/airflow/go").exists
    assert not stack.host("solo").file("/var/lib/marquez/postgres").exists


def test_backup_is_restored_onto_a_new_host(stack, history, backup):
    before = history.secrets()
    hosts.down(stack.name)
    hosts.up(stack.name, ["solo"])
    assert not stack.host("solo").file(STATE).exists
    assert "Lineage works" in stack.play("restore", variables=backup).text
    assert history.secrets() == before
    history.unpause()
    history.run_and_expect("restored", "on_2", "drained", "rolled_back", "on_3")
