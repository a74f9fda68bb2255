"""Answers the client. systemd holds the socket, and starts this when somebody connects."""

import json
import logging
import socket
import threading
from pathlib import Path
from typing import Any

from lineage_agent.base.shapes import need_keys, need_text
from lineage_agent.errors import AgentError
from lineage_agent.monitoring.monitor import config
from lineage_agent.monitoring.monitor.rounds import Monitor

log = logging.getLogger(__name__)

_MAX_REQUEST = 4096
_REQUEST_SECONDS = 10


def serve(listener: socket.socket, path: Path, idle_seconds: float = 5) -> None:
    """Ends when idle, so that it takes no memory between tasks and the next request gets the newest agent."""
    listener.settimeout(idle_seconds)
    busy: list[threading.Thread] = []
    while True:
        try:
            connection, _ = listener.accept()
        except TimeoutError:
            if not (busy := [thread for thread in busy if thread.is_alive()]):
                return
        else:
            busy.append(threading.Thread(target=_answer, args=(connection, path)))
            busy[-1].start()


def _answer(connection: socket.socket, path: Path) -> None:
    connection.settimeout(_REQUEST_SECONDS)
    try:
        with connection, connection.makefile("rb") as stream:
            try:
                answer = _work(json.loads(stream.readline(_MAX_REQUEST)), path)
            except (AgentError, ValueError) as error:
                answer = {"error": str(error)}
            connection.sendall(json.dumps(answer).encode() + b"\n")
    except OSError as error:
        log.warning("A caller did not wait for its answer: %s", error)


def _work(request: Any, path: Path) -> dict[str, Any]:
    request = need_keys(request, "The request", ("check", "canary", "dag"))
    need_text("dag", request.get("dag"), optional=True)
    monitor = Monitor(config.load(path), request.get("dag"))
    if "check" in request:
        need_text("The check's name", request["check"])
        results = monitor.tables([request["check"]])
    else:
        results = monitor.health(canary=bool(request.get("canary", True)))
    for result in results:
        log.info("%s", result)
    return {"results": [result.to_dict() for result in results]}
