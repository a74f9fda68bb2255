"""Answers on a socket that systemd holds, and for which it starts the service."""

import socket
import threading
from collections.abc import Callable

SYSTEMD_SOCKET = 3


def serve(
    listener: socket.socket,
    answer: Callable[[socket.socket], None],
    idle_seconds: float,
    is_busy: Callable[[], bool] = lambda: False,
) -> None:
    """Ends when idle, so that it takes no memory between requests and the next one gets the newest agent."""
    listener.settimeout(idle_seconds)
    busy: list[threading.Thread] = []
    while True:
        try:
            connection, _ = listener.accept()
        except TimeoutError:
            if not ((busy := [thread for thread in busy if thread.is_alive()]) or is_busy()):
                return
        else:
            busy.append(threading.Thread(target=answer, args=[connection]))
            busy[-1].start()
