"""The delivery rules on a real spool, with a simulated backend and clock."""

import itertools
import json
import os
import random
import shutil
import tracemalloc

import pytest

from lineage_agent.base.folder import Folder
from lineage_agent.delivery.relay import backlog, overflow, probe
from lineage_agent.delivery.relay.backlog import Backlog
from lineage_agent.delivery.relay.failure import Blame, Failure
from lineage_agent.delivery.relay.order import Order
from lineage_agent.delivery.relay.outcomes import Outcomes
from lineage_agent.delivery.relay.pace import Pace
from lineage_agent.delivery.relay.posts import Answered
from lineage_agent.delivery.relay.receipts import Receipts
from lineage_agent.delivery.relay.rewrite import REPAIRS, Rewriter
from lineage_agent.delivery.relay.sender import Sender
from lineage_agent.delivery.spool.dead_letters import replay
from lineage_agent.delivery.spool.layout import Spool
from lineage_agent.delivery.spool.survey import survey
from lineage_agent.spool.writer import write_event

TIMEOUT = Failure("timeout", Blame.UNCLEAR, "No answer.", may_still_land=True)
UNREACHABLE = Failure("unreachable", Blame.CONNECTION, "Refused.")
FACET = {"_producer": "p", "_schemaURL": "s"}


class Crash(BaseException):
    pass


class World:
    """An event with the key "bad" always gets that status. `fault` gives the answer to every other write.

    A post takes `latency` and is stored at its end, so posts that are in flight together land in any order.
    """

    def __init__(self, path):
        self.path = path
        self.spool = Spool(path)
        self.now = 0.0
        self.fault = lambda: None
        self.latency = lambda body: 0.01
        self.cured = False
        self.posted = []
        self.stored = []
        self.stored_at = []
        self.flying = {}
        self.together = set()
        self.most_at_once = 0
        self.coin = random.Random(1)
        self.restart()

    def restart(self, window=1000, dead_letter_bytes=10**9, edits=(), senders=1):
        """`senders` is the pace that the relay starts with."""
        flying, self.flying = self.flying, {}
        for _, _, body in flying.values():
            if self.coin.random() < 0.5:
                self.post(body)
        self.spool.refresh()
        outcomes = Outcomes(self.spool, Receipts(), dead_letter_bytes)
        rewriter = Rewriter(edits, REPAIRS["marquez"])
        self.backlog = Backlog(self.spool, rewriter, outcomes, window, clock=lambda: self.now)
        self.pace = Pace()
        self.pace.limit = senders
        self.sender = Sender(self.backlog, outcomes, self, lambda _: None, self.pace, lambda: self.now, self.coin)

    def start(self, number, body):
        self.together.update((other, body) for _, _, other in self.flying.values())
        self.posted.append(body)
        self.flying[number] = (self.now + self.latency(body), self.now, body)
        self.most_at_once = max(self.most_at_once, len(self.flying))

    def answered(self):
        for number, (end, began, body) in sorted(self.flying.items(), key=lambda item: item[1]):
            if end <= self.now:
                del self.flying[number]
                yield Answered(number, self.post(body), end - began)

    def post(self, body):
        answer = self.fault() or (None if self.cured else json.loads(body).get("bad"))
        if answer is None or answer is TIMEOUT:
            self.stored.append(body)
            self.stored_at.append(self.now)
        return Failure.of_status(answer, "") if isinstance(answer, int) else answer

    def emit(self, *bodies):
        return [write_event(self.path, body) for body in bodies]

    def step(self):
        pause = max(self.sender.step(), 1e-6)
        self.now = min([self.now + min(pause, 0.5), *(end for end, _, _ in self.flying.values())])

    def run(self, seconds):
        end = self.now + seconds
        self.until(lambda: self.now >= end)

    def drain(self):
        self.step()
        self.until(lambda: not os.listdir(self.path / "queue"))

    def until(self, condition):
        for _ in range(50_000):
            if condition():
                return
            self.step()
        pytest.fail("the relay never gets there")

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


def of_job(job, run=None, kind="COMPLETE", parent=None, reads=(), writes=(), **more):
    """`parent` is a job and its run. A dataset is a name, or the whole of it."""
    facets = (
        {"parent": FACET | {"job": {"namespace": "n", "name": parent[0]}, "run": {"runId": parent[1]}}}
        if parent
        else {}
    )
    content = {
        "eventType": kind,
        "run": {"runId": run or job, "facets": facets},
        "job": {"namespace": "n", "name": job},
    }
    for side, found in (("inputs", reads), ("outputs", writes)):
        content[side] = [table(name) if isinstance(name, str) else name for name in found]
    return json.dumps(content | more).encode()


