"""The HTTP server of the relay and the agent's other services.

Spark and Trino post each event once. So a connection serves one request, as a kept one may be dead by the next,
idle ones never keep a new one out, and a stop answers what has been accepted.
"""

import logging
import resource
import signal
import socket
import time
from collections.abc import Sequence
from typing import Any
from wsgiref.types import WSGIApplication

from waitress import wasyncore
from waitress.channel import HTTPChannel
from waitress.server import BaseWSGIServer, create_server
from waitress.task import WSGITask

from lineage_agent.delivery.relay import sockets
from lineage_agent.delivery.spool.layout import MAX_EVENT_BYTES

_MOST_FILES = 4096
_BACKLOG = 4096
# Room for the framing of chunks. Bodies stay in memory, because a full disk must get a proper answer.
_LARGEST_BODY = MAX_EVENT_BYTES + 1024**2
_IDLE_SECONDS = 1.0
# Below the 10 s for which an engine waits, since new connections wait meanwhile.
_STOP_SECONDS = 3.0


class _Task(WSGITask):
    def build_response_header(self) -> bytes:
        # WSGI forbids an application to set this header.
        request: Any = self.request
        request.headers["CONNECTION"] = "close"
        return super().build_response_header()


class _Channel(HTTPChannel):
    task_class = _Task


class Server:
    def __init__(
        self,
        application: WSGIApplication,
        listeners: Sequence[socket.socket],
        accepted: Sequence[socket.socket] = (),
        threads: int = 4,
    ) -> None:
        # It warns whenever a request waits for a thread, which any burst causes.
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)
        self._map: dict[int, Any] = {}
        self._limit = _raise_file_limit() // 2
        self._deadline: float | None = None
        create_server(
            application,
            map=self._map,
            sockets=list(listeners),
            ident="lineage-agent",
            threads=threads,
            backlog=_BACKLOG,
            connection_limit=self._limit,
            max_request_body_size=_LARGEST_BODY,
            inbuf_overflow=_LARGEST_BODY + 1,
        )
        self._listeners: list[Any] = [item for item in self._map.values() if isinstance(item, BaseWSGIServer)]
        for listener in self._listeners:
            listener.channel_class = _Channel
        for connection in accepted:
            _Channel(self._listeners[0], connection, ("127.0.0.1", 0), self._listeners[0].adj, map=self._map)

    def run_as_service(self) -> None:
        """Until a signal ends it."""
        for number in (signal.SIGTERM, signal.SIGINT):
            signal.signal(number, lambda *_: self.stop(_STOP_SECONDS))
        sockets.announce([], [])
        self.run()

    def run(self) -> None:
        while self._deadline is None:
            if len(self._map) >= self._limit:
                self._close_idle()
            self._turn(1)
        # What connects from now on waits in the socket, which systemd holds, for the next process.
        for listener in self._listeners:
            listener.accepting = False
        while self._channels() and time.monotonic() < self._deadline:
            self._turn(0.05)

    def stop(self, patience: float) -> None:
        self._deadline = time.monotonic() + patience
        self._listeners[0].pull_trigger()

    def _turn(self, timeout: float) -> None:
        # select() fails on a descriptor above 1023.
        wasyncore.loop(timeout, use_poll=True, map=self._map, count=1)

    def _channels(self) -> list[_Channel]:
        return [item for item in self._map.values() if isinstance(item, _Channel)]

    def _close_idle(self) -> None:
        for channel in self._channels():
            if not channel.requests and channel.last_activity < time.time() - _IDLE_SECONDS:
                channel.handle_close()


def _raise_file_limit() -> int:
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = min(_MOST_FILES, hard)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, wanted), hard))
    return wanted
