"""The proof against servers that give prepared answers, one fault at a time."""

import http.server
import json
import threading
from urllib.parse import urlsplit

import pytest

from ansible_collections.lineage.stack.plugins.module_utils.producers import engines, proof
from ansible_collections.lineage.stack.plugins.module_utils.producers.canary import Canary
from ansible_collections.lineage.stack.plugins.module_utils.producers.trino import canary as trino_canary
from ansible_collections.lineage.stack.plugins.module_utils.verify.clock import Deadline
from ansible_collections.lineage.stack.plugins.module_utils.verify.errors import BrokenHop

ORDERS, TOTALS = ({"namespace": "file", "name": f"/canary/{name}"} for name in ("orders", "totals"))
AMOUNT = [ORDERS | {"field": "amount"}]
LOGIN = {"user": "me", "password": None, "token": None, "ca_cert": None}


class Clock:
    time = 0

    def now(self):
        return self.time

    def sleep(self, seconds):
        self.time += seconds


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

        do_POST = do_GET

    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.answers, server.asked, server.url = {}, [], f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


@pytest.fixture
def prove(server, monkeypatch):
    canary = Canary("The job", "the-marker", "", "orders", "totals", {"total": "amount"})
    monkeypatch.setattr(engines.spark, "run", lambda deadline: canary)

    def prove(backend, answers):
        server.answers = answers
        where = {"marquez": [], "relays": [], backend: [{"name": "it", "url": server.url}]}
        options = {"engine": "spark", "canary": {}, "namespace": "prod", "timeout": 60, "lineage_timeout": 2}
        return proof.verify(Clock(), **options, **where, check_mode=False)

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
    event = {"run_id": "1", "job_namespace": "prod", "job_name": "job", "event_type": "COMPLETE", "state": "delivered"}
    event |= {"inputs": [ORDERS], "outputs": [TOTALS | {"columns": {"total": AMOUNT}}]}
    result = prove("relays", {"/receipts": {"events": [event | change]}, "/status": {"backlog": 0} | status})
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
        "/api/v1/jobs/runs/1": run | {"outputDatasetVersions": [{"datasetVersionId": TOTALS}]} | change,
    }
    result = prove("marquez", answers)
    assert (result.get("hop"), result["proven"]) == (hop, not hop)


def test_a_query_is_followed_to_its_end_on_the_same_server(server):
    server.answers = {
        "/v1/statement": {"id": "q1", "nextUri": "https://proxy.invalid/v1/statement/1"},
        "/v1/statement/1": [(503, {}), (200, {"id": "q1", "data": [["a"]]})],
    }
    query = trino_canary.Session(server.url, LOGIN, Deadline(Clock(), 10)).execute("SELECT 'é'")
    assert (query.id, query.rows) == ("q1", [["a"]])
    assert server.asked == [("POST", "me", "SELECT 'é'"), ("GET", "me", ""), ("GET", "me", "")]


def test_trinos_refusal_is_passed_on_and_names_stay_names(server):
    server.answers = {"/v1/statement": {"id": "q1", "error": {"message": "Access Denied"}}}
    session = trino_canary.Session(server.url, LOGIN, Deadline(Clock(), 10))
    with pytest.raises(BrokenHop, match="Access Denied"):
        trino_canary.cause_event(session, ["INSERT"], ["lake", 'a"; b'])
    assert server.asked[0][2] == 'DROP TABLE IF EXISTS "lake"."a""; b"."lineage_canary"'
