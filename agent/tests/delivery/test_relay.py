"""Real relay processes."""

import gzip
import json
import os
import random
import socket
import subprocess
import threading
from contextlib import suppress

import pytest
from prometheus_client.parser import text_string_to_metric_families

from lineage_agent.cli import main
from lineage_agent.delivery.spool.layout import MAX_EVENT_BYTES
from lineage_agent.spool.writer import DroppedError, write_event

GZIP = {"Content-Encoding": "gzip"}


def test_posts_are_taken_or_clearly_refused(spool, backend, start_relay, event, eventually):
    relay = start_relay(spool, backend.url, "--backend", "generic")
    for body, headers, status, reason in [
        (b"{", {}, 400, b"not JSON"),
        (b"[{}]", {}, 400, b"one event at a time"),
        (b'{"a": "\xff"}', {}, 400, b"not UTF-8"),
        (b'{"a":' * 201 + b"1" + b"}" * 201, {}, 400, b"nested"),
        (b"[" * 1_000_000, {}, 400, b"nested"),
        (b"{}", GZIP, 400, b"gzip"),
        (b"{}", {"Content-Encoding": "br"}, 415, b"gzip"),
        (gzip.compress(b" " * (MAX_EVENT_BYTES + 1), 1), GZIP, 413, b"larger than"),
        (None, {"Content-Length": str(10**10)}, 413, b"Too Large"),
    ]:
        answer = relay.post(body, headers)
        assert answer[0] == status
        assert reason in answer[1]
    assert [relay.request("GET", path)[0] for path in ("/api/v1/lineage", "/x", "/receipts")] == [405, 404, 400]

    events = [event("plain", mean=float("nan")), event("gzip"), event("chunked", wide=[{}] * 500)]
    packed = gzip.compress(events[2])
    assert relay.post(events[0])[0] == 201
    assert relay.post(gzip.compress(events[1]), GZIP)[0] == 201
    assert relay.post(iter([packed[:9], packed[9:]]), GZIP)[0] == 201
    eventually(lambda: len(backend.stored) == 3)
    assert backend.stored == events
    assert backend.requests[0].path == "/api/v1/lineage"


def test_status_receipts_and_metrics_through_an_outage(spool, backend, start_relay, airflow_events, eventually, capsys):
    backend.answer = lambda _: 401
    relay = start_relay(spool, backend.url.replace("//", "//user:secret@"), "--name", "catalog", "--backend", "generic")
    for body in airflow_events:
        write_event(spool, body)
    receipts = "/receipts?dag_id=orders&dag_run_id=check-1"

    assert eventually(lambda: relay.get()["last_error"])["kind"] == "unauthorized"
    status = relay.get()
    assert (status["name"], status["url"], status["backlog"]) == ("catalog", backend.url + "/api/v1/lineage", 10)
    assert status["oldest_age_seconds"] > 0
    assert [receipt["state"] for receipt in relay.get(receipts)["events"]] == ["waiting"] * 6
    eventually(lambda: "unauthorized" in (spool / "relay.json").read_text())
    assert main(["status", "--spool", str(spool)]) == 1
    assert "Check the connection's token" in capsys.readouterr().out

    backend.answer = lambda request: 422 if request.body == airflow_events[1] else 201
    eventually(lambda: relay.get()["backlog"] == 0)
    assert relay.get()["last_error"] is None
    events = relay.get(receipts)["events"]
    assert [(receipt["task_id"], receipt["event_type"], receipt["state"]) for receipt in events] == [
        (None, "START", "delivered"),
        ("metrics", "START", "set_aside"),
        ("metrics", "COMPLETE", "delivered"),
        ("summary", "START", "delivered"),
        (None, "COMPLETE", "delivered"),
        ("summary", "COMPLETE", "delivered"),
    ]
    assert "HTTP 422" in events[1]["reason"]
    source = {"namespace": "postgres://warehouse.example.com:5432", "name": "wh.raw.customers"}
    assert source in events[5]["inputs"]
    assert events[5]["outputs"][0]["columns"]["id"] == [source | {"field": "id"}]
    assert relay.get(f"/receipts?run_id={events[1]['run_id']}")["events"] == events[1:3]
    families = text_string_to_metric_families(relay.request("GET", "/metrics")[1].decode())
    metrics = {sample.name: sample.value for family in families for sample in family.samples}
    assert (metrics["lineage_relay_delivered_total"], metrics["lineage_relay_set_aside_events"]) == (9, 1)
    assert main(["status", "--spool", str(spool)]) == 1
    assert "orders.metrics: The backend refused it: HTTP 422" in capsys.readouterr().out

    backend.answer = lambda _: 201
    assert main(["replay", "--spool", str(spool)]) == 0
    eventually(lambda: relay.get()["delivered"] == 11)
    assert backend.stored[-2:] == airflow_events[1:3]
    assert main(["status", "--spool", str(spool)]) == 0
    assert "secret" not in relay.log.read_text() + (spool / "relay.json").read_text()


