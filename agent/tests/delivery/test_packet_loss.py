"""A request that its sender gave up must not arrive when the network is back: a late START reopens its run."""

import ctypes
import socket
import struct

import pytest

from lineage_agent.base.web import Client, Endpoint, NoAnswerError
from lineage_agent.delivery.relay.backend import Backend

_ATTACH_FILTER, _DETACH_FILTER, _MEMINFO = 26, 27, 55
# Classic BPF: load the segment's length, drop it if that is over a TCP header's 60 bytes, and else keep it.
_DROP_DATA = [(0x80, 0, 0, 0), (0x25, 0, 1, 60), (0x06, 0, 0, 0), (0x06, 0, 0, 0xFFFF)]


@pytest.fixture
def lossy():
    """A port that takes connections, while the kernel drops all data on its way there."""
    program = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in _DROP_DATA))
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setsockopt(
            socket.SOL_SOCKET, _ATTACH_FILTER, struct.pack("HP", len(_DROP_DATA), ctypes.addressof(program))
        )
        server.settimeout(30)
        yield server


def url(server):
    return f"http://127.0.0.1:{server.getsockname()[1]}"


def dropped(connection):
    return struct.unpack("9I", connection.getsockopt(socket.SOL_SOCKET, _MEMINFO, 36))[8]


def arrives_late(connection):
    assert dropped(connection)
    connection.setsockopt(socket.SOL_SOCKET, _DETACH_FILTER, 0)
    connection.settimeout(30)
    try:
        return connection.recv(1000)
    except ConnectionResetError:
        return b""


def test_a_post_that_timed_out(lossy):
    assert Backend(Endpoint.parse(url(lossy)), 0.3).post(b"{}").kind == "timeout"
    with lossy.accept()[0] as connection:
        assert arrives_late(connection) == b""


def test_a_single_request_that_timed_out(lossy):
    with pytest.raises(NoAnswerError):
        Client(Endpoint.parse(url(lossy)), 0.3).request("POST", body=b"{}")
    with lossy.accept()[0] as connection:
        assert arrives_late(connection) == b""


def test_the_post_of_a_relay_that_is_killed(lossy, spool, start_relay, eventually):
    relay = start_relay(spool, url(lossy))
    relay.post(b'{"eventType": "START", "run": {"runId": "r"}, "job": {"namespace": "n", "name": "j"}}')
    with lossy.accept()[0] as connection:
        eventually(lambda: dropped(connection))
        relay.kill()
        assert arrives_late(connection) == b""
