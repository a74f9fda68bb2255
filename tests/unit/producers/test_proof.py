"""The proof against servers that give prepared answers, one fault at a time."""

import http.server
import json
import threading
from urllib.parse import urlsplit

import pytest

from ansible_collections.lineage.stack.plugins.module_utils.producers import engines, proof
from ansible_collections.lineage.stack.plugins.module_utils.producers.canary import Canary, UnprovenError
from ansible_collections.lineage.stack.plugins.module_utils.producers.trino import canary as trino_canary
from ansible_collections.lineage.stack.plugins.module_utils.verify import clock
from ansible_collections.lineage.stack.plugins.module_utils.verify.clock import Deadline
from ansible_collections.lineage.stack.plugins.module_utils.verify.errors import BrokenHop

STORED_ID = "c4ca4238-a0b9-3382-8dcc-509a6f75849b"  # the UUID that Marquez makes of the run id "1"
ORDERS, TOTALS = ({"namespace": "file", "name": f"/canary/{name}"} for name in ("orders", "totals"))
AMOUNT = [ORDERS | {"field": "amount"}]
EVENT = {"run_id": "1", "job_namespace": "prod", "job_name": "job", "event_type": "COMPLETE", "state": "delivered"}
EVENT |= {"inputs": [ORDERS], "outputs": [TOTALS | {"columns": {"total": AMOUNT}}]}
LOGIN = {"user": "me", "password": None, "token": None, "ca_cert": None}


class Clock:
    time = 0

    def monotonic(self):
        return self.time

    def sleep(self, seconds):
        self.time += seconds


@pytest.fixture(autouse=True)
def fake_clock(monkeypatch):
    monkeypatch.setattr(clock, "time", Clock())


@pytest.fixture
def server():
    """Answers each path from `answers`: a body, or a list of (status, body) in turn."""

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            sent = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
            server.asked.append((self.command, self.headers["X-Trino-User"], sent))
            answer = server.answers[urlsplit(self.path).path]
            status, body = answer.pop(0) if isinstance(answer, list) else (200, answer)
            self.send_response(status)
            self.end_headers()
            self.wfile.write(json.dumps(body).encode())

        do_POST = do_DELETE = do_GET

    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.answers, server.asked, server.url = {}, [], f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


@pytest.fixture
def prove(server, monkeypatch):
    canary = Canary("The job", "the-marker", "", "orders", "totals", {"total": "amount"})
    monkeypatch.setattr(engines.spark, "run", lambda deadline: canary)

    def prove(backends, answers):
        server.answers = answers
        where = {kind: [{"name": "it", "url": server.url}] * (kind in backends) for kind in ("marquez", "relays")}
        options = {"engine": "spark", "canary": {}, "namespace": "prod", "timeout": 60, "lineage_timeout": 2}
        return proof.verify(**options, **where, check_mode=False)

    return prove


@pytest.mark.parametrize(
    ("change", "status", "hop"),
    [
        ({}, {}, None),
        ({"event_type": "START"}, {}, "emission"),
        ({"job_namespace": "default"}, {}, "namespace"),
        ({"inputs": []}, {}, "datasets"),
        ({"outputs": [TOTALS | {"columns": {}}]}, {}, "column_lineage"),
        ({"state": "set_aside"}, {}, "relay"),
        ({"state": "waiting"}, {"backlog": 1, "last_error": {"kind": "tls", "at": "2999-01-01T00:00:00Z"}}, "delivery"),
    ],
)
def test_a_relay_vouches_for_the_run(prove, change, status, hop):
    result = prove("relays", {"/receipts": {"events": [EVENT | change]}, "/status": {"backlog": 0} | status})
    assert (result.get("hop"), result["connections"]) == (hop, {} if hop else {"it": "accepted"})


@pytest.mark.parametrize(
    ("parent", "change", "hop"),
    [
        ("the-marker", {}, None),
        ("an-earlier-run", {}, "emission"),
        ("the-marker", {"state": "RUNNING"}, "emission"),
        ("the-marker", {"outputDatasetVersions": []}, "datasets"),
    ],
)
def test_marquez_must_have_stored_this_very_run(prove, parent, change, hop):
    output = TOTALS | {"facets": {"columnLineage": {"fields": {"total": {"inputFields": AMOUNT}}}}}
    event = {"run": {"runId": "1", "facets": {"parent": parent}}, "job": {"namespace": "prod", "name": "job"}}
    run = {"id": "1", "state": "COMPLETED", "inputDatasetVersions": [{"datasetVersionId": ORDERS}]}
    answers = {
        "/api/v1/namespaces/prod": {"name": "prod"},
        "/api/v1/events/lineage": {"events": [event | {"outputs": [output]}]},
        f"/api/v1/jobs/runs/{STORED_ID}": run | {"outputDatasetVersions": [{"datasetVersionId": TOTALS}]} | change,
    }
    result = prove("marquez", answers)
    assert (result.get("hop"), result["proven"]) == (hop, not hop)


