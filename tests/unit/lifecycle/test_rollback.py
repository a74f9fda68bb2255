"""A host's files around an upgrade."""

import os

import pytest

from ansible_collections.lineage.stack.plugins.module_utils.host import agent, files, paths, systemd, task
from ansible_collections.lineage.stack.plugins.module_utils.lifecycle import backups, marquez_version, rollback

STAMP = "var/lib/lineage-stack/started/airflow.target"
UNITS = "etc/systemd/system"


@pytest.fixture
def host(tmp_path, monkeypatch):
    monkeypatch.setattr(systemd, "run", lambda *_: None)  # this machine's systemd is not the test's
    monkeypatch.setattr(files, "sync", lambda path: None)  # syncing a busy disk takes seconds
    deploy(tmp_path, "2", ["scheduler"])
    return tmp_path


def deploy(root, version, units, started=True):
    names = ["etc/airflow/airflow.cfg", "etc/airflow/secrets/sql_alchemy_conn", f"etc/airflow/secrets/only-{version}"]
    names += [f"opt/airflow/releases/{version}/.complete", *(f"{UNITS}/airflow-{unit}.service" for unit in units)]
    for name in [*names, STAMP] if started else names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(version)
        (root / name).chmod(0o640)
    (root / "opt/airflow/current").unlink(missing_ok=True)
    (root / "opt/airflow/current").symlink_to(root / "opt/airflow/releases" / version)


def call(root, state, attempt=None, check_mode=False):
    return rollback.reconcile("airflow", state, attempt, check_mode, root)


def test_return_brings_the_old_files_back_but_keeps_todays_passwords(host):
    call(host, "saved", "one")
    deploy(host, "3", ["scheduler", "dag-processor"])
    assert call(host, "restored", "one")["startable"]
    assert (host / "opt/airflow/current").resolve().name == "2"
    assert (host / "etc/airflow/airflow.cfg").read_text() == "2"
    assert (host / "etc/airflow/airflow.cfg").stat().st_mode & 0o777 == 0o640
    assert os.listdir(host / UNITS) == ["airflow-scheduler.service"]
    secrets = {path.name: path.read_text() for path in (host / "etc/airflow/secrets").iterdir()}
    assert secrets == {"sql_alchemy_conn": "3", "only-2": "2"}


def test_upgrade_is_unfinished_until_a_play_starts_the_services(host):
    assert call(host, "surveyed")["unfinished"] is None
    call(host, "saved", "one")
    deploy(host, "3", ["scheduler"], started=False)
    assert call(host, "surveyed")["unfinished"] == "one"
    assert not call(host, "saved", "one")["changed"]
    saved = host / "var/lib/lineage-stack/rollback/airflow-host/files"
    assert (saved / "opt/airflow/current").resolve().name == "2"
    deploy(host, "3", ["scheduler"])
    assert call(host, "surveyed")["unfinished"] is None
    (host / STAMP).unlink()  # as when the host leaves Airflow for a while
    assert call(host, "surveyed")["unfinished"] is None
    call(host, "saved", "two")
    assert (saved / "opt/airflow/current").resolve().name == "3"


def test_files_of_another_upgrade_are_not_used(host):
    call(host, "saved", "one")
    deploy(host, "3", ["scheduler"])
    result = call(host, "restored", "two")
    assert not (result["changed"] or result["startable"])
    assert (host / "etc/airflow/airflow.cfg").read_text() == "3"


def test_check_mode_saves_nothing(host):
    assert call(host, "saved", "one", check_mode=True)["changed"]
    assert (host / STAMP).read_text() == "2"
    assert call(host, "surveyed")["attempt"] is None


@pytest.mark.parametrize(
    ("image", "other", "older"),
    [
        ("marquez:0.9.0", "marquez:0.51.1", True),
        ("mirror:5000/marquez:v0.50.0-rc1@sha256:ab", "marquez:0.51.1", True),
        ("marquez:0.51", "marquez:0.51.1", False),
        ("marquez:0.52.0", "marquez:0.51.1", False),
        ("marquez:latest", "marquez:0.51.1", False),
        ("10.0.0.1:5000/marquez", "marquez:11.0", False),
        ("marquez:1a2b3c", "marquez:9f8e7d", False),
    ],
)
def test_order_of_images(image, other, older):
    assert marquez_version.is_older(image, other) is older


def test_new_marquez_image_is_an_upgrade_until_accepted_and_then_the_old_one_is_refused(tmp_path):
    def see(image, image_id, accept=False):
        return marquez_version.reconcile(image, image_id, accept, False, tmp_path / "record")

    assert not see("marquez:0.50.0", "a")["upgrade"]
    assert not see("marquez:0.50.0", "a")["changed"]
    assert not see("mirror/marquez:0.50.0", "a")["upgrade"]
    assert see("mirror/marquez:0.50.0", "rebuilt")["upgrade"]
    assert see("marquez:0.51.1", "b")["upgrade"]
    assert see("marquez:0.51.1", "b", accept=True)["upgrade"]
    assert not see("marquez:0.51.1", "b")["upgrade"]
    with pytest.raises(task.TaskError, match="rollback_component=marquez"):
        see("marquez:0.50.0", "a")


def test_backup_must_fit_the_inventorys_version():
    assert "airflow_version: 2.11.2" in backups.version_refusal("airflow", "2.11.2", "3.3.2")
    assert "marquez_image: m:0.51.1" in backups.version_refusal("marquez", "m:0.51.1", "m:0.50.0")
    assert backups.version_refusal("airflow", "3.3.2", "3.3.2") is None
    assert backups.version_refusal("marquez", "m:0.50.0", "m:0.51.1") is None


def test_the_backups_programs_come_from_the_staged_source_and_never_from_the_live_one(tmp_path, monkeypatch):
    for name in ("ENVIRONMENT", "SOURCE", "BACKUP_SOURCE"):
        monkeypatch.setattr(paths, f"AGENT_{name}", tmp_path / name)
    monkeypatch.setattr(agent, "is_ready", lambda: True)
    monkeypatch.setattr(agent, "ask", lambda program, request, env: env)
    assert backups.rollback_dump({}, "saved", "one", False, True, check_mode=True) == {"changed": True}
    with pytest.raises(task.TaskError, match="no lineage-agent that can back up"):
        backups.rollback_dump({}, "saved", "one", False, True, check_mode=False)
    paths.AGENT_BACKUP_SOURCE.mkdir()
    assert backups.rollback_dump({}, "saved", "one", False, True, False) == {"PYTHONPATH": f"{tmp_path}/BACKUP_SOURCE"}
