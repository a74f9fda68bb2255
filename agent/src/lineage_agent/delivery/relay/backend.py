"""Posts events over one kept-alive connection."""

import copy
import http.client
import logging
import re
from contextlib import suppress
from pathlib import Path

from lineage_agent.base.web import FAULTS, Client, Endpoint
from lineage_agent.delivery.relay.failure import OTHER_NAMESPACE, Blame, Failure
from lineage_agent.errors import AgentError

log = logging.getLogger(__name__)

_MAX_ANSWER_BYTES = 64 * 1024
_MAX_RETRY_AFTER = 300
_WEB_PAGE = re.compile(rb"\s*<(!doctype html|html)", re.IGNORECASE)


class Backend:
    def __init__(
        self, endpoint: Endpoint, timeout: float, token_file: Path | None = None, ca_cert: Path | None = None
    ) -> None:
        self._client = Client(endpoint, timeout, token_file, ca_cert)
        self._connection: http.client.HTTPConnection | None = None
        self._response: http.client.HTTPResponse | None = None

    def another(self) -> "Backend":
        """One with a connection of its own, which shares this one's token and CA as they are rotated."""
        other = copy.copy(self)
        other._connection = other._response = None
        return other

    def post(self, body: bytes) -> Failure | None:
        """None means that the backend took the event."""
        if self._connection:
            try:
                return self._exchange(self._connection, body)
            except FAULTS as error:
                self.close()
                # Servers close idle connections. Anything but a timeout deserves a new one at once.
                if isinstance(error, TimeoutError):
                    return self._failure(error, connected=True)
        connection = None
        try:
            connection = self._connection = self._client.connect()
            return self._exchange(connection, body)
        except FAULTS as error:
            self.close()
            return self._failure(error, connected=connection is not None)

    def close(self) -> None:
        if self._response:
            self._response.close()
            self._response = None
        if self._connection:
            self._connection.close()
            self._connection = None

    def _exchange(self, connection: http.client.HTTPConnection, body: bytes) -> Failure | None:
        # A server may refuse a large event and hang up before it is all sent. Its answer says why.
        with suppress(BrokenPipeError, ConnectionResetError):
            connection.send(b"%sContent-Length: %d\r\n\r\n%s" % (self._head(), len(body), body))
        # Kept for the next answer, unless this one uses it up by being parsed.
        response = self._response = self._response or http.client.HTTPResponse(connection.sock, method="POST")
        if _is_plain_success(received := response.fp.peek()):
            response.fp.read(len(received))
            return None
        self._response = None
        with response:
            response.begin()
            answer = response.read(_MAX_ANSWER_BYTES)
            if response.will_close or not response.isclosed():
                self.close()
        return self._classify(response, answer)

    def _head(self) -> bytes:
        target, headers = self._client.envelope(self._client.url.target, has_body=True)
        lines = [f"POST {target} HTTP/1.1", *(f"{name}: {value}" for name, value in headers.items()), ""]
        return "\r\n".join(lines).encode()

    def _classify(self, response: http.client.HTTPResponse, answer: bytes) -> Failure | None:
        status = response.status
        if 200 <= status < 300:
            if not _WEB_PAGE.match(answer):
                return None
            message = f"HTTP {status} with a web page, such as a login form. Give the connection the API's own URL."
            return Failure("redirect", Blame.CONNECTION, message, status)
        if status == 403 and OTHER_NAMESPACE.encode() in answer:
            return Failure("unauthorized", Blame.EVENT, f"HTTP 403. {OTHER_NAMESPACE} of this event.", status)
        if status in (401, 403):
            # No detail: such answers may quote part of the token, and producers can read this message.
            self._reload()
            return Failure.of_status(status, "")
        if location := response.getheader("Location"):
            detail = "It points to " + re.sub(r"//[^/]*@", "//", location.partition("?")[0])
        else:
            detail = re.sub(r"<[^<>]*>", " ", answer.decode(errors="replace"))
        wait = response.getheader("Retry-After", "").strip()
        retry_after = min(int(wait), _MAX_RETRY_AFTER) if re.fullmatch(r"[0-9]{1,9}", wait) else 0
        return Failure.of_status(status, self._client.printable(detail), retry_after)

    def _failure(self, error: Exception, connected: bool) -> Failure:
        found = self._client.diagnose(error, connected)
        if found.kind == "tls":
            self._reload()
            return Failure("tls", Blame.CONNECTION, str(found))
        blame = Blame.UNCLEAR if connected else Blame.CONNECTION
        return Failure(found.kind, blame, str(found), may_still_land=connected)

    def _reload(self) -> None:
        try:
            self._client.reload()
        except AgentError as error:
            log.warning("%s", error)


def _is_plain_success(received: bytes) -> bool:
    """Whether this is the whole of the usual answer. Parsing its headers would cost more than the exchange."""
    head = received.lower()
    return (
        head.startswith((b"http/1.1 201 ", b"http/1.1 200 "))
        and head.find(b"\r\n\r\n") == len(head) - 4
        and b"\r\ncontent-length: 0\r\n" in head
        and b"close" not in head
        and b"transfer-encoding" not in head
    )
