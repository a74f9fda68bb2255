import os
import sys
import time

import pytest

from lineage_agent.airflow_lineage import tracer_process
from lineage_agent.tracing.sql.catalogs import Recorded
from lineage_agent.tracing.sql.model import Column, Name, Session, Table

CATALOG = Recorded(Session("d", ["s"]), [Table(Name("d", "s", name), [Column("é")]) for name in ("t", "u")])


@pytest.fixture(autouse=True)
def started(monkeypatch):
    processes, start = [], tracer_process._start
    monkeypatch.setenv("LINEAGE_AGENT_PYTHON", sys.executable)
    monkeypatch.setattr(tracer_process, "_idle", [])
    monkeypatch.setattr(tracer_process, "_start", lambda: processes.append(start()) or processes[-1])
    yield processes
    for process in processes:
        with process:
            process.kill()


def trace(catalog=CATALOG, seconds=300):
    return tracer_process.trace(["INSERT INTO t TABLE u"], "postgres", catalog, time.monotonic() + seconds)


def test_one_process_serves_many_scripts_and_is_replaced_once_it_has_ended(started):
    first = trace()
    assert [source.table.table for source in first.outputs[0].columns["é"]] == ["u"]
    assert (trace(), len(started)) == (first, 1)
    started[0].kill()
    assert (trace(), len(started)) == (first, 2)


def test_it_ends_with_its_parent(started):
    tracer_process.prepare()
    started[0].stdin.close()
    assert started[0].wait() == 0


def test_it_can_be_dismissed_while_another_process_has_its_pipe(started):
    tracer_process.prepare()
    with open(os.dup(started[0].stdin.fileno()), "w"):
        tracer_process.dismiss()
        assert started[0].wait() == 0


def test_it_ends_itself_when_the_time_is_up(started):
    def until_it_has_ended(_names):
        os.waitid(os.P_PID, started[0].pid, os.WEXITED | os.WNOWAIT)
        return []

    found = trace(Recorded(Session("d", ["s"]), find=until_it_has_ended), seconds=0.2)
    assert not found.outputs
    assert "time limit" in found.unresolved[0].reason


@pytest.mark.parametrize(("python", "reason"), [("/missing/python", "could not start"), ("/bin/false", "ended with 1")])
def test_a_tracer_that_does_not_run_is_named(monkeypatch, python, reason):
    monkeypatch.setenv("LINEAGE_AGENT_PYTHON", python)
    tracer_process.prepare()
    assert reason in trace().unresolved[0].reason
