"""HTTP: turn a request into a call of one route, and its result into an answer."""

import gzip
import json
import logging
from collections.abc import Callable
from dataclasses import dataclass
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from socketserver import TCPServer
from typing import Any, NoReturn
from urllib.parse import parse_qsl, unquote, urlsplit

from .database import Database, Json
from .refusals import Refusal, not_found, server_error, unreadable

Answer = tuple[int, Json | str | None]
# Keyed by method and path. Each "*" in the path is one segment, passed on after the request.
Routes = dict[tuple[str, str], Callable[..., Answer]]


def _refuse_constant(name: str) -> NoReturn:
    raise ValueError(f"Non-standard token '{name}'")


@dataclass(frozen=True)
class Request:
    database: Database
    query: dict[str, str]
    headers: Message
    body: bytes

    def json(self) -> Json:
        if "Content-Type" in self.headers and self.headers.get_content_type() != "application/json":
            raise Refusal(415, {"code": 415, "message": "HTTP 415 Unsupported Media Type"})
        body = gzip.decompress(self.body) if self.headers["Content-Encoding"] == "gzip" else self.body
        try:
            document = json.loads(body or b"null", parse_constant=_refuse_constant)
        except (ValueError, RecursionError) as error:
            raise unreadable(str(error)) from error
        if document is None:
            raise Refusal(422, {"errors": ["The request body must not be null"]})
        if not isinstance(document, dict):
            raise unreadable("The body is not a JSON object")
        return document

    def number(self, name: str, default: int) -> int:
        try:
            value = int(self.query.get(name, default))
        except ValueError as error:
            raise not_found() from error
        if value < 0:
            raise Refusal(400, {"errors": [f"query param {name} must be greater than or equal to 0"]})
        return value

    def page(self) -> tuple[int, int]:
        return self.number("limit", 100), self.number("offset", 0)


class Server(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self, address: tuple[str, int], routes: Routes, database: Database) -> None:
        super().__init__(address, _Handler)
        self.routes = routes
        self.database = database

    def server_bind(self) -> None:
        # HTTPServer would look its own name up, which stalls the start on a network without DNS.
        TCPServer.server_bind(self)
        self.server_port = self.server_address[1]


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: Server

    def _respond(self) -> None:
        try:
            status, document = self._dispatch()
        except Refusal as refusal:
            status, document = refusal.status, refusal.body
        except Exception:
            logging.exception("Could not answer %s %s", self.command, self.path)
            status, document = 500, server_error().body
        self.send_response(status)
        self.send_header("X-Marquez-Stand-In", "true")
        body = b""
        if isinstance(document, str):
            body = document.encode()
            self.send_header("Content-Type", "text/plain")
        elif document is not None:
            body = json.dumps(document, default=str, separators=(",", ":")).encode()
            self.send_header("Content-Type", "application/json")
        elif status >= 400:
            body = f"<html><body><h2>HTTP ERROR {status}</h2></body></html>".encode()
            self.send_header("Content-Type", "text/html")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    do_GET = do_POST = do_PUT = do_DELETE = _respond

    def _dispatch(self) -> Answer:
        url = urlsplit(self.path)
        request = Request(self.server.database, dict(parse_qsl(url.query)), self.headers, self._body())
        segments = url.path.rstrip("/").split("/")
        refusal = not_found()
        for (method, path), route in self.server.routes.items():
            pattern = path.split("/")
            pairs = list(zip(pattern, segments, strict=False))
            if len(pattern) == len(segments) and all(wanted in ("*", given) for wanted, given in pairs):
                if method == self.command:
                    return route(request, *(unquote(given) for wanted, given in pairs if wanted == "*"))
                refusal = Refusal(405, {"code": 405, "message": "HTTP 405 Method Not Allowed"})
        raise refusal

    def _body(self) -> bytes:
        if self.headers["Transfer-Encoding"] != "chunked":
            return self.rfile.read(int(self.headers.get("Content-Length", 0)))
        chunks = []
        while size := int(self.rfile.readline().partition(b";")[0], 16):
            chunks.append(self.rfile.read(size))
            self.rfile.readline()
        while self.rfile.readline().strip():
            pass
        return b"".join(chunks)

    def log_message(self, format: str, *args: Any) -> None:
        logging.info(format, *args)
