"""What an uninstall deletes, and what it leaves."""

import pytest

from ansible_collections.lineage.stack.plugins.module_utils.host import agent, paths, systemd, task
from ansible_collections.lineage.stack.plugins.module_utils.lifecycle import backups, uninstall

OURS = "# Managed by lineage.stack.\n"
SOFTWARE = {
    "etc/airflow/airflow.cfg": OURS,
    "etc/lineage-stack/backup.json": "",
    "etc/systemd/system/airflow.target": OURS,
    "etc/systemd/system/lineage-backup.timer": OURS,
    "opt/airflow/releases/3/bin/python": "",
    "opt/airflow/dbt/dbt-1/bin/python": "",
    "opt/lineage-agent/env": "",
    "etc/lineage-stack/backup/key": "",
    "etc/systemd/system/lineage-intake-marquez.socket": OURS,
    "etc/systemd/system/marquez-firewall.service": OURS,
    "var/lib/lineage-backup/.ssh/authorized_keys": "",
}
DATA = {
    "databases": ["srv/marquez/postgres/PG_VERSION"],
    "secrets": ["var/lib/lineage-stack/secrets/airflow_fernet_key", "etc/lineage-stack/tls/authority.pem"],
    "spools": ["var/spool/lineage/marquez/event"],
    "logs": ["var/log/airflow/task.log"],
    "home": ["var/lib/airflow/written-by-a-task"],
    "backups": [
        "srv/backups/airflow-prod-20260101T000000Z.tar.age",
        "srv/backups-copies/lineage/marquez-prod-20260101T000000Z.tar.age",
    ],
}
FOREIGN = [
    "etc/systemd/system/airflow-exporter.service",
    "etc/marquez/marquez.yml",
    "opt/airflow/notes",
    "srv/backups/airflow-staging-20260101T000000Z.tar",
    "srv/backups/airflow-prod-20260101T000000Z-before-uninstall.tar",
    "srv/marquez/notes",
]
CLAIM = "var/lib/lineage-stack/environment"
IDENTITY = [f"var/lib/lineage-stack/{name}" for name in ("installation", "inventory.json", "rolled-back-airflow.json")]


@pytest.fixture
def host(tmp_path, monkeypatch):
    commands = []
    for module in (uninstall, systemd):
        monkeypatch.setattr(module, "run", lambda command, *arguments, **more: commands.append(command))
    plain = [*FOREIGN, *IDENTITY, *(name for names in DATA.values() for name in names)]
    for name, text in (SOFTWARE | dict.fromkeys(plain, "") | {CLAIM: "prod\n"}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    return tmp_path, commands


def call(root, remove=(), environment="prod", check_mode=False):
    places = (None, "/srv/marquez", "/srv/backups")
    return uninstall.reconcile(
        environment, list(remove), True, *places, "absent", check_mode, root, (), "/srv/backups-copies"
    )


def left(root):
    return {str(path.relative_to(root)) for path in root.rglob("*") if path.is_file()}


@pytest.mark.parametrize("remove", [[], ["logs"], ["spools", "backups"], ["databases"], list(DATA)])
def test_only_what_is_named_goes_with_the_software(host, remove):
    root, commands = host
    assert call(root, remove)["changed"]
    kept = {name for kind, names in DATA.items() if kind not in remove for name in names}
    assert left(root) == {*FOREIGN, *kept} | (set() if "secrets" in remove else {CLAIM, *IDENTITY})
    units = ["airflow.target", "lineage-backup.timer", "lineage-intake-marquez.socket", "marquez-firewall.service"]
    assert commands[0] == ["systemctl", "disable", "--now", "--", *units]
    assert not call(root, remove)["changed"]


def test_check_mode_another_environment_and_an_unclaimed_host_lose_nothing(host):
    root, commands = host
    before = left(root)
    assert "opt/lineage-agent" in call(root, DATA, check_mode=True)["diff"]["prepared"]
    with pytest.raises(task.TaskError, match="belongs to the environment prod"):
        call(root, DATA, environment="staging")
    (root / CLAIM).unlink()
    assert not call(root, DATA)["changed"]
    assert (left(root), commands) == (before - {CLAIM}, [])


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        ("etc/systemd/system/airflow-scheduler.service", "[Service]\n", "did not install its Airflow"),
        ("var/lib/lineage-stack/airflow-existing.json", "{}", "did not install its Airflow"),
        (
            "var/lib/lineage-stack/spark_lineage.json",
            '{"blocks": ["/opt/spark/conf"]}',
            "spark_lineage has set up an engine",
        ),
    ],
)
def test_nothing_goes_from_under_someone_elses_engine(host, name, text, words):
    root, commands = host
    (root / name).write_text(text)
    before = left(root)
    with pytest.raises(task.TaskError, match=words):
        call(root, DATA)
    assert (left(root), commands) == (before, [])


def test_a_host_outside_the_groups_keeps_its_airflow_which_nothing_would_archive(host):
    root, commands = host
    before = left(root)
    with pytest.raises(task.TaskError, match="in none of their groups"):
        uninstall.reconcile("prod", list(DATA), False, None, None, "/srv/backups", "absent", False, root, grouped=False)
    assert (left(root), commands) == (before, [])


def test_only_our_units_are_retired(host):
    assert [unit.name for unit in systemd.own_units(["airflow.target", "airflow*"], host[0])] == ["airflow.target"]


def test_data_goes_only_with_an_archive_and_an_earlier_uninstalls_counts(tmp_path, monkeypatch):
    monkeypatch.setattr(paths, "STATE", tmp_path)
    monkeypatch.setattr(agent, "is_ready", lambda: False)
    data, archive = tmp_path / "PG_VERSION", tmp_path / "archive"

    def archived(*at_stake):
        return backups.before_uninstall({"component": "marquez"}, "saved", list(at_stake), False)["path"]

    assert archived(str(data)) is None
    data.touch()
    assert archived() is None
    (tmp_path / "uninstalled-marquez.json").write_text(f'{{"path": "{archive}"}}')
    with pytest.raises(task.TaskError, match="stack_allow=no_archive"):
        archived(str(data))
    archive.touch()
    assert archived(str(data)) == str(archive)


def test_the_server_keeps_its_own_rules_and_their_mode(host):
    root, commands = host
    (settings := root / "etc/postgresql/15/main/conf.d/lineage-stack.conf").parent.mkdir(parents=True)
    settings.touch()
    (rules := settings.parents[1] / "pg_hba.conf").touch(0o640)
    rules.write_text("theirs\n# BEGIN lineage.stack\nours\n# END lineage.stack\nmore\n")
    uninstall._release_server(root)
    assert (rules.read_text(), rules.stat().st_mode & 0o777, settings.exists()) == ("theirs\nmore\n", 0o640, False)
    assert commands == [["systemctl", "try-restart", "--", "postgresql@15-main.service"]]
