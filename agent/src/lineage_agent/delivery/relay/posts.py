"""Threads that each post one event at a time. Everything else about delivery happens on the sender's thread."""

import threading
import time
from collections.abc import Callable
from queue import SimpleQueue
from typing import NamedTuple, Protocol

from lineage_agent.delivery.relay.backend import Backend
from lineage_agent.delivery.relay.failure import Failure


class Answered(NamedTuple):
    number: int
    failure: Failure | None
    seconds: float


class Poster(Protocol):
    def start(self, number: int, body: bytes) -> None: ...
    def answered(self) -> list[Answered]: ...


_Inbox = SimpleQueue[tuple[int, bytes]]


class Posts:
    """Not an executor, whose threads would keep a stopping relay alive for as long as the backend hangs."""

    def __init__(self, backend: Backend, wake: Callable[[], None]) -> None:
        self._backend = backend
        self._wake = wake
        self._idle: list[_Inbox] = []
        self._busy = 0
        self._done: SimpleQueue[tuple[_Inbox, Answered | Exception]] = SimpleQueue()

    def start(self, number: int, body: bytes) -> None:
        if not self._idle:
            self._idle.append(SimpleQueue())
            threading.Thread(target=self._work, args=(self._idle[-1], self._backend.another()), daemon=True).start()
        # The one that was used last, whose connection is the most likely to be open.
        self._idle.pop().put((number, body))
        self._busy += 1

    def answered(self) -> list[Answered]:
        return [self._next() for _ in range(self._done.qsize())]

    def abandon(self) -> None:
        """Wait for the posts in flight, and drop their answers."""
        while self._busy:
            self._next()

    def _next(self) -> Answered:
        inbox, result = self._done.get()
        self._idle.append(inbox)
        self._busy -= 1
        if isinstance(result, Exception):
            raise result
        return result

    def _work(self, inbox: _Inbox, backend: Backend) -> None:
        while True:
            self._done.put((inbox, _post(backend, *inbox.get())))
            self._wake()


def _post(backend: Backend, number: int, body: bytes) -> Answered | Exception:
    began = time.monotonic()
    try:
        return Answered(number, backend.post(body), time.monotonic() - began)
    except Exception as error:
        return error