def table(name, **facets):
    facets["dataSource"] = {"name": "db", "uri": "db"}
    return {"namespace": "db", "name": name, "facets": {key: FACET | facet for key, facet in facets.items()}}


def pipelines(count, runs):
    return [of_job(f"p{job}", f"p{job}-{run}") for run in range(runs) for job in range(count)]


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
    events = [of_job(job, kind=kind) for kind in ("START", "COMPLETE") for job in "ab"]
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

    def recording(body):
        answers.append(post(body))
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
    assert [world.stored.count(body) for body in (other, after)] == [1, 1]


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

    def strict(body):
        return Failure.of_status(409, "") if body in world.stored or b"probe" in body else post(body)

    world.post = strict
    world.restart()
    good = [event(f"r{number}") for number in range(5)]
    world.emit(good[0], event("x", bad=500), event("y", bad=500), *good[1:])
    world.run(120)
    assert world.stored == good


def test_no_event_is_repeated_as_a_witness(world, event):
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
    assert world.stored_at[-1] - world.stored_at[-2] >= 3


def test_retry_after_is_honoured(world, event):
    world.fault = lambda: Failure.of_status(429, "", retry_after=42)
    world.emit(event())
    world.run(41)
    assert len(world.posted) == 1
    world.run(2)
    assert len(world.posted) == 2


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


TYPED = [table("t", schema={"fields": [{"name": "c", "type": kind}]}) for kind in ("int", "bigint")]
LINKED = table("path", symlinks={"identifiers": [{"namespace": "db", "name": "t", "type": "TABLE"}]})
ROOTED = json.loads(of_job("query", parent=("task", "t1")))
ROOTED["run"]["facets"]["parent"]["root"] = {"job": {"namespace": "n", "name": "dag"}}
RELATED = {
    "one run under two names": (of_job("a", "r"), of_job("b", "R")),
    "runs of a job": (of_job("a", "1"), of_job("a", "2")),
    "parent and child": (of_job("dag"), of_job("task", parent=("dag", "dag"))),
    "child and parent": (of_job("task", parent=("dag", "dag")), of_job("dag")),
    "siblings": (of_job("a", parent=("dag", "dag")), of_job("b", parent=("dag", "dag"))),
    "root and grandchild": (of_job("dag"), json.dumps(ROOTED).encode()),
    "two writes": (of_job("a", writes="t"), of_job("b", writes="t")),
    "write and read": (of_job("a", writes="t"), of_job("b", reads="t")),
    "read and write": (of_job("a", reads="t"), of_job("b", writes="t")),
    "first reads": (of_job("a", reads="u"), of_job("b", reads="u")),
    "reads with other types": (of_job("a", reads=TYPED[:1]), of_job("b", reads=TYPED[1:])),
    "a symlink": (of_job("a", writes=[LINKED]), of_job("b", reads="t")),
    "an alias": (of_job("a", writes=["alias"]), of_job("b", reads="t")),
    "a dataset event": (json.dumps({"dataset": table("t")}).encode(), of_job("b", reads="t")),
    "an event that is hard to parse": (of_job("a", writes="t", mean=float("nan")), of_job("b", reads="t")),
}
UNRELATED = {
    "other jobs": (of_job("a", writes="a"), of_job("b", writes="b")),
    "later reads": (of_job("a", reads="t"), of_job("b", reads="t")),
}


@pytest.mark.parametrize("case", RELATED | UNRELATED)
def test_only_unrelated_events_go_side_by_side(world, case):
    def alias(event):
        renamed = [found for found in event.data.get("outputs", ()) if found["name"] == "alias"]
        return [found.update(name="t") or "renamed" for found in renamed]

    world.restart(edits=[alias], senders=8)
    world.emit(of_job("earlier", writes="t"))
    world.drain()
    world.emit(*(RELATED | UNRELATED)[case])
    world.drain()
    assert world.most_at_once == (1 if case in RELATED else 2)
    assert case in UNRELATED or world.stored[-1] == RELATED[case][1]


@pytest.mark.parametrize(("workers", "least", "most"), [(100, 16, 16), (4, 6, 14), (1, 2, 4)])
def test_the_pace_follows_the_latency(world, workers, least, most):
    world.latency = lambda _: 0.05 * max(1, (len(world.flying) + 1) / workers)
    world.emit(*pipelines(40, 15))
    world.until(lambda: len(world.stored) > 500)
    assert least <= world.pace.limit <= most


