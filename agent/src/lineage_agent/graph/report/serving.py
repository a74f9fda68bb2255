"""Answers the gateway, which has checked the login. The page is made when somebody asks for it."""

import logging
import socket
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from lineage_agent.base import files, on_demand

log = logging.getLogger(__name__)

_FRESH_SECONDS = 10
_CLIENT_SECONDS = 60
_NO_PAGE = b"The report cannot be made. On its host, read: journalctl -u lineage-monitor-report\n"


class Pages:
    """The last page is kept in `path`. It tells its own age, so it can stand in for one that is slow or fails."""

    def __init__(self, make: Callable[[], str], path: Path, patience: float = 10) -> None:
        self._make, self._path, self._patience = make, path, patience
        self._lock = threading.Lock()
        self._maker: threading.Thread | None = None

    @property
    def is_busy(self) -> bool:
        return bool(self._maker and self._maker.is_alive())

    def current(self) -> bytes | None:
        with self._lock:
            is_fresh = self._path.exists() and 0 <= time.time() - self._path.stat().st_mtime < _FRESH_SECONDS
            if not (is_fresh or self.is_busy):
                self._maker = threading.Thread(target=self._renew)
                self._maker.start()
        if self._maker:
            self._maker.join(self._patience if self._path.exists() else None)
        return self._path.read_bytes() if self._path.exists() else None

    def _renew(self) -> None:
        try:
            files.write(self._path, self._make().encode())
        except Exception:
            log.exception("The report cannot be made.")


def serve(listener: socket.socket, pages: Pages, idle_seconds: float = 5) -> None:
    on_demand.serve(listener, lambda connection: _answer(connection, pages), idle_seconds, lambda: pages.is_busy)


def _answer(connection: socket.socket, pages: Pages) -> None:
    connection.settimeout(_CLIENT_SECONDS)
    with suppress(OSError), connection:  # a browser that did not wait
        connection.recv(4096)  # the gateway always asks the same
        page = pages.current()
        status, kind, body = ("200 OK", "html", page) if page else ("503 Service Unavailable", "plain", _NO_PAGE)
        head = f"HTTP/1.0 {status}\r\nContent-Type: text/{kind}; charset=utf-8\r\nContent-Length: {len(body)}\r\n\r\n"
        connection.sendall(head.encode() + body)
