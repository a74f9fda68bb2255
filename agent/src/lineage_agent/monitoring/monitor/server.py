"""Answers the client. systemd holds the socket, and starts this when somebody connects."""

import json
import logging
import socket
from pathlib import Path
from typing import Any

from lineage_agent.base import on_demand
from lineage_agent.base.shapes import need_keys, need_text
from lineage_agent.errors import AgentError
from lineage_agent.monitoring.monitor import config
from lineage_agent.monitoring.monitor.rounds import Monitor

log = logging.getLogger(__name__)

_MAX_REQUEST = 4096
_REQUEST_SECONDS = 10


def serve(listener: socket.socket, path: Path, idle_seconds: float = 5) -> None:
    on_demand.serve(listener, lambda connection: _answer(connection, path), idle_seconds)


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
