"""Posts events over one kept-alive connection."""

import http.client
import logging
import re
import ssl
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from lineage_agent.errors import AgentError
from lineage_agent.relay.endpoint import Endpoint
from lineage_agent.relay.failure import Blame, Failure

log = logging.getLogger(__name__)

_MAX_ANSWER_BYTES = 64 * 1024
_MAX_RETRY_AFTER = 300
_WEB_PAGE = re.compile(rb"\s*<(!doctype html|html)", re.IGNORECASE)


class Backend:
    def __init__(
        self, endpoint: Endpoint, timeout: float, token_file: Path | None = None, ca_cert: Path | None = None
    ) -> None:
        self._endpoint = endpoint
        self._timeout = timeout
        self._token_file = token_file
        self._ca_cert = ca_cert
        self._proxy = endpoint.proxy()
        self._connection: http.client.HTTPConnection | None = None
        self._response: http.client.HTTPResponse | None = None
        self._authorization = self._read_authorization()
        self._head = self._build_head()
        self._tls = self._read_trust()

    def post(self, body: bytes, meanwhile: Callable[[], None] | None = None) -> Failure | None:
        """None means that the backend took the event. `meanwhile` runs while the backend works on it."""
        if self._connection:
            try:
                return self._exchange(self._connection, body, meanwhile)
            except (OSError, http.client.HTTPException) as error:
                self.close()
                # Servers close idle connections. Anything but a timeout deserves a new one at once.
                if isinstance(error, TimeoutError):
                    return self._failure(error, connected=True)
        connection = None
        try:
            connection = self._connection = self._connect()
            return self._exchange(connection, body, meanwhile)
        except (OSError, http.client.HTTPException) as error:
            self.close()
            return self._failure(error, connected=connection is not None)

    def close(self) -> None:
        if self._response:
            self._response.close()
            self._response = None
        if self._connection:
            self._connection.close()
            self._connection = None

    def _connect(self) -> http.client.HTTPConnection:
        endpoint, hop = self._endpoint, self._proxy or self._endpoint
        connection: http.client.HTTPConnection
        if endpoint.scheme == "https":
            connection = http.client.HTTPSConnection(hop.host, hop.port, timeout=self._timeout, context=self._tls)
            if self._proxy:
                headers = {"Proxy-Authorization": hop.basic_auth} if hop.basic_auth else {}
                connection.set_tunnel(endpoint.host, endpoint.port, headers)
        else:
            connection = http.client.HTTPConnection(hop.host, hop.port, timeout=self._timeout)
        try:
            connection.connect()
        except BaseException:
            connection.close()
            raise
        return connection

    def _exchange(
        self, connection: http.client.HTTPConnection, body: bytes, meanwhile: Callable[[], None] | None
    ) -> Failure | None:
        # A server may refuse a large event and hang up before it is all sent. Its answer says why.
        with suppress(BrokenPipeError, ConnectionResetError):
            connection.send(b"%sContent-Length: %d\r\n\r\n%s" % (self._head, len(body), body))
        if meanwhile:
            meanwhile()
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
        return self._judge(response, answer)

    def _build_head(self) -> bytes:
        endpoint = self._endpoint
        target = endpoint.target
        headers = {
            "Host": endpoint.authority,
            "Content-Type": "application/json",
            "Accept-Encoding": "identity",
            "User-Agent": "lineage-agent",
            "Authorization": self._authorization,
        }
        if self._proxy and endpoint.scheme == "http":
            target = f"http://{endpoint.authority}{target}"
            headers["Proxy-Authorization"] = self._proxy.basic_auth
        lines = [f"POST {target} HTTP/1.1", *(f"{name}: {value}" for name, value in headers.items() if value), ""]
        return "\r\n".join(lines).encode()

    def _judge(self, response: http.client.HTTPResponse, answer: bytes) -> Failure | None:
        status = response.status
        if 200 <= status < 300:
            if not _WEB_PAGE.match(answer):
                return None
            message = f"HTTP {status} with a web page, such as a login form. Give the connection the API's own URL."
            return Failure("redirect", Blame.CONNECTION, message, status)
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
        return Failure.of_status(status, self._printable(detail), retry_after)

    def _failure(self, error: Exception, connected: bool) -> Failure:
        where = self._endpoint.authority + (f" through the proxy {self._proxy.authority}" if self._proxy else "")
        blame = Blame.UNCLEAR if connected else Blame.CONNECTION
        if isinstance(error, TimeoutError):
            message = f"No answer from {where} within {self._timeout:g} s."
            return Failure("timeout", blame, message, may_still_land=connected)
        detail = self._printable(str(error) or type(error).__name__)
        if isinstance(error, ssl.SSLError) and not isinstance(error, ssl.SSLEOFError):
            self._reload()
            message = f"TLS with {where} failed: {detail}. Check the connection's URL and CA certificate."
            return Failure("tls", Blame.CONNECTION, message)
        return Failure("unreachable", blame, f"Cannot reach {where}: {detail}", may_still_land=connected)

    def _printable(self, detail: str) -> str:
        for secret in (self._authorization, self._proxy and self._proxy.basic_auth, self._endpoint.query):
            if secret:
                detail = detail.replace(secret.rpartition(" ")[2], "***")
        return "".join(filter(str.isprintable, " ".join(detail.split())[:300]))

    def _reload(self) -> None:
        """Pick up a token or a CA that has been rotated."""
        try:
            self._authorization = self._read_authorization()
            self._head = self._build_head()
            self._tls = self._read_trust()
        except AgentError as error:
            log.warning("%s", error)

    def _read_authorization(self) -> str | None:
        if self._token_file is None:
            return self._endpoint.basic_auth
        try:
            token = self._token_file.read_bytes().strip()
        except OSError as error:
            raise AgentError(f"Cannot read --token-file {self._token_file}: {error.strerror}.") from None
        if not re.fullmatch(rb"[ -~]+", token):
            raise AgentError(f"--token-file {self._token_file} must hold the token alone, as one line of ASCII.")
        return f"Bearer {token.decode()}"

    def _read_trust(self) -> ssl.SSLContext | None:
        if self._endpoint.scheme != "https":
            return None
        context = ssl.create_default_context()
        # Python 3.13 turns the first on, and then refuses many company CAs that curl and older Pythons accept.
        context.verify_flags = context.verify_flags & ~ssl.VERIFY_X509_STRICT | ssl.VERIFY_X509_PARTIAL_CHAIN
        if self._ca_cert:
            try:
                context.load_verify_locations(self._ca_cert)
            except OSError as error:
                raise AgentError(f"--ca-cert {self._ca_cert} is no readable PEM certificate: {error}") from None
        return context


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
