"""When a unit's restart is pending. A stand-in for systemd can fail a restart; the scenarios use the real one."""

import os
import subprocess
import time

import pytest

from ansible_collections.lineage.stack.plugins.module_utils.host import files, paths, services, systemd
from ansible_collections.lineage.stack.plugins.module_utils.host.task import TaskError

NAME = "a.service"


class Host:
    def __init__(self, folder):
        self.config, self.certificate = folder / "config", folder / "certificate"
        self.unit = {"name": NAME, "watch": [str(self.config)], "reload_on": [str(self.certificate)]}
        self.active, self.broken, self.actions = False, False, []
        self.started = time.monotonic()

    def show(self, names):
        state = {"ActiveState": "active" if self.active else "inactive", "UnitFileState": "enabled"}
        state |= {"NeedDaemonReload": "no", "InvocationID": "1"}
        return dict.fromkeys(names, state | {"InactiveExitTimestampMonotonic": str(int(self.started * 1e6))})

    def run(self, command, failure=None):
        if NAME in command and not self.broken:
            self.actions.append(command[1])
            self.active = True
        return subprocess.CompletedProcess(command, int(self.broken), "", "")

    def play(self, **more):
        self.actions = []
        options = {"exclusive": [], "pending": [], "restart": True, "timeout": 1, "check_mode": False}
        self.result = services.reconcile([self.unit], **options | more)
        return self.actions


@pytest.fixture
def host(tmp_path, monkeypatch):
    host = Host(tmp_path)
    monkeypatch.setattr(paths, "STAMPS", tmp_path / "started")
    monkeypatch.setattr(paths, "UNITS", tmp_path)
    monkeypatch.setattr(systemd, "run", host.run)
    monkeypatch.setattr(systemd, "show", host.show)
    monkeypatch.setattr(systemd, "journal", lambda name: "its log")
    host.config.write_text("1")
    assert host.play() == ["restart"]
    return host


def test_the_same_content_restarts_nothing(host):
    host.config.write_text("1")
    assert host.play() == []
    assert not host.result["changed"]


@pytest.mark.parametrize(
    ("change", "action"),
    [
        (lambda host: host.config.write_text("2"), "restart"),
        (lambda host: host.config.unlink(), "restart"),
        (lambda host: host.config.with_name(NAME).write_text("[Service]"), "restart"),
        (lambda host: host.unit.update(digest="options"), "restart"),
        (lambda host: host.certificate.write_text("new"), "reload"),
    ],
)
def test_a_change_is_acted_on_once(host, change, action):
    change(host)
    assert host.play(check_mode=True) == []
    assert host.result[f"{action}ed"] == [NAME]
    assert host.play() == [action]
    assert host.play() == []


def test_a_restart_that_failed_or_was_put_off_stays_pending(host):
    host.config.write_text("2")
    assert host.play(restart=False) == []
    assert host.result["stale"] == [NAME]
    host.broken = True
    with pytest.raises(TaskError, match=r"a\.service did not restart.*\nits log"):
        host.play()
    host.broken = False
    assert host.play() == ["restart"]


def test_check_mode_counts_files_that_would_have_changed(host):
    host.play(check_mode=True, pending=[f"{host.config}-other"])
    assert not host.result["changed"]
    host.play(check_mode=True, pending=[f"{host.config}/inside"])
    assert host.result["restarted"] == [NAME]


@pytest.mark.parametrize(("age", "actions"), [(3600, []), (-3600, ["restart"])])
def test_a_unit_that_something_else_started_goes_by_its_files_age(host, age, actions):
    (paths.STAMPS / NAME).unlink()
    os.utime(host.config, (time.time() - age,) * 2)
    assert host.play() == actions


def test_units_that_match_and_are_not_listed_go_with_their_timers_services(host, tmp_path):
    for name in (NAME, "a-old.timer", "a-old.service", "a-old.timer.bak", "b.timer"):
        (tmp_path / name).touch()
    (tmp_path / "a-masked.timer").symlink_to(os.devnull)
    host.play(exclusive=[NAME, "a-*.timer*"])
    assert host.result["removed"] == ["a-old.timer", "a-old.service"]
    assert {path.name for path in tmp_path.glob("*.*")} == {NAME, "a-old.timer.bak", "a-masked.timer", "b.timer"}


def test_a_fingerprint_sees_names_content_and_where_a_link_points_but_not_behind_it(tmp_path):
    watched, release = tmp_path / "watched", tmp_path / "release"
    (watched / "deep").mkdir(parents=True)
    release.mkdir()
    seen = []
    for change in (
        lambda: (watched / "deep/a").write_text("1"),
        lambda: (watched / "deep/a").write_text("2"),
        lambda: (watched / "deep/a").rename(watched / "deep/b"),
        lambda: files.switch(watched / "current", "elsewhere"),
        lambda: files.switch(watched / "current", str(release)),
    ):
        change()
        seen.append(files.fingerprint([str(watched)]))
    assert len(set(seen)) == len(seen)
    (release / "cache").touch()
    assert files.fingerprint([str(watched)]) == seen[-1]
