"""A small WSGI application, and the route that takes an event, for the agent's services."""

import gzip
import json
import logging
import zlib
from collections.abc import Callable
from http import HTTPStatus
from pathlib import Path
from typing import NamedTuple
from wsgiref.types import StartResponse, WSGIEnvironment

from lineage_agent.base.events import InvalidEventError, Json, parse
from lineage_agent.delivery.relay import secrets
from lineage_agent.delivery.spool.layout import MAX_EVENT_BYTES
from lineage_agent.spool.writer import DroppedError, write_event

log = logging.getLogger(__name__)


class Answer(NamedTuple):
    status: int
    body: bytes
    content_type: str = "application/json"
    headers: tuple[tuple[str, str], ...] = ()


Table = dict[str, tuple[str, Callable[[WSGIEnvironment], Answer]]]  # by path, the method and its handler


class RefusedError(Exception):
    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


class Routes:
    def __init__(self, routes: Table) -> None:
        self._routes = routes

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> list[bytes]:
        headers = []
        method, handler = self._routes.get(environ["PATH_INFO"].rstrip("/"), ("", None))
        if handler is None:
            answer = as_json(404, {"error": f"no such route; there are {', '.join(self._routes)}"})
        elif environ["REQUEST_METHOD"] != method:
            answer = as_json(405, {"error": f"this route takes {method}"})
            headers.append(("Allow", method))
        else:
            try:
                answer = handler(environ)
            except RefusedError as refusal:
                log.warning("Refused a %s with %d: %s", method, refusal.status, refusal)
                answer = as_json(refusal.status, {"error": str(refusal)})
        headers += [("Content-Type", answer.content_type), ("Content-Length", str(len(answer.body))), *answer.headers]
        start_response(f"{answer.status} {HTTPStatus(answer.status).phrase}", headers)
        return [answer.body]


def take_event(spool: Path, environ: WSGIEnvironment) -> Answer:
    try:
        event = parse(read_body(environ))
        secrets.mask(event)
        write_event(spool, event.body)
    except InvalidEventError as error:
        raise RefusedError(400, str(error)) from None
    except DroppedError as error:
        raise RefusedError(507, f"dropped the event: {error}") from None
    return as_json(201, {})


def read_body(environ: WSGIEnvironment) -> bytes:
    encoding = environ.get("HTTP_CONTENT_ENCODING", "").strip().lower()
    stream = environ["wsgi.input"]
    body: bytes
    if encoding in ("", "identity"):
        body = stream.read(MAX_EVENT_BYTES + 1)
    elif encoding in ("gzip", "x-gzip"):
        try:
            body = gzip.GzipFile(fileobj=stream, mode="rb").read(MAX_EVENT_BYTES + 1)
        except (OSError, EOFError, zlib.error):
            raise RefusedError(400, "Content-Encoding says gzip, but the body is no complete gzip stream") from None
    else:
        raise RefusedError(415, "the Content-Encoding is not supported; send the event plain or with gzip")
    if len(body) > MAX_EVENT_BYTES:
        raise RefusedError(413, f"the event is larger than {MAX_EVENT_BYTES} bytes; emit smaller facets")
    return body


def as_json(status: int, content: Json) -> Answer:
    return Answer(status, json.dumps(content).encode() + b"\n")
