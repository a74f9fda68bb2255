"""Salvaged events, sent again to a server that answers as Marquez does."""

import json
import os
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from lineage_agent.errors import AgentError
from lineage_agent.upkeep.backup import resend


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.answer(500 if self.server.is_down() else 200)

    def do_POST(self):
        event = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        status = 500 if self.server.is_down() else {"unstorable": 500, "invalid": 422}.get(event, 201)
        if status == 201:
            self.server.taken.append(event)
        self.answer(status)

    def answer(self, status):
        self.send_response(status)
        self.end_headers()

    def log_message(self, *arguments):
        pass


@pytest.fixture
def marquez(monkeypatch):
    monkeypatch.setattr(time, "sleep", lambda seconds: None)
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.taken, server.is_down = [], lambda: False
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def salvage(state, *files):
    (state / "resend").mkdir()
    for number, events in enumerate(files):
        (state / f"resend/{number}.jsonl").write_text("".join(f"{json.dumps(event)}\n" for event in events))


def test_events_arrive_in_order_past_those_that_a_healthy_marquez_refuses(marquez, tmp_path):
    salvage(tmp_path, ["a", "unstorable", "b"], ["invalid", "c"])
    result = resend.main(str(tmp_path), marquez.server_port, marquez.server_port)
    assert (marquez.taken, result["refused"], os.listdir(tmp_path / "resend")) == (["a", "b", "c"], 2, [])
    assert (tmp_path / "resend-refused.jsonl").read_text() == '"unstorable"\n"invalid"\n'


def test_outage_skips_nothing_and_the_next_run_repeats_nothing(marquez, tmp_path):
    salvage(tmp_path, ["a", "b", "c"])
    marquez.is_down = lambda: bool(marquez.taken)
    with pytest.raises(AgentError, match="takes no events"):
        resend.main(str(tmp_path), marquez.server_port, marquez.server_port)
    marquez.is_down = lambda: False
    assert resend.main(str(tmp_path), marquez.server_port, marquez.server_port)["sent"] == 2
    assert marquez.taken == ["a", "b", "c"]
