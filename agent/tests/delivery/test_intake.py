"""A real intake, on a socket that the test holds as systemd does."""

import itertools
import json
import os
import socket
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from http.client import HTTPConnection
from pathlib import Path

import pytest

PATH = "/api/v1/lineage"
LAUNCH = """
import os, resource, sys
os.dup2(int(sys.argv[1]), 3)
resource.setrlimit(resource.RLIMIT_NOFILE, (int(sys.argv[2]),) * 2)
os.environ.update(LISTEN_PID=str(os.getpid()), LISTEN_FDNAMES=sys.argv[3])
os.execv(sys.executable, [sys.executable, "-m", "lineage_agent", *sys.argv[4:]])
"""


@pytest.fixture
def held():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        yield listener


@pytest.fixture
def start(spool, held):
    started = []

    def start(command="intake", *options, files=1024):
        name = "{}-{}".format(*held.getsockname())
        arguments = [sys.executable, "-c", LAUNCH, held.fileno(), files, name, command, "--spool", spool, *options]
        environment = os.environ | {"PYTHONPATH": str(Path(__file__).parents[2] / "src")}
        started.append(subprocess.Popen(list(map(str, arguments)), env=environment, pass_fds=[held.fileno()]))
        return started[-1]

    yield start
    for process in started:
        process.kill()
        process.wait()


def post(address, body):
    with closing(HTTPConnection(*address, timeout=30)) as connection:
        connection.request("POST", PATH, body)
        response = connection.getresponse()
        return response.status, response.will_close


def queued(spool):
    return [path.read_bytes() for path in sorted(spool.glob("queue/*"))]


def test_it_masks_and_spools_with_no_relay_and_keeps_no_connection(spool, held, start, event):
    start()
    assert post(held.getsockname(), event(inputs=[{"namespace": "postgres://etl:hunter2@db"}])) == (201, True)
    assert post(held.getsockname(), b"{") == (400, True)
    assert [json.loads(body)["inputs"] for body in queued(spool)] == [[{"namespace": "postgres://db"}]]


def test_restarts_under_load_lose_nothing(spool, held, start, event, eventually):
    done = threading.Event()

    def keep_posting(run):
        numbers = itertools.takewhile(lambda _: not done.is_set(), itertools.count())
        return {(body := event(run, number=number)): post(held.getsockname(), body)[0] for number in numbers}

    with ThreadPoolExecutor(4) as pool:
        results = pool.map(keep_posting, "abcd")
        try:
            for _ in range(3):
                target, intake = len(queued(spool)) + 20, start()
                eventually(lambda target=target: len(queued(spool)) >= target)
                intake.terminate()
                assert intake.wait(30) == 0
        finally:
            done.set()
            start()
        answers = {body: status for result in results for body, status in result.items()}
    assert set(answers.values()) == {201}
    assert sorted(queued(spool)) == sorted(answers)


def test_a_stop_waits_for_a_request_that_is_half_sent(spool, held, start, event):
    intake = start()
    with closing(HTTPConnection(*held.getsockname(), timeout=30)) as slow:
        slow.request("POST", PATH, event()[:9], {"Content-Length": str(len(event()))})
        post(held.getsockname(), event("later"))
        intake.terminate()
        slow.send(event()[9:])
        assert slow.getresponse().status == 201
    assert intake.wait(30) == 0
    assert queued(spool) == [event("later"), event()]


@pytest.mark.parametrize("files", [1024, 256])
def test_idle_connections_keep_no_event_out_of_the_intake(held, start, event, files):
    start(files=files)
    post(held.getsockname(), event())
    with ExitStack() as idle:
        for _ in range(500):
            idle.enter_context(socket.create_connection(held.getsockname()))
        assert post(held.getsockname(), event())[0] == 201


def test_idle_connections_keep_no_event_out_of_the_relay(spool, backend, start_relay, event):
    relay = start_relay(spool, backend.url)
    with ExitStack() as idle:
        for _ in range(500):
            idle.enter_context(socket.create_connection(("127.0.0.1", relay.port)))
        assert relay.post(event())[0] == 201


def test_a_relay_answers_what_waits_at_a_port_before_it_frees_it(held, start, backend, event):
    address = held.getsockname()
    with closing(HTTPConnection(*address, timeout=30)) as waiting:
        waiting.request("POST", PATH, event())
        start("relay", "--url", backend.url, "--listen", "127.0.0.1:0")
        assert waiting.getresponse().status == 201
    # The test still holds its copy, as systemd may.
    socket.create_server(address).close()


def test_a_relay_without_a_port_delivers_and_stops(spool, held, start, backend, event, eventually):
    intake = start()
    post(held.getsockname(), event())
    intake.kill()
    relay = start("relay", "--url", backend.url)
    assert eventually(lambda: backend.stored) == [event()]
    relay.terminate()
    assert relay.wait(30) == 0
