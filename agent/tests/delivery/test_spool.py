import fcntl
import os
import shutil
import stat
import struct
import tempfile
import time
import traceback
from pathlib import Path

import pytest

from lineage_agent.delivery.spool.dead_letters import DeadLetters, replay
from lineage_agent.delivery.spool.layout import MAX_EVENT_BYTES, Spool
from lineage_agent.spool.writer import DroppedError, write_event


def queued(spool):
    return [path.read_bytes() for path in sorted(spool.glob("queue/*"))]


def ledger_of(spool):
    with Spool(spool) as opened:
        return opened.read_ledger()


def test_the_format_is_the_documented_one(spool):
    name = write_event(spool, b'{"a": 1}')
    stamp, unique, size = name.removesuffix(".json").split("-")
    assert (len(stamp), len(unique), size) == (19, 12, "8")
    assert sorted(os.listdir(spool)) == ["ledger", "queue"]
    record = struct.unpack("<8s9q", (spool / "ledger").read_bytes())
    assert record == (b"OLSPOOL\n", 1, 2**30, 4096, int(stamp), 0, 0, 0, 0, 0)


def test_content_is_synced_before_it_is_named_and_the_name_after(spool, monkeypatch):
    write_event(spool, b"first")
    syncs = []
    monkeypatch.setattr(os, "fsync", lambda fd: syncs.append((stat.S_ISDIR(os.fstat(fd).st_mode), len(queued(spool)))))
    write_event(spool, b"second")
    assert syncs == [(False, 1), (True, 2)]


def test_order_survives_a_clock_that_is_set_back(spool, monkeypatch):
    write_event(spool, b"first")
    monkeypatch.setattr(time, "time_ns", lambda: 10**18)
    write_event(spool, b"second")
    assert queued(spool) == [b"first", b"second"]


def test_events_past_a_limit_are_dropped_and_counted(spool):
    with pytest.raises(DroppedError, match="smaller facets"):
        write_event(spool, b" " * (MAX_EVENT_BYTES + 1))
    with Spool(spool) as opened, opened.ledger() as ledger:
        ledger.max_bytes = 8192
    write_event(spool, b"1")
    write_event(spool, b"2")
    with pytest.raises(DroppedError, match="limit of 8192 bytes"):
        write_event(spool, b"3")
    assert (queued(spool), ledger_of(spool).dropped) == ([b"1", b"2"], 2)


@pytest.mark.parametrize("end", ["COMPLETE", "FAIL", "ABORT"])
def test_a_run_whose_start_was_taken_gets_its_end_in_once(spool, event, end):
    with Spool(spool) as opened, opened.ledger() as ledger:
        ledger.max_bytes = 4096
    write_event(spool, event("taken", "START"))
    for body in (event("taken", "RUNNING"), event("late", "START"), event("late", end)):
        with pytest.raises(DroppedError):
            write_event(spool, body)
    write_event(spool, event("taken", end))
    with pytest.raises(DroppedError):
        write_event(spool, event("taken", end))
    assert queued(spool) == [event("taken", "START"), event("taken", end)]


def test_the_relay_forgets_a_run_that_never_ended(spool, backend, start_relay, event, eventually):
    write_event(spool, event("killed", "START"))
    (old,) = spool.glob("open-runs/*")
    os.utime(old, (0, 0))
    write_event(spool, event("running", "START"))
    start_relay(spool, backend.url)
    eventually(lambda: not old.exists())
    assert len(os.listdir(spool / "open-runs")) == 1


def test_a_newer_format_is_left_alone(spool):
    write_event(spool, b"1")
    record = bytearray((spool / "ledger").read_bytes())
    record[8] = 2
    (spool / "ledger").write_bytes(record)
    with pytest.raises(DroppedError, match="format version 2"):
        write_event(spool, b"2")
    assert (spool / "ledger").read_bytes() == record


def test_neither_a_damaged_ledger_nor_a_stuck_lock_stops_events(spool):
    write_event(spool, b"1")
    (spool / "ledger").write_bytes(b"\xff" * 100)
    with Spool(spool) as frozen:
        fcntl.flock(frozen.top.fd, fcntl.LOCK_EX)
        write_event(spool, b"2")
    assert queued(spool) == [b"1", b"2"]


@pytest.mark.parametrize("plant", [Path.symlink_to, Path.hardlink_to, lambda path, _: os.mkfifo(path)])
def test_nothing_is_written_through_what_is_planted(spool, tmp_path, plant):
    victim, elsewhere = tmp_path / "victim", tmp_path / "elsewhere"
    victim.write_text("untouched")
    elsewhere.mkdir()
    for name in ("ledger", "relay.lock", "relay.json"):
        plant(spool / name, victim)
    (spool / "queue").symlink_to(elsewhere)
    write_event(spool, b"1")
    with Spool(spool) as opened:
        os.close(opened.claim())
        opened.top.write("relay.json", b"{}")
    assert (victim.read_text(), os.listdir(elsewhere), queued(spool)) == ("untouched", [], [b"1"])
    assert ledger_of(spool).used_bytes == 4096


@pytest.mark.skipif(os.geteuid() != 0, reason="needs root to act as several users")
@pytest.mark.parametrize("first", [0, 61001, 61002])
def test_users_share_a_spool_whoever_comes_first(first, request):
    relay, group = 61001, 61000
    spool = Path(tempfile.mkdtemp())
    request.addfinalizer(lambda: shutil.rmtree(spool))
    os.chown(spool, relay, group)
    spool.chmod(0o2770)

    def as_user(uid, umask, work):
        if not (pid := os.fork()):
            try:
                os.setgroups([group] if uid else [])
                os.setgid(uid)
                os.setuid(uid)
                os.umask(umask)
                with Spool(spool) as opened:
                    work(opened)
            except BaseException:
                traceback.print_exc()
                os._exit(1)
            os._exit(0)
        assert os.waitpid(pid, 0)[1] == 0

    def set_all_aside(opened):
        for name in list(opened.folder("queue").names()):
            assert opened.folder("queue").read(name, 10) == b"{}"
            DeadLetters(opened, "set-aside").take(name, {})

    for uid, umask in ((first, 0o077), (61003, 0), (0, 0o077)):
        as_user(uid, umask, lambda _: write_event(spool, b"{}"))
    as_user(relay, 0o077, set_all_aside)
    shutil.rmtree(spool / "queue")
    as_user(0, 0o077, replay)
    as_user(61002, 0o027, lambda _: write_event(spool, b"{}"))
    as_user(relay, 0o077, set_all_aside)
    assert ledger_of(spool).used_bytes == 4 * 4096
    assert {(path.stat().st_gid, path.stat().st_mode & 0o067) for path in spool.rglob("*")} == {(group, 0o060)}
