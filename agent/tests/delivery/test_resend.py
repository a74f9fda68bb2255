"""Delivered events are kept, and real relays send them again."""

import gzip
import json
import os
import shutil
import threading
import time

import pytest

from lineage_agent.base import paths
from lineage_agent.cli import main
from lineage_agent.delivery.spool import after_restore, delivered, resend, space
from lineage_agent.delivery.spool.layout import Spool
from lineage_agent.delivery.spool.status import inspect
from lineage_agent.spool.writer import write_event

GIB = 1024**3


def kept(path):
    with Spool(path) as spool:
        folder = spool.folder("delivered")
        return [body for name in delivered.segments(folder) for _, body in delivered.read(folder, name)]


def keep(path, *bodies, age=0):
    """One segment, as a relay would have left it `age` seconds ago."""
    at = time.time() - age
    with pytest.MonkeyPatch.context() as patch, Spool(path) as spool:
        patch.setattr(time, "time", lambda: at)
        writer = delivered.Writer(spool)
        for body in bodies:
            writer.append(body)
        writer.close()
    segment = max(path.glob("delivered/*.gz"))
    os.utime(segment, (at, at))
    return segment


@pytest.fixture
def idle(eventually):
    def wait(relay):
        eventually(lambda: not (status := relay.get())["resend_pending"] and not status["backlog"])

    return wait


def test_an_event_is_kept_masked_and_before_repairs_through_a_kill(spool, backend, start_relay, event, idle):
    relay = start_relay(spool, backend.url)
    pretty = json.dumps(json.loads(event("pretty")), indent=1).encode()
    for body in (pretty, event(inputs=[{"namespace": "mysql://etl:hunter2@db?ssl=true", "name": "t"}])):
        write_event(spool, body)
    idle(relay)
    relay.kill()
    first, second = map(json.loads, kept(spool))
    assert first == json.loads(pretty)
    assert second["inputs"][0]["namespace"] == "mysql://db?ssl=true"
    assert json.loads(backend.stored[1])["inputs"][0]["namespace"] == "mysql://db"


def test_a_segment_is_gzip_and_gives_every_whole_event_wherever_it_is_cut(spool, event):
    bodies = [event(str(number)) for number in range(3)]
    segment = keep(spool, *bodies)
    whole = segment.read_bytes()
    assert [line.partition(b"\t")[2] for line in gzip.decompress(whole).splitlines()] == bodies
    found = []
    for length in range(len(whole) + 1):
        segment.write_bytes(whole[:length])
        found.append(kept(spool))
    assert list(dict.fromkeys(map(tuple, found))) == [tuple(bodies[:count]) for count in range(4)]
    large = event(wide="x" * 3_000_000)
    keep(spool, large)
    assert kept(spool)[-1] == large


def test_a_resend_goes_before_new_events_and_stays_under_a_tiny_limit(spool, backend, start_relay, event, idle):
    keep(spool, event("too old"), age=7200)
    old = [event(str(number), "START") for number in range(120)]
    keep(spool, *old[:70], age=600)
    keep(spool, *old[70:])
    new = [event("119")]
    write_event(spool, new[0])
    assert main(["replay", "--spool", str(spool), "--since", "1h"]) == 0
    assert inspect(spool)["resend_pending"]
    sizes = []
    backend.answer = lambda _: sizes.append(len(os.listdir(spool / "queue"))) or 201
    with Spool(spool) as opened, opened.ledger() as ledger:
        ledger.max_bytes = 16 * 4096
    relay = start_relay(spool, backend.url, "--max-bytes", str(16 * 4096))
    idle(relay)
    assert backend.stored == old + new
    assert max(sizes) <= 6
    assert relay.get()["dropped"] == 0
    assert kept(spool) == [event("too old"), *old, *new]


def test_a_running_relay_takes_a_request_and_a_kill_skips_nothing(spool, backend, start_relay, event, idle):
    bodies = [event(str(number)) for number in range(170)]
    keep(spool, *bodies)
    relay, reached, killed = start_relay(spool, backend.url), threading.Event(), threading.Event()

    def answer(_):
        if len(backend.stored) == 75 and not reached.is_set():
            reached.set()
            killed.wait(30)
            return 503
        return 201

    backend.answer = answer
    assert main(["replay", "--spool", str(spool), "--since", "2020-01-01T00:00Z"]) == 0
    assert reached.wait(30)
    assert relay.get()["resend_pending"]
    relay.kill()
    killed.set()
    idle(start_relay(spool, backend.url))
    assert backend.stored == bodies


