"""The delivery rules on a real spool, with a simulated backend and clock."""

import itertools
import json
import os
import random
import shutil
from collections import defaultdict

import pytest

from lineage_agent.base.folder import Folder
from lineage_agent.delivery.relay import probe
from lineage_agent.delivery.relay.backlog import Backlog
from lineage_agent.delivery.relay.failure import Blame, Failure
from lineage_agent.delivery.relay.outcomes import Outcomes
from lineage_agent.delivery.relay.receipts import Receipts
from lineage_agent.delivery.relay.rewrite import REPAIRS, Rewriter
from lineage_agent.delivery.relay.sender import Sender
from lineage_agent.delivery.spool.dead_letters import replay
from lineage_agent.delivery.spool.layout import Spool
from lineage_agent.delivery.spool.survey import survey
from lineage_agent.spool.writer import write_event

TIMEOUT = Failure("timeout", Blame.UNCLEAR, "No answer.", may_still_land=True)
UNREACHABLE = Failure("unreachable", Blame.CONNECTION, "Refused.")


class Crash(BaseException):
    pass


class World:
    """An event with the key "bad" always gets that status. `fault` gives the answer to every other write."""

    def __init__(self, path):
        self.path = path
        self.spool = Spool(path)
        self.now = 0.0
        self.fault = lambda: None
        self.cured = False
        self.stored = []
        self.stored_at = []
        self.coin = random.Random(1)
        self.restart()

    def restart(self, window=1000, dead_letter_bytes=10**9, edits=()):
        self.spool.refresh()
        outcomes = Outcomes(self.spool, Receipts(), dead_letter_bytes)
        backlog = Backlog(self.spool, Rewriter(edits, REPAIRS["marquez"]), outcomes, window)
        self.sender = Sender(backlog, outcomes, self.post, lambda _: None, lambda: self.now, self.coin)

    def post(self, body, meanwhile):
        meanwhile()
        self.now += 0.01
        answer = self.fault() or (None if self.cured else json.loads(body).get("bad"))
        if answer is None or answer is TIMEOUT:
            self.stored.append(body)
            self.stored_at.append(self.now)
        return Failure.of_status(answer, "") if isinstance(answer, int) else answer

    def emit(self, *bodies):
        return [write_event(self.path, body) for body in bodies]

    def step(self):
        pause = self.sender.step()
        self.now += 0.5 if pause is None else pause

    def run(self, seconds):
        end = self.now + seconds
        for _ in range(100_000):
            if self.now >= end:
                return
            self.step()
        pytest.fail("the relay spins without pausing")

    def drain(self):
        for _ in range(20_000):
            self.step()
            if not os.listdir(self.path / "queue"):
                return
        pytest.fail("the queue never emptied")

    def dead_letters(self, name="set-aside"):
        return [path.read_bytes() for path in sorted(self.path.glob(f"{name}/*.json"))]

    def events(self):
        """What was stored, in order of first arrival, without the relay's own probe."""
        return [body for body in dict.fromkeys(self.stored) if probe.JOB.encode() not in body]


@pytest.fixture
def world(spool, monkeypatch):
    monkeypatch.setattr(os, "fsync", lambda fd: None)
    world = World(spool)
    with world.spool:
        yield world


def test_a_backlog_longer_than_the_window_arrives_once_and_in_order(world, event):
    events = [event(f"r{number}") for number in range(30)]
    world.emit(*events)
    world.restart(window=7)
    world.drain()
    assert world.stored == events
    assert world.spool.read_ledger().used_bytes == 0


@pytest.mark.parametrize("answer", [302, 400, 401, 403, 404, 405, 429, 500, 502, 503, 504, UNREACHABLE])
def test_an_outage_of_an_hour_sets_nothing_aside(world, event, answer):
    world.emit(event("earlier"))
    world.drain()
    events = [event("a", "START"), event("b", "START"), event("a"), event("b")]
    world.emit(*events)
    world.fault = lambda: answer
    world.run(3600)
    assert survey(world.spool)["backlog"] == 4
    world.fault = lambda: None
    world.drain()
    assert sorted(world.events()[1:]) == sorted(events)
    assert world.dead_letters() == []


@pytest.mark.parametrize("status", [400, 500])
@pytest.mark.parametrize("pattern", ["x.", "xx.", "x..", "xxx...", "xxxxx.", "xxxxxx.x.x.", "xxxxxxx.x......"])
def test_a_flapping_backend_sets_nothing_aside(world, event, pattern, status):
    answers = itertools.cycle(pattern)
    world.fault = lambda: status if next(answers) == "x" else None
    for number in range(40):
        world.emit(event(f"r{number}"))
        world.drain()
    assert len(world.events()) == 40
    assert world.dead_letters() == []


