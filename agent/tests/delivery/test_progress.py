"""A backlog that drains is told from one that is stuck."""

import os
import time

import pytest

from lineage_agent.delivery.relay.progress import Progress
from lineage_agent.delivery.spool import status
from lineage_agent.monitoring.monitor import host
from lineage_agent.spool.writer import write_event

START = 1_800_000_000

# From the seconds since the start to the backlog's length and the time of its oldest event.
COURSES = {
    "draining": (True, lambda t: (9000 - t, -5000 + 2 * t)),
    "draining a burst of one moment": (True, lambda t: (9000 - t, -100 + t / 1000)),
    "draining while a new burst comes in": (True, lambda t: (9000 + t, -5000 + 2 * t)),
    "an outage": (False, lambda t: (9000 + t, -5000)),
    "an outage that begins while it drains": (False, lambda t: (9000 - min(t, 200), -5000 + 2 * min(t, 200))),
    "one pipeline is stuck while others drain": (False, lambda t: (9000 - t, -5000)),
    "producers outrun the backend": (False, lambda t: (9000 + t, -5000 + t / 2)),
}


@pytest.mark.parametrize("course", COURSES)
def test_gaining_on_a_backlog(course):
    wanted, at = COURSES[course]
    progress, found = Progress(), []
    for second in range(600):
        count, oldest = at(second)
        found.append(progress.is_gaining(START + second, count, f"{(START + oldest) * 1e9:019.0f}-{0:012d}-1.json"))
    assert set(found[520:]) == {wanted}


def test_an_old_backlog_is_green_only_while_it_drains(spool, backend, start_relay, event, eventually, monkeypatch):
    then = time.time() - 3600
    with monkeypatch.context() as patch:
        patch.setattr(time, "time_ns", lambda: int(then * 1e9))
        for number in range(20):
            os.utime(spool / "queue" / write_event(spool, event(str(number))), (then, then))
    backend.answer = lambda _: 503
    relay = start_relay(spool, backend.url)
    eventually(lambda: status.inspect(spool)["last_error"])
    assert "not catching up" in (stuck := host.backlog("backlog", spool)).message
    assert stuck.severity == "critical"
    assert b'catching_up{connection="spool"} 0' in relay.request("GET", "/metrics")[1]

    backend.answer = lambda _: 201 if len(backend.stored) < 5 else 429
    eventually(lambda: status.inspect(spool)["catching_up"])
    assert status.inspect(spool)["problems"] == []
    assert host.backlog("backlog", spool).ok
    assert b'catching_up{connection="spool"} 1' in relay.request("GET", "/metrics")[1]
    with monkeypatch.context() as patch:
        patch.setattr(time, "time", lambda: then + 3600 + 300)
        assert not host.backlog("backlog", spool).ok, "the word of a relay that hangs runs out"
    relay.kill()
    assert not status.inspect(spool)["catching_up"]
