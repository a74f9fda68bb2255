"""The host's end, and what a backup brings back. Each test starts where the one before it ended."""

import subprocess
from pathlib import Path

import pytest

from sandbox import hosts

pytestmark = pytest.mark.extended

ARCHIVES = "/var/backups/lineage-stack"


def test_the_timers_unit_takes_a_backup(stack, history):
    before = {name: history.last_backup("solo", name) for name in ("airflow", "marquez")}
    stack.run("solo", "systemctl start lineage-backup.service")
    for name, earlier in before.items():
        assert history.last_backup("solo", name) != earlier
        assert stack.host("solo").file(history.last_backup("solo", name)).mode == 0o600


@pytest.fixture(scope="module")
def backup(stack, tmp_path_factory):
    """The variables that restore an encrypted backup from the controller."""
    folder = tmp_path_factory.mktemp("backup")
    subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", folder / "key"], check=True)
    variables = {"backup_recipients": [(folder / "key.pub").read_text()], "backup_fetch_dir": str(folder)}
    stack.play("backup", variables=variables)
    archives = {f"restore_{path.name.partition('-')[0]}": path for path in folder.glob("*.tar.age")}
    assert [path.stat().st_mode & 0o777 for path in archives.values()] == [0o600, 0o600]
    return {name: str(path) for name, path in archives.items()} | {"restore_identity_file": str(folder / "key")}


@pytest.fixture(scope="module")
def backed_up(history, backup):
    return history.secrets(), history.runs()


def test_a_truncated_backup_and_an_unconfirmed_overwrite_are_refused(stack, backup, tmp_path):
    before = stack.invocations("solo")
    (tmp_path / "cut").write_bytes(Path(backup["restore_airflow"]).read_bytes()[:-100])
    play = stack.play("restore", variables=backup | {"restore_airflow": str(tmp_path / "cut")}, fails=True)
    assert "truncated or damaged" in play.text
    assert "The database marquez has data" in play.text
    assert stack.invocations("solo") == before


def test_the_role_in_a_users_play_uninstalls_and_keeps_the_data(stack, history, backed_up):
    without_groups = stack.own_play("uninstall.yml", variables={"stack_environment": "upgrade"}, fails=True)
    assert "Put the host in the groups" in without_groups.text
    stack.play(stack.folder / "uninstall.yml")
    units = "systemctl list-units --state=active --no-legend 'airflow*' 'marquez*' 'lineage-*'; docker ps --quiet"
    assert stack.run("solo", units) == ""
    assert stack.run("solo", "find /opt /etc/systemd/system | grep -E 'airflow.|marquez|lineage'", check=False) == ""
    assert (history.secrets(), history.runs()) == backed_up
    assert stack.run("solo", f"ls /var/lib/marquez/postgres/PG_VERSION {ARCHIVES}/*.age")
    assert len(stack.run("solo", f"ls {ARCHIVES}/*-before-uninstall.tar").split()) == 2


def test_data_that_is_then_removed_stays_in_an_archive(stack):
    stack.run("solo", "touch /var/lib/airflow/by_hand")
    removal = stack.play("uninstall", variables={"uninstall_remove": "databases,backups,logs"})
    assert "-before-uninstall.tar" in removal.text
    left = stack.run("solo", f"ls {ARCHIVES}").split()
    assert [name.endswith("-before-uninstall.tar") for name in left] == [True, True]
    assert stack.host("solo").file("/var/lib/airflow/by_hand").exists
    assert not stack.host("solo").file("/var/lib/marquez/postgres").exists


def test_the_backup_is_restored_onto_a_new_host(stack, history, backup, backed_up):
    secrets, runs = backed_up
    hosts.down(stack.name)
    hosts.up(stack.name, ["solo"])
    assert not stack.host("solo").file("/var/lib/lineage-stack").exists
    assert "Lineage works" in stack.play("restore", variables=backup).text
    assert history.secrets() == secrets
    history.unpause()
    history.run_and_expect("on_a_new_host", *runs)