def test_a_backend_that_flaps_exactly_as_for_a_bad_event_sets_no_good_one_aside(world, event):
    post, answers = world.post, []

    def recording(body, meanwhile):
        answers.append(post(body, meanwhile))
        return answers[-1]

    world.post = recording
    world.restart()
    bad = event("bad", bad=500)
    world.emit(bad)
    world.drain()

    script = iter(list(answers))
    world.fault = lambda: next(script, None)
    world.restart()
    world.emit(event("good"))
    world.drain()
    assert (world.events(), world.dead_letters()) == ([event("good")], [bad])


def test_only_the_run_of_a_bad_event_waits(world, event):
    bad, after, other = event("a", "START", bad=500), event("a"), event("b")
    name, *_ = world.emit(bad, after, other)
    world.run(5)
    assert (world.events(), world.dead_letters()) == ([other], [])
    world.drain()
    assert (world.events(), world.dead_letters()) == ([other, after], [bad])
    assert "HTTP 500" in json.loads((world.path / "set-aside" / f"{name}.note").read_text())["reason"]
    assert set(world.stored) == {other, after}, "no synthetic event is needed when there is a real one"


@pytest.mark.parametrize("count", [1, 5])
@pytest.mark.parametrize("status", [400, 413, 422, 500, 504])
def test_bad_events_are_set_aside_with_no_good_one_to_compare(world, event, status, count):
    bad = [event(f"r{number}", bad=status) for number in range(count)]
    world.emit(*bad)
    world.drain()
    assert world.dead_letters() == bad
    assert survey(world.spool)["set_aside_total"] == count


def test_a_backend_that_refuses_repeats_and_probes_is_not_blocked(world, event):
    post = world.post

    def strict(body, meanwhile):
        return Failure.of_status(409, "") if body in world.stored or b"probe" in body else post(body, meanwhile)

    world.post = strict
    world.restart()
    good = [event(f"r{number}") for number in range(5)]
    world.emit(good[0], event("x", bad=500), event("y", bad=500), *good[1:])
    world.run(120)
    assert world.stored == good


def test_neither_a_start_nor_the_end_of_a_restarted_run_is_repeated(world, event):
    events = [event("a"), event("a", "START")]
    world.emit(*events, event("b", bad=500))
    world.drain()
    assert [body for body in world.stored if body in events] == events


def test_an_outage_restarts_the_case_against_a_suspect(world, event):
    world.emit(event("a", bad=500))
    world.run(10)
    world.fault = lambda: 500
    world.run(60)
    world.fault = lambda: None
    world.run(10)
    assert world.dead_letters() == []


def test_a_run_does_not_end_right_after_a_start_that_timed_out(world, event):
    answers = iter([TIMEOUT])
    world.fault = lambda: next(answers, None)
    world.emit(event("a", "START"), event("a"))
    world.drain()
    assert world.stored_at[2] - world.stored_at[1] >= 3


def test_retry_after_is_honoured(world, event):
    world.fault = lambda: Failure.of_status(429, "", retry_after=42)
    world.emit(event())
    assert world.sender.step() == 42


@pytest.mark.parametrize("restart", [False, True])
def test_a_replayed_start_is_followed_by_the_end_of_its_run(world, event, restart):
    start, end = event("a", "START", bad=422), event("a")
    world.emit(start, end)
    world.drain()
    world.cured = True
    assert replay(world.spool) == 1
    if restart:
        world.restart()
    world.drain()
    assert world.stored == [end, start, end]
    assert os.listdir(world.path / "set-aside") == []


def test_a_run_with_several_replayed_events_still_ends_right(world, event):
    start, running, end = event("a", "START", bad=422), event("a", "RUNNING", bad=422), event("a")
    world.emit(start, running, end)
    world.drain()
    world.cured = True
    replay(world.spool)
    world.drain()
    assert world.stored == [end, start, end, running, end]


def test_a_repaired_event_keeps_its_original(world, refused_events):
    world.emit(*refused_events)
    world.drain()
    assert world.dead_letters("repaired") == refused_events
    assert len(world.stored) == survey(world.spool)["repaired"] == 4
    assert not set(world.stored) & set(refused_events)


def test_edits_are_sent_but_are_no_repairs(world, event):
    def rename(event):
        event.data["job"]["name"] = "alias"
        return ["renamed"]

    world.restart(edits=[rename])
    world.emit(event())
    world.drain()
    assert json.loads(world.stored[0])["job"]["name"] == "alias"
    assert survey(world.spool)["repaired"] == 0


