"""The drain, on real processes. A stand-in for systemd records what it is told; the scenarios use the real one."""

import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

from ansible_collections.lineage.stack.plugins.module_utils.host import drain
from ansible_collections.lineage.stack.plugins.module_utils.host.task import TaskError

UNIT = "airflow-scheduler.service"
TASK = "orders.load of the run manual_1"


class Unit:
    def __init__(self, process):
        self.process, self.told, self.ends_when_held = process, [], False

    def run(self, command, _failure=None):
        if UNIT in command:
            self.told.append(command[1])
        if command[1] == "kill":
            self.end_task()

    def end_task(self):
        self.process.kill()
        self.process.wait()

    def show(self, _names):
        stopped = "stop" in self.told and self.process.poll() is not None
        return {UNIT: {"ActiveState": "inactive" if stopped else "active"}}

    @contextmanager
    def held(self, _name):
        self.told.append("hold")
        if self.ends_when_held:
            self.end_task()
        try:
            yield
        finally:
            self.told.append("release")


@pytest.fixture
def unit(tmp_path, monkeypatch):
    log = tmp_path / "dag_id=orders/run_id=manual_1/task_id=load/attempt=1.log"
    log.parent.mkdir(parents=True)
    command = [sys.executable, "-c", "import sys; print(flush=True); input()", "airflow task runner: orders load"]
    with log.open("w") as file, subprocess.Popen(command, stdin=-1, stdout=-1, stderr=file) as process:
        process.stdout.readline()
        unit = Unit(process)
        monkeypatch.setattr(drain, "DROP_INS", tmp_path)
        monkeypatch.setattr(drain.systemd, "run", unit.run)
        monkeypatch.setattr(drain, "_held", unit.held)
        monkeypatch.setattr(drain, "_processes", lambda _name: [Path(f"/proc/{process.pid}")])
        monkeypatch.setattr(drain.systemd, "show", unit.show)
        yield unit
        unit.end_task()


def test_a_task_that_outlasts_the_timeout_runs_on_and_its_unit_is_never_stopped(unit):
    with pytest.raises(TaskError, match=rf"(?s){TASK}.*stack_allow=kill_tasks"), drain.stopped([UNIT], 0, kill=False):
        pytest.fail("The change went ahead")
    assert (unit.told, unit.process.poll()) == (["hold", "release"], None)


def test_the_unit_stops_after_its_task_and_new_ones_wait_for_the_change(unit, tmp_path):
    unit.ends_when_held = True
    with drain.stopped([UNIT, "other.service"], 60, kill=False) as warnings:
        assert (unit.told, warnings) == (["hold", "stop"], [])
    assert unit.told[-1] == "release"
    assert not (tmp_path / f"{UNIT}.d").exists()


def test_with_the_word_the_task_is_killed_and_named(unit):
    with drain.stopped([UNIT], 0, kill=True) as warnings:
        assert TASK in warnings[0]
    assert unit.told == ["hold", "stop", "kill", "release"]


def test_a_unit_that_is_already_stopping_keeps_waiting_and_starts_again(unit, tmp_path):
    with pytest.raises(TaskError, match="starts again when these have ended"):
        drain.stop(UNIT, 0, kill=False)
    assert (unit.told, unit.process.poll()) == (["stop", "start"], None)
    assert "TimeoutStopSec=infinity" in next((tmp_path / f"{UNIT}.d").iterdir()).read_text()