def test_one_relay_for_a_spool_and_a_clean_stop_while_the_backend_hangs(spool, start_relay, start_python, event):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        silent.settimeout(30)
        url = f"http://127.0.0.1:{silent.getsockname()[1]}"
        relay = start_relay(spool, url)
        assert relay.post(event())[0] == 201
        with silent.accept()[0]:
            second = start_python(
                "-m", "lineage_agent", "relay", "--spool", spool, "--listen", "127.0.0.1:0", "--url", url
            )
            relay.post(event())
            assert "Another relay" in second.communicate(timeout=30)[1]
            assert second.returncode == 2
            relay.process.terminate()
            assert relay.process.wait(20) == 0
    assert len(os.listdir(spool / "queue")) == 2


def test_the_limit_reaches_producers_and_drops_are_logged(spool, backend, start_relay, event, eventually):
    backend.answer = lambda _: 503
    # Written first: a relay that lists the queue during a write counts that event only at its next listing.
    for _ in range(2):
        write_event(spool, event())
    relay = start_relay(spool, backend.url, "--max-bytes", "8192")
    assert relay.post(event())[0] == 507
    with pytest.raises(DroppedError):
        write_event(spool, event())
    assert relay.get()["dropped"] == 2
    backend.answer = lambda _: 201
    eventually(lambda: relay.get()["backlog"] == 0 and "2 in all" in relay.log.read_text())
    assert [relay.post(event())[0] for _ in range(2)] == [201, 201]


@pytest.mark.parametrize("kind", ["marquez", "generic"])
def test_secrets_reach_neither_the_spool_nor_the_backend(spool, backend, start_relay, event, eventually, kind):
    message = {"errorMessage": {"message": "no login with password=hunter2 at https://api/x?api_key=hunter2"}}
    leaks = [
        event(inputs=[{"namespace": "postgres://etl:hunter2@db", "name": "t"}]),
        json.dumps({"run": {"runId": "r", "facets": message}}).encode(),
    ]
    backend.answer = lambda _: 503
    relay = start_relay(spool, backend.url, "--backend", kind)
    assert [relay.post(body)[0] for body in leaks] == [201, 201]
    assert [b"hunter2" in path.read_bytes() for path in spool.glob("queue/*")] == [False, False]
    for body in leaks:
        write_event(spool, body)
    backend.answer = lambda _: 201
    eventually(lambda: len(backend.stored) == 4)
    assert backend.stored[:2] == backend.stored[2:]
    assert json.loads(backend.stored[0])["inputs"][0]["namespace"] == "postgres://db"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_an_event_with_a_byte_order_mark_arrives_clean(spool, backend, start_relay, event, eventually, encoding):
    marked = event().decode().encode(encoding)
    assert start_relay(spool, backend.url).post(marked)[0] == 201
    write_event(spool, marked)
    eventually(lambda: len(backend.stored) == 2)
    assert backend.stored == [event(), event()]


def test_namespaces_in_other_scripts_stay_apart(spool, backend, start_relay, event, eventually):
    names = ["file://srv/売上", "file://srv/顧客", "file://srv/__", "file://srv/😀", "file://srv/\u1f600"]
    relay = start_relay(spool, backend.url)
    for name in names:
        relay.post(event(job={"namespace": name, "name": "j"}, inputs=[{"namespace": name, "name": "t"}]))
    eventually(lambda: len(backend.stored) == len(names))
    stored = [json.loads(body) for body in backend.stored]
    sent = [found["inputs"][0]["namespace"] for found in stored]
    assert len(set(sent)) == len(names)
    assert sent[0] == "file://srv/_u58f2_u4e0a"
    assert [found["job"]["namespace"] for found in stored] == sent


def test_any_endpoint_can_be_named(spool, backend, start_relay, event, eventually):
    start_relay(spool, backend.url + "/om", "--endpoint", "/api/v1/openlineage/lineage").post(event())
    assert eventually(lambda: backend.requests)[0].path == "/om/api/v1/openlineage/lineage"


