"""The relay's HTTP routes, as a WSGI application."""

import gzip
import json
import logging
import zlib
from collections.abc import Callable
from http import HTTPStatus
from typing import NamedTuple
from urllib.parse import parse_qsl
from wsgiref.types import StartResponse, WSGIEnvironment

from lineage_agent.events import InvalidEventError, Json, parse
from lineage_agent.relay import metrics
from lineage_agent.relay.endpoint import LINEAGE_PATH
from lineage_agent.relay.receipts import Receipts
from lineage_agent.relay.rewrite import Rewriter
from lineage_agent.relay.state import State
from lineage_agent.spool.layout import MAX_EVENT_BYTES, Spool
from lineage_agent.spool.writer import DroppedError, write_event

log = logging.getLogger(__name__)


class _Answer(NamedTuple):
    status: int
    body: bytes
    content_type: str = "application/json"


class _RefusedError(Exception):
    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


class Api:
    def __init__(self, state: State, receipts: Receipts, rewriter: Rewriter, wake: Callable[[], None]) -> None:
        self._state = state
        self._receipts = receipts
        self._rewriter = rewriter
        self._wake = wake
        self._routes: dict[str, tuple[str, Callable[[WSGIEnvironment], _Answer]]] = {
            LINEAGE_PATH: ("POST", self._take_event),
            "/status": ("GET", lambda _: _json(200, state.status())),
            "/metrics": ("GET", lambda _: _Answer(200, metrics.render(state.status()), metrics.CONTENT_TYPE)),
            "/receipts": ("GET", self._find_receipts),
        }

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> list[bytes]:
        headers = []
        method, handler = self._routes.get(environ["PATH_INFO"].rstrip("/"), ("", None))
        if handler is None:
            answer = _json(404, {"error": f"no such route; there are {', '.join(self._routes)}"})
        elif environ["REQUEST_METHOD"] != method:
            answer = _json(405, {"error": f"this route takes {method}"})
            headers.append(("Allow", method))
        else:
            try:
                answer = handler(environ)
            except _RefusedError as refusal:
                log.warning("Refused a %s with %d: %s", method, refusal.status, refusal)
                answer = _json(refusal.status, {"error": str(refusal)})
        headers += [("Content-Type", answer.content_type), ("Content-Length", str(len(answer.body)))]
        start_response(f"{answer.status} {HTTPStatus(answer.status).phrase}", headers)
        return [answer.body]

    def _take_event(self, environ: WSGIEnvironment) -> _Answer:
        body = _read_body(environ)
        try:
            parse(body)
            write_event(self._state.spool, body)
        except InvalidEventError as error:
            raise _RefusedError(400, str(error)) from None
        except DroppedError as error:
            raise _RefusedError(507, f"dropped the event: {error}") from None
        self._wake()
        return _json(201, {})

    def _find_receipts(self, environ: WSGIEnvironment) -> _Answer:
        query = dict(parse_qsl(environ.get("QUERY_STRING", "")))
        if query.keys().isdisjoint(("run_id", "mentions")) and not {"dag_id", "dag_run_id"} <= query.keys():
            raise _RefusedError(400, "give run_id, mentions, or dag_id and dag_run_id")
        with Spool(self._state.spool) as spool:
            self._receipts.look_ahead(spool, self._rewriter)
        if "mentions" in query:
            return _json(200, {"events": self._receipts.mentioning(query["mentions"])})
        if "run_id" in query:
            return _json(200, {"events": self._receipts.of_run(query["run_id"])})
        return _json(200, {"events": self._receipts.of_dag_run(query["dag_id"], query["dag_run_id"])})


def _read_body(environ: WSGIEnvironment) -> bytes:
    encoding = environ.get("HTTP_CONTENT_ENCODING", "").strip().lower()
    stream = environ["wsgi.input"]
    body: bytes
    if encoding in ("", "identity"):
        body = stream.read(MAX_EVENT_BYTES + 1)
    elif encoding in ("gzip", "x-gzip"):
        try:
            body = gzip.GzipFile(fileobj=stream, mode="rb").read(MAX_EVENT_BYTES + 1)
        except (OSError, EOFError, zlib.error):
            raise _RefusedError(400, "Content-Encoding says gzip, but the body is no complete gzip stream") from None
    else:
        raise _RefusedError(415, "the Content-Encoding is not supported; send the event plain or with gzip")
    if len(body) > MAX_EVENT_BYTES:
        raise _RefusedError(413, f"the event is larger than {MAX_EVENT_BYTES} bytes; emit smaller facets")
    return body


def _json(status: int, content: Json) -> _Answer:
    return _Answer(status, json.dumps(content).encode() + b"\n")