@pytest.mark.parametrize("status", [429, 500, 503])
def test_the_pace_falls_when_the_backend_refuses_a_crowd(world, status):
    world.fault = lambda: status if len(world.flying) >= 3 else None
    events = pipelines(40, 10)
    world.emit(*events)
    world.drain()
    assert sorted(world.events()) == sorted(events)
    assert world.most_at_once > 3
    assert len(world.posted) < len(events) * 1.15


@pytest.mark.parametrize("window", [1000, 20])
@pytest.mark.parametrize("count", [1, 5, 300])
def test_a_fresh_event_passes_an_unrelated_backlog_at_a_start(world, monkeypatch, window, count):
    monkeypatch.setattr(backlog, "_FRESH_EVENTS", 5)
    fresh, related = of_job("fresh"), of_job("p0", "later")
    world.emit(*pipelines(count, 300 // count), related, fresh)
    world.restart(window=window)
    world.latency = lambda _: 1 / 2
    world.until(lambda: fresh in world.stored)
    assert len(world.stored) <= 4
    world.drain()
    assert [body for body in world.stored if b'"p0"' in body][-1] == related


def test_the_canary_goes_first_with_its_earlier_runs(world):
    canaries = [of_job("lineage_canary.copy", f"c{run}", parent=("lineage_canary", f"d{run}")) for run in range(30)]
    for canary in canaries:
        world.emit(*pipelines(10, 1), canary)
    world.restart(window=20)
    world.until(lambda: canaries[-1] in world.stored)
    assert [body for body in world.stored if body in canaries] == canaries
    assert world.now < 40 * 0.01


def test_fresh_events_do_not_starve_the_backlog(world):
    old = pipelines(5, 4)
    world.emit(*old)
    for number in range(60):
        world.emit(of_job(f"new{number}"), of_job(f"newer{number}"))
        world.step()
    assert set(old) <= set(world.stored)


def test_a_file_that_appears_late_keeps_its_place_beyond_the_window(world, monkeypatch):
    monkeypatch.setattr(overflow, "_RECENT_NAMES", 3)
    world.fault = lambda: 503
    world.restart(window=4)
    start, end = of_job("late", kind="START"), of_job("late")
    hidden = world.path / "queue" / world.emit(*pipelines(1, 20), start)[-1]
    hidden.rename(world.path / "hidden")
    world.emit(*pipelines(1, 20))
    world.run(1)
    (world.path / "hidden").rename(hidden)
    world.emit(end)
    world.run(1)
    world.fault = lambda: None
    world.drain()
    assert [body for body in world.stored if b"late" in body] == [start, end]


def test_memory_does_not_grow_with_the_backlog(world, monkeypatch):
    monkeypatch.setattr(overflow, "_RECENT_NAMES", 20)
    world.fault = lambda: 503
    used = []
    for turn in range(3):
        world.emit(*(of_job(f"p{number % 50}", f"{turn}-{number}") for number in range(700)))
        tracemalloc.start()
        world.restart(window=20)
        world.run(1)
        used.append(tracemalloc.get_traced_memory()[0])
        tracemalloc.stop()
    assert used[2] - used[1] < 700 * 20


@pytest.mark.parametrize(("status", "jobs", "good"), [(500, 300, 0), (400, 1, 0), (500, 1, 0), (500, 50, 300)])
def test_bad_events_are_cheap(world, status, jobs, good):
    bad = [of_job(f"p{number % jobs}", f"bad{number}", bad=status) for number in range(300)]
    others = pipelines(jobs, good // jobs)
    world.emit(*random.Random(1).sample(bad + others, len(bad + others)))
    world.drain()
    assert sorted(world.dead_letters()) == sorted(bad)
    assert sorted(body for body in world.stored if probe.JOB.encode() not in body) == sorted(others)
    assert len(world.posted) - len(others) <= 15 * len(bad)


@pytest.mark.parametrize("rate", [0.3, 0.6, 0.9])
def test_a_crowd_of_suspects_does_not_convict_a_good_event(world, rate):
    chance = random.Random(2)
    world.fault = lambda: 500 if chance.random() < rate else None
    good = pipelines(50, 2)
    world.emit(*(of_job(f"bad{number}", bad=500) for number in range(20)), *good)
    world.until(lambda: set(good) <= set(world.stored))
    assert not set(world.dead_letters()) & set(good)


def test_a_bad_event_holds_its_children_and_not_the_next_run(world):
    child, later = of_job("task", "t1", parent=("dag", "d1")), of_job("task", "t2", parent=("dag", "d2"))
    world.emit(of_job("dag", "d1", "START", bad=500), child, later)
    world.run(5)
    assert world.events() == [later]
    world.drain()
    assert world.events() == [later, child]


def test_a_slow_event_blocks_nothing_else(world):
    slow, bad, others = of_job("slow"), of_job("bad", bad=500), pipelines(2, 20)
    post = world.post
    world.post = lambda body: TIMEOUT if body == slow else post(body)
    world.latency = lambda body: 30 if body == slow else 0.01
    world.emit(slow, *others)
    world.run(3)
    assert sorted(world.events()) == sorted(others)
    world.run(70)
    world.emit(bad, next_run := of_job("other"))
    world.run(25)
    assert (world.events()[-1], world.dead_letters()) == (next_run, [bad])
    world.drain()
    assert world.dead_letters() == [slow, bad]


def conflict(one, other):
    """The rule, stated apart from the relay's own."""

    def parts(body):
        event = json.loads(body)
        jobs = {event["job"]["name"], event["run"].get("facets", {}).get("parent", event)["job"]["name"]}
        return jobs, *({found["name"] for found in event.get(side, ())} for side in ("inputs", "outputs"))

    (jobs, reads, writes), (other_jobs, other_reads, other_writes) = parts(one), parts(other)
    return bool(jobs & other_jobs or writes & (other_reads | other_writes) or reads & other_writes)


@pytest.mark.parametrize("seed", range(20, 40))
def test_nothing_is_lost_and_related_events_keep_their_order(world, monkeypatch, seed):
    """Producers and the relay die before or after any change to the disk, while the backend comes and goes."""
    chance = random.Random(seed)
    world.coin = random.Random(seed)
    world.latency = lambda _: chance.choice([0.01, 0.02, 0.05, 0.3, 2])
    crash_rate, fault_rate, held = 0.02, 0.0, set()
    monkeypatch.setattr(overflow, "_RECENT_NAMES", 4)
    hold = Order.hold

    def note_hold(order, entry):
        held.add(json.loads((world.path / "queue" / entry.name).read_bytes())["run"]["runId"])
        hold(order, entry)

    def mortal(function):
        def call(*args, **kwargs):
            if chance.random() < crash_rate:
                raise Crash
            result = function(*args, **kwargs)
            if chance.random() < crash_rate:
                raise Crash
            return result

        return call

    monkeypatch.setattr(Order, "hold", note_hold)
    for name in ("rename", "unlink", "pwrite"):
        monkeypatch.setattr(os, name, mortal(getattr(os, name)))
    world.answered = mortal(world.answered)
    answers = [500, 500, 500, 500, 302, 400, 401, 404, 429, 503, TIMEOUT, UNREACHABLE]
    world.fault = lambda: chance.choice(answers) if chance.random() < fault_rate else None

    def new_event(number):
        dag, turn, task = f"p{chance.randrange(8)}", chance.randrange(3), chance.choice(["", ".a", ".b"])
        return of_job(
            dag + task,
            f"{dag}-{turn}{task}",
            chance.choice(["START", "RUNNING", "COMPLETE"]),
            parent=(dag, f"{dag}-{turn}") if task else None,
            reads=chance.sample("tuvw", chance.choice([0, 1])),
            writes=chance.sample("tuvw", chance.random() < 0.15),
            number=number,
            bad=chance.choice([400, 422, 500]) if chance.random() < 0.05 else None,
        )

    emitted, accepted = [], set()
    world.restart(window=5, senders=8)
    for _ in range(400):
        roll = chance.random()
        try:
            if roll < 0.07:
                for _ in range(chance.randrange(12)):
                    emitted.append(new_event(len(emitted)))
                    world.emit(emitted[-1])
                    accepted.add(emitted[-1])
            elif roll < 0.12:
                fault_rate = chance.choice([0, 0, 0, 0.3, 0.5, 0.9, 1])
            else:
                world.step()
        except Crash:
            if roll >= 0.12:
                world.restart(window=chance.choice([2, 5, 1000]), senders=8)
    crash_rate = fault_rate = 0
    world.restart(window=chance.choice([5, 1000]), senders=8)
    world.drain()

    good = {body for body in accepted if not json.loads(body)["bad"]}
    assert len(good) > 20
    assert world.most_at_once >= 3
    assert good <= set(world.stored)
    assert accepted - good <= set(world.dead_letters())
    assert all(json.loads(body)["bad"] for body in world.dead_letters())
    assert [pair for pair in world.together if set(pair) <= set(emitted) and conflict(*pair)] == []
    stored = [(body, json.loads(body)) for body in world.stored if body in emitted]
    for (first, one), (second, other) in itertools.combinations(stored, 2):
        # An event may arrive twice, but never after a later one of its run. Other runs pass only one that was held.
        if one["number"] > other["number"]:
            run = other["run"]["runId"]
            assert one["run"]["runId"] != run
            assert not conflict(first, second) or {run, run.partition(".")[0]} & held