def test_set_aside_events_are_bounded_and_their_loss_is_counted(world, event):
    world.restart(dead_letter_bytes=5 * 8192)
    bad = [event(f"r{number}", bad=422) for number in range(12)]
    world.emit(*bad)
    world.drain()
    kept = world.dead_letters()
    assert 4 <= len(kept) <= 5
    assert kept == bad[-len(kept) :]
    assert survey(world.spool)["dropped"] == 12 - len(kept)


def test_planted_files_are_neither_sent_nor_copied(world, event, tmp_path):
    secret = tmp_path / "token"
    secret.write_bytes(event("SECRET"))
    secret.chmod(0o640)
    linked, rotated = (shutil.copy(secret, tmp_path / name) for name in ("linked", "rotated"))
    rotated.chmod(0o600)
    plants = [
        lambda path: path.symlink_to(secret),
        lambda path: path.hardlink_to(linked),
        rotated.rename,
        os.mkfifo,
        os.mkdir,
        lambda path: path.write_text("[1,"),
    ]
    for plant in plants:
        path = world.path / "queue" / world.emit(event("placeholder"))[0]
        path.unlink()
        plant(path)
    (world.path / "queue" / "notes.txt").symlink_to(secret)
    world.emit(event("good"))
    world.drain()
    assert world.stored == [event("good")]
    notes = [path.read_text() for path in world.path.glob("set-aside/*.note")]
    assert len(notes) == len(plants)
    assert "SECRET" not in "".join(notes)


def test_the_size_count_recovers_from_deleted_files(world, event):
    (world.path / "queue" / world.emit(event())[0]).unlink()
    world.run(1)
    assert world.spool.read_ledger().used_bytes == 0


def test_abandoned_temporary_files_are_swept(world):
    for name in (".tmp-old", ".tmp-fresh"):
        (world.path / name).touch()
    os.utime(world.path / ".tmp-old", (0, 0))
    world.step()
    assert [path.name for path in world.path.glob(".tmp-*")] == [".tmp-fresh"]


def test_a_listing_that_misses_a_start_does_not_send_its_end_first(world, event, monkeypatch):
    events, names = [event("a", "START"), event("a")], Folder.names

    def racing(folder):
        if folder is not world.spool.folder("queue"):
            return names(folder)
        monkeypatch.setattr(Folder, "names", names)
        return world.emit(*events)[1:]

    monkeypatch.setattr(Folder, "names", racing)
    world.drain()
    assert world.stored == events


@pytest.mark.parametrize("seed", range(20, 40))
def test_nothing_is_lost_and_runs_keep_their_order(world, event, monkeypatch, seed):
    """Producers and the relay die before or after any change to the disk, while the backend comes and goes."""
    chance = random.Random(seed)
    world.coin = random.Random(seed)
    crash_rate, fault_rate = 0.03, 0.0

    def mortal(function):
        def call(*args, **kwargs):
            if chance.random() < crash_rate:
                raise Crash
            result = function(*args, **kwargs)
            if chance.random() < crash_rate:
                raise Crash
            return result

        return call

    for name in ("rename", "unlink", "pwrite"):
        monkeypatch.setattr(os, name, mortal(getattr(os, name)))
    world.post = mortal(world.post)
    answers = [500, 500, 500, 500, 302, 400, 401, 404, 429, 503, TIMEOUT, UNREACHABLE]
    world.fault = lambda: chance.choice(answers) if chance.random() < fault_rate else None

    emitted, accepted = defaultdict(list), set()
    for number in range(400):
        roll = chance.random()
        try:
            if roll < 0.2:
                run = f"r{chance.randrange(6)}"
                bad = chance.choice([400, 422, 500]) if chance.random() < 0.1 else None
                body = event(run, chance.choice(["START", "RUNNING", "COMPLETE", "FAIL"]), number=number, bad=bad)
                emitted[run].append(body)
                world.emit(body)
                accepted.add(body)
            elif roll < 0.25:
                fault_rate = chance.choice([0, 0, 0.3, 0.5, 0.9, 1])
            else:
                world.step()
        except Crash:
            if roll >= 0.25:
                world.restart(window=chance.choice([2, 5, 1000]))
    crash_rate = fault_rate = 0
    world.drain()

    good = {body for body in accepted if not json.loads(body)["bad"]}
    assert len(good) > 20
    assert good <= set(world.stored)
    assert accepted - good <= set(world.dead_letters())
    assert all(json.loads(body)["bad"] for body in world.dead_letters())
    for bodies in emitted.values():
        # An event may arrive twice, but never after a later one of its run.
        places = [bodies.index(body) for body in world.stored if body in bodies]
        assert places == sorted(places)
