"""marquez/ is a spool as the relay and the writer of commit 21ebaee left it."""

import json
import os
import shutil
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from queue import Queue

import pytest

import lineage_agent
from lineage_agent.cli import main
from lineage_agent.delivery.spool.status import inspect


@pytest.fixture
def spool(tmp_path):
    path = shutil.copytree(Path(__file__).with_name("marquez"), tmp_path / "marquez")
    for file in (path, *path.rglob("*")):
        file.chmod(0o770 if file.is_dir() else 0o660)  # Git keeps no group permissions.
    return path


def test_status_reads_its_counters_and_notes(spool):
    status = inspect(spool)
    counts = {"backlog": 2, "delivered": 2, "repaired": 1, "set_aside": 1, "dropped": 0, "max_bytes": 2**31}
    assert {key: status[key] for key in counts} == counts
    assert "HTTP 422" in status["set_aside_events"][0]["reason"]


def test_a_relay_delivers_its_queue_and_what_was_set_aside(spool):
    received = Queue()

    class Backend(BaseHTTPRequestHandler):
        def do_POST(self):
            event = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            self.send_response(201)
            self.end_headers()
            received.put(f"{event['run']['runId']} {event['eventType']}")

    assert main(["replay", "--spool", str(spool)]) == 0
    with HTTPServer(("127.0.0.1", 0), Backend) as backend:
        threading.Thread(target=backend.serve_forever, args=(0.01,), daemon=True).start()
        options = [f"--spool={spool}", "--listen=127.0.0.1:0", f"--url=http://127.0.0.1:{backend.server_port}"]
        environment = os.environ | {"PYTHONPATH": str(Path(lineage_agent.__file__).parents[1])}
        with subprocess.Popen([sys.executable, "-m", "lineage_agent", "relay", *options], env=environment) as relay:
            try:
                events = [received.get(timeout=30) for _ in range(4)]
            finally:
                relay.terminate()
                backend.shutdown()
    assert events == ["aside START", "aside COMPLETE", "waiting START", "waiting COMPLETE"]
    assert [inspect(spool)[key] for key in ("backlog", "set_aside", "delivered")] == [0, 0, 6]
    assert len(list(spool.glob("repaired/*"))) == 2
    assert (spool / "ledger").read_bytes()[8] == 1