def test_a_token_leaves_the_host_unencrypted_only_if_that_is_meant(spool, tmp_path, start_relay, start_python):
    (tmp_path / "token").write_text("t")
    # The spool is empty, so nothing is sent there.
    url, token = "http://catalog.invalid", f"--token-file={tmp_path}/token"
    refused = start_python("-m", "lineage_agent", "relay", f"--spool={spool}", f"--url={url}", token)
    assert "unencrypted" in refused.communicate(timeout=30)[1]
    assert start_relay(spool, url, token, "--allow-http").get()["backlog"] == 0


@pytest.mark.parametrize(("options", "most"), [((), 16), (("--max-senders=2",), 2)])
def test_pipelines_pass_posts_that_hang(spool, backend, start_relay, event, eventually, options, most):
    released, events = threading.Event(), [event(f"r{n}", job={"name": f"j{n % 4}"}) for n in range(40)]
    backend.answer = lambda request: (b'"r0"' in request.body and released.wait(60) and 201) or 201
    for body in events:
        write_event(spool, body)
    start_relay(spool, backend.url, "--backend=generic", "--timeout=100", *options)
    eventually(lambda: len(backend.stored) == 30)
    released.set()
    eventually(lambda: len(backend.stored) == 40)
    assert backend.stored[30:] == events[::4]
    assert 2 <= len({request.client_address for request in backend.requests}) <= most


PRODUCER = """
import itertools, json, sys, time
from lineage_agent.spool.writer import write_event
for number in itertools.count():
    write_event(sys.argv[1], json.dumps({"run": {"runId": sys.argv[2]}, "number": number, "x": "x" * 9000}).encode())
    print(number, flush=True)
    time.sleep(0.01)
"""


def test_sigkill_of_relays_and_producers_loses_nothing(spool, backend, start_relay, start_python, eventually):
    chance, acknowledged = random.Random(4), {}
    for turn in range(3):
        producers = {run: start_python("-c", PRODUCER, spool, run) for run in (f"a{turn}", f"b{turn}")}
        relay = start_relay(spool, backend.url)
        for producer in producers.values():
            assert producer.stdout.readline() == "0\n"
        target = len(backend.requests) + chance.randrange(1, 30)
        eventually(lambda target=target: len(backend.requests) >= target)
        threading.Event().wait(chance.random() / 100)
        relay.kill()
        for run, producer in producers.items():
            producer.kill()
            acknowledged[run] = 1 + len(producer.stdout.read().split())
    relay = start_relay(spool, backend.url)
    eventually(lambda: relay.get()["backlog"] == 0)
    assert relay.get()["set_aside"] == 0
    stored = [json.loads(body) for body in backend.stored]
    for run, count in acknowledged.items():
        numbers = [event["number"] for event in stored if event["run"]["runId"] == run]
        assert numbers == sorted(numbers)
        assert set(numbers) >= set(range(count))


@pytest.fixture
def small_disk(tmp_path):
    path = tmp_path / "disk"
    path.mkdir()
    if os.geteuid() != 0 or subprocess.run(["mount", "-t", "tmpfs", "-o", "size=256k", "tmpfs", path]).returncode:
        pytest.skip("needs the right to mount a tmpfs")
    yield path
    subprocess.run(["umount", "--lazy", path], check=True)


def test_a_full_disk_counts_its_drops_and_still_drains(
    small_disk, backend, start_relay, event, refused_events, eventually
):
    spool = small_disk / "spool"
    spool.mkdir()
    backend.answer = lambda _: 503
    relay = start_relay(spool, backend.url)
    for body in (refused_events[0], event("refused"), event("good")):
        write_event(spool, body)
    relay.kill()
    with suppress(OSError):
        (small_disk / "filler").write_bytes(b"x" * 300_000)
    relay = start_relay(spool, backend.url)
    with pytest.raises(DroppedError, match="No space left"):
        write_event(spool, event())
    assert relay.post(event())[0] == 507
    assert not list(spool.glob(".tmp-*"))
    backend.answer = lambda request: 422 if b"refused" in request.body else 201
    eventually(lambda: relay.get()["backlog"] == 0)
    status = relay.get()
    assert [status[key] for key in ("delivered", "repaired", "set_aside", "dropped")] == [2, 1, 1, 2]
    eventually(lambda: relay.post(event())[0] == 201)