@pytest.mark.parametrize(
    ("state", "status", "hop", "words"),
    [
        ("delivered", {}, "delivery", "Check both URLs"),
        ("waiting", {"last_error": {"kind": "unauthorized"}}, "delivery", "refuses the token"),
        ("waiting", {}, "relay", "still has a backlog"),
    ],
)
def test_the_relay_says_why_marquez_lacks_the_run(prove, state, status, hop, words):
    answers = {"/api/v1/namespaces/prod": {"name": "prod"}, "/api/v1/events/lineage": {"events": []}}
    answers |= {"/receipts": {"events": [EVENT | {"state": state}]}, "/status": {"backlog": 1} | status}
    result = prove("marquez and relays", answers)
    assert (result["hop"], words in result["msg"]) == (hop, True)


def test_a_backlog_that_drains_is_waited_for(prove):
    receipts = [(200, {"events": [EVENT | {"state": state}]}) for state in ["waiting"] * 30 + ["delivered"]]
    statuses = [(200, {"backlog": 1, "delivered": number}) for number in range(32)]
    assert prove("relays", {"/receipts": receipts, "/status": statuses})["proven"]


def test_without_a_reader_nothing_is_proven(prove):
    result = prove("neither", {})
    assert (result["failed"], "UNPROVEN" in result["msg"]) == (True, True)


@pytest.fixture
def submit(fake_spark, tmp_path, monkeypatch):
    monkeypatch.setattr(engines.spark, "FOLDER", tmp_path / "job")

    def submit(script):
        fake_spark.write("bin/spark-submit", f"#!/bin/sh\n{script}\n").chmod(0o755)
        place = {"home": str(fake_spark.home), "conf_dir": None, "user": None}
        return engines.spark.run(Deadline(60), place, group=None, java_home=None)

    return submit


def test_sparks_job_is_marked_and_its_log_gives_the_advice(submit, tmp_path):
    canary = submit(f'echo "$@" > {tmp_path}/given; echo "1 ERROR EventEmitter: refused"')
    assert f"spark.openlineage.applicationRunId={canary.marker} " in (tmp_path / "given").read_text()
    assert canary.advice == "Spark's log says: 1 ERROR EventEmitter: refused"
    assert not (tmp_path / "job").exists()


@pytest.mark.parametrize(("script", "words"), [("echo no Java; exit 1", "ends:\nno Java"), ("exit 124", "did not end")])
def test_a_spark_job_that_fails(submit, script, words):
    with pytest.raises(BrokenHop, match=f"'task'.*{words}"):
        submit(script)


@pytest.mark.parametrize(
    ("answer", "words"),
    [([(401, {})], "'task'.*HTTP 401"), ({"id": "q1", "nextUri": "/v1/statement"}, "'busy'.*q1 did not end")],
)
def test_a_query_that_does_not_get_through(server, answer, words):
    server.answers = {"/v1/statement": answer}
    with pytest.raises(BrokenHop, match=words):
        trino_canary.Session(server.url, LOGIN, Deadline(0)).execute("SELECT 1")


def test_trino_is_unproven_without_a_harmless_query():
    with pytest.raises(UnprovenError, match="No harmless query"):
        trino_canary.cause_event(None, ["DELETE"], None)


def test_a_query_is_followed_to_its_end_on_the_same_server(server):
    server.answers = {
        "/v1/statement": {"id": "q1", "nextUri": "https://proxy.invalid/v1/statement/1"},
        "/v1/statement/1": [(503, {}), (200, {"id": "q1", "data": [["a"]]})],
    }
    query = trino_canary.Session(server.url, LOGIN, Deadline(10)).execute("SELECT 'é'")
    assert (query.id, query.rows) == ("q1", [["a"]])
    assert server.asked == [("POST", "me", "SELECT 'é'"), ("GET", "me", ""), ("GET", "me", "")]


def test_a_trino_that_has_just_started_gets_time_to_find_its_nodes(server):
    early = {"id": "q1", "error": {"errorName": "NO_NODES_AVAILABLE", "message": "No nodes available to run query"}}
    server.answers = {"/v1/statement": [(200, early), (200, {"id": "q2"})]}
    assert trino_canary.Session(server.url, LOGIN, Deadline(10)).execute("SELECT 1").id == "q2"
    server.answers = {"/v1/statement": early}
    with pytest.raises(BrokenHop, match="Start its workers"):
        trino_canary.Session(server.url, LOGIN, Deadline(0)).execute("SELECT 1")


def test_trinos_refusal_is_passed_on_and_names_stay_names(server):
    server.answers = {"/v1/statement": {"id": "q1", "error": {"message": "Access Denied"}}}
    session = trino_canary.Session(server.url, LOGIN, Deadline(10))
    with pytest.raises(BrokenHop, match="Access Denied"):
        trino_canary.cause_event(session, ["INSERT"], ["lake", 'a"; b'])
    assert server.asked[0][2] == 'DROP TABLE IF EXISTS "lake"."a""; b"."lineage_canary"'