def test_a_retired_connections_events_are_sent_and_then_kept(spool, backend, start_relay, event, idle, monkeypatch):
    retired = spool.parent / ".retired" / "old"
    retired.mkdir(parents=True)
    keep(retired, event("1"), event("2"))
    monkeypatch.setattr(paths, "SPOOLS", spool.parent)
    assert main(["replay", "--since", "1d", "--from", "unknown"]) == 1
    assert main(["replay", "--from", "old"]) == 2
    assert main(["replay", "--since", "1d", "--from", "old"]) == 0
    idle(start_relay(spool, backend.url))
    assert backend.stored == kept(spool) == [event("1"), event("2")]
    assert main(["status"]) == 0


@pytest.mark.parametrize("content", ["{", '{"since": "x"}', '{"since": 0, "source": "../other", "until": 9999999999}'])
def test_what_is_no_request_holds_nothing_up(spool, backend, start_relay, event, idle, content):
    write_event(spool, event())
    with Spool(spool) as opened:
        opened.folder("resend").write(f"{1:019d}.json", content.encode())
    idle(start_relay(spool, backend.url))
    assert backend.stored == [event()]
    assert len(list(spool.glob("foreign-*"))) == 1


@pytest.mark.parametrize("since", ["yesterday", "12", "2999-01-01"])
def test_a_bad_time_is_refused(spool, since, capsys):
    with pytest.raises(SystemExit):
        main(["replay", "--spool", str(spool), "--since", since])
    assert repr(since) in capsys.readouterr().err


def test_each_restore_is_acted_on_once_and_covers_the_connections_earlier_name(spool):
    retired = spool.parent / ".retired"
    for path, url in ((spool, "https://m"), (retired / "same", "https://m"), (retired / "other", "https://o")):
        path.mkdir(parents=True, exist_ok=True)
        with Spool(path) as opened:
            opened.top.write("relay.json", json.dumps({"url": url}).encode())

    def ask(notice, check_mode=False):
        return after_restore.request([str(spool)], notice, 5000, check_mode)["changed"]

    assert [ask("a", check_mode=True), ask("a"), ask("a")] == [True, True, False]
    with Spool(spool) as opened:
        requests = [resend.load(opened, name) for name in resend.pending(opened)]
        delivered.note_gap(opened, 6000)
    assert [(request.source, request.since) for request in requests] == [("same", 4940), (None, 4940)]
    assert "no longer has the events" in after_restore.request([str(spool)], "b", 5000, False)["warnings"][0]


def test_age_and_space_bound_what_is_kept_and_under_two_days_is_a_problem(spool, backend, start_relay, eventually):
    segments = [keep(spool, os.urandom(5000).hex().encode(), age=days * 86400) for days in (15, 3, 1, 0)]
    for options, left, short in (
        ((), 3, False),
        (("--keep-bytes=15000",), 2, False),
        (("--keep-bytes=4096",), 1, True),
    ):
        gap = inspect(spool)["unkept_until"]
        relay = start_relay(spool, backend.url, *options)
        eventually(lambda gap=gap: inspect(spool)["unkept_until"] != gap)
        assert sorted(spool.glob("delivered/*.gz")) == segments[-left:]
        assert ["lack of space" in problem for problem in inspect(spool)["problems"]] == [True] * short
        relay.kill()


def disk(size, free, inodes=10**8, free_inodes=10**8):
    return os.statvfs_result((4096, 4096, size * GIB // 4096, 0, free * GIB // 4096, inodes, 0, free_inodes, 0, 255))


def test_the_limits_follow_the_disk():
    assert space.backlog_limit(disk(100, 60), 5 * GIB) == 55 * GIB
    assert space.backlog_limit(disk(100, 60, 0, 0), 0) == 50 * GIB
    assert space.backlog_limit(disk(100, 60, 10**7, 2 * 10**6), 0) == 4096 * 10**6
    assert space.backlog_limit(disk(100, 5), 0) == 2 * GIB
    assert space.delivered_limit(disk(100, 60), 0, None) == 10 * GIB
    # The backlog can still grow by 1 GiB, and delivered events give way already.
    assert space.delivered_limit(disk(100, 11), 10 * GIB, None) == 9 * GIB


def test_a_relay_without_a_limit_takes_it_from_its_disk(spool, backend, start_relay):
    usage = shutil.disk_usage(spool)
    expected = space.backlog_limit(os.statvfs(spool), 0)
    assert start_relay(spool, backend.url).get()["max_bytes"] == pytest.approx(expected, abs=usage.total / 100)
