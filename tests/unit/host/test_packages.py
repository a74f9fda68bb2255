import fcntl
import threading
import time

import pytest

from ansible_collections.lineage.stack.plugins.module_utils.host import packages


class Apt:
    def __init__(self):
        self.present, self.calls = set(), []

    def install(self, names, env):
        self.calls.append(names)
        self.present.update(names)


@pytest.fixture
def apt(tmp_path, monkeypatch):
    apt = Apt()
    monkeypatch.setattr(packages, "_TURN", tmp_path / "lock")
    monkeypatch.setattr(packages, "installed", lambda: set(apt.present))
    monkeypatch.setattr(packages, "_install", apt.install)
    monkeypatch.setattr(packages, "run", lambda *arguments, **options: None)
    return apt


@pytest.fixture
def head_start(apt):
    with packages._TURN.open("w") as turn:
        fcntl.flock(turn, fcntl.LOCK_EX)
        yield turn


def waiting_install(names):
    thread = threading.Thread(target=packages.install, args=(names, [], {}, False), daemon=True)
    thread.start()
    time.sleep(0.2)
    assert thread.is_alive()
    return thread


def test_an_install_ends_once_a_head_start_has_brought_its_packages(apt, head_start):
    thread = waiting_install(["docker.io"])
    apt.present.add("docker.io")
    thread.join(30)
    assert not thread.is_alive()
    assert apt.calls == []


def test_an_install_takes_over_what_a_head_start_left_out(apt, head_start):
    thread = waiting_install(["docker.io", "apparmor"])
    apt.present.add("docker.io")
    head_start.close()
    thread.join(30)
    assert apt.calls == [["apparmor"]]
