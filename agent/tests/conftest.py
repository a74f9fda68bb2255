"""A scripted backend, real relay processes, and events to send through them."""

import json
import os
import socket
import subprocess
import sys
import threading
import time
import uuid
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from types import SimpleNamespace

import pytest

from event_log import NOW

SOURCE = Path(__file__).parents[1] / "src"
DATA = Path(__file__).parents[2] / "tests" / "data"


def _environment(**extra):
    inherited = {key: value for key, value in os.environ.items() if not key.lower().endswith("_proxy")}
    return inherited | {"PYTHONPATH": str(SOURCE)} | extra


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        length = int(self.headers["Content-Length"])
        self.body = self.rfile.read(length)
        if len(self.body) < length:
            return
        self.server.requests.append(self)
        answer = self.server.answer(self)
        status, headers, body = (answer, {}, b"") if isinstance(answer, int) else answer
        if status == 201:
            self.server.stored.append(self.body)
        self.send_response(status)
        for name, value in (headers | {"Content-Length": len(body)}).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


class MockBackend(ThreadingHTTPServer):
    """`answer` maps a request to a status, or to (status, headers, body)."""

    def __init__(self, tls=None):
        super().__init__(("127.0.0.1", 0), _Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.server_port}"
        self.answer = lambda request: 201
        self.requests = []
        self.stored = []
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def handle_error(self, request, client_address):
        if not isinstance(sys.exception(), OSError):
            super().handle_error(request, client_address)


class RelayProcess:
    def __init__(self, spool, url, options, log):
        self.log = log
        notify = f"lineage-test-{uuid.uuid4()}"
        command = [sys.executable, "-m", "lineage_agent", "relay", "--spool", spool, "--listen", "127.0.0.1:0"]
        with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd, log.open("wb") as stderr:
            systemd.bind("\0" + notify)
            systemd.settimeout(30)
            self.process = subprocess.Popen(
                [*command, "--url", url, *options], stderr=stderr, env=_environment(NOTIFY_SOCKET="@" + notify)
            )
            try:
                assert systemd.recv(100) == b"READY=1"
            except BaseException:
                self.kill()
                print(log.read_text())
                raise
        self.port = int(log.read_text().partition("Listening on 127.0.0.1:")[2].split()[0])

    def request(self, method, path, body=None, headers=None):
        connection = HTTPConnection("127.0.0.1", self.port, timeout=30)
        try:
            connection.request(method, path, body, headers or {})
            response = connection.getresponse()
            return response.status, response.read()
        finally:
            connection.close()

    def post(self, body, headers=None):
        return self.request("POST", "/api/v1/lineage", body, headers)

    def get(self, path="/status"):
        status, body = self.request("GET", path)
        assert status == 200, body
        return json.loads(body)

    def kill(self):
        self.process.kill()
        self.process.wait()


@pytest.fixture(autouse=True)
def _the_graphs_clock_stands(monkeypatch):
    """event_log's times count back from its import, which a slow run leaves far behind."""
    monkeypatch.setattr("lineage_agent.graph.model.time", SimpleNamespace(time_ns=lambda: int(NOW.timestamp()) * 10**9))


@pytest.fixture
def spool(tmp_path):
    path = tmp_path / "spool"
    path.mkdir()
    path.chmod(0o2770)
    return path


@pytest.fixture
def start_backend():
    started = []

    def start(tls=None):
        started.append(MockBackend(tls))
        return started[-1]

    yield start
    for server in started:
        server.shutdown()
        server.server_close()


@pytest.fixture
def backend(start_backend):
    return start_backend()


@pytest.fixture
def start_relay(tmp_path):
    started = []

    def start(spool, url, *options):
        started.append(RelayProcess(spool, url, options, tmp_path / f"relay-{len(started)}.log"))
        return started[-1]

    yield start
    for relay in started:
        relay.kill()
        assert "Traceback" not in relay.log.read_text()


@pytest.fixture
def start_python():
    started = []

    def start(*arguments):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        started.append(subprocess.Popen([sys.executable, *map(str, arguments)], env=_environment(), **pipes))
        return started[-1]

    yield start
    for process in started:
        with process:
            process.kill()


@pytest.fixture(scope="session")
def event():
    def build(run="r", kind="COMPLETE", **more):
        content = {"eventType": kind, "run": {"runId": run}, "job": {"namespace": "n", "name": "j"}}
        return json.dumps(content | more).encode()

    return build


@pytest.fixture(scope="session")
def airflow_events():
    return (DATA / "airflow-events.jsonl").read_bytes().splitlines()


@pytest.fixture(scope="session")
def refused_events():
    return (DATA / "events-marquez-refuses.jsonl").read_bytes().splitlines()


@pytest.fixture(scope="session")
def eventually():
    def wait(condition):
        deadline = time.monotonic() + 30
        while not (result := condition()):
            assert time.monotonic() < deadline, "the condition never came true"
            time.sleep(0.01)
        return result

    return wait
