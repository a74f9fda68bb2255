"""The agent's one way to speak HTTP, and its one TLS policy. Standard library only.

No redirect is ever followed, so a credential reaches nobody but the server that was named.
"""

import base64
import http.client
import ipaddress
import re
import socket
import ssl
import struct
from contextlib import closing, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal, NamedTuple, Self
from urllib import request
from urllib.parse import SplitResult, quote, unquote, urlsplit

from lineage_agent.base.shapes import StrPath
from lineage_agent.errors import AgentError

LINEAGE_PATH = "/api/v1/lineage"
FAULTS = (OSError, http.client.HTTPException)

_PORTS = {"http": 80, "https": 443}
_SAFE_IN_TARGET = "/%:@!$&'()*+,;=?"


def tls_context(ca_cert: StrPath | None = None) -> ssl.SSLContext:
    """Trusts the system's CAs and each certificate in the file, an intermediate too. Names are always checked."""
    context = ssl.create_default_context()
    context.minimum_version = ssl.TLSVersion.TLSv1_2
    # Python 3.13 turns the first on, and then refuses many company CAs that curl and older Pythons accept.
    context.verify_flags = context.verify_flags & ~ssl.VERIFY_X509_STRICT | ssl.VERIFY_X509_PARTIAL_CHAIN
    if ca_cert:
        try:
            context.load_verify_locations(ca_cert)
        except OSError as error:
            raise AgentError(f"The CA file {ca_cert} is no readable PEM certificate: {error}") from None
    return context


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def escaped(target: str) -> str:
    return quote(target, _SAFE_IN_TARGET)


@dataclass(frozen=True)
class Url:
    scheme: str
    host: str
    port: int
    authority: str
    path: str
    query: str = field(repr=False)
    basic_auth: str | None = field(repr=False)

    @classmethod
    def parse(cls, url: str, source: str) -> Self:
        try:
            parts = urlsplit(url.strip())
            host = (parts.hostname or "").encode("idna").decode()
            port = parts.port or _PORTS[parts.scheme]
            if parts.scheme not in _PORTS or not host or " " in host or not host.isprintable():
                raise ValueError
        except (ValueError, KeyError):
            # The value is not shown, as it may hold a password.
            raise AgentError(f"{source} is no HTTP URL. Write it like https://lineage.example.com:5000.") from None
        authority = (f"[{host}]" if ":" in host else host) + (f":{port}" if parts.port else "")
        return cls(parts.scheme, host, port, authority, escaped(parts.path), escaped(parts.query), _basic_auth(parts))

    @property
    def target(self) -> str:
        return (self.path or "/") + (f"?{self.query}" if self.query else "")

    @property
    def public_url(self) -> str:
        """Without the user, the password and the query, any of which may be a secret."""
        return f"{self.scheme}://{self.authority}{self.path}"

    @property
    def is_exposed(self) -> bool:
        """Whether what is sent there crosses a network unencrypted."""
        return self.scheme == "http" and not is_loopback(self.host)

    def proxy(self) -> "Url | None":
        proxies = request.getproxies_environment()
        url = proxies.get(self.scheme)
        if not url or self._bypasses(proxies.get("no", "")):
            return None
        source = f"{self.scheme}_proxy"
        proxy = Url.parse(url if "://" in url else f"http://{url}", source)
        if proxy.scheme != "http":
            raise AgentError(f"{source} names a proxy that speaks TLS itself. Use its http:// address.")
        return proxy

    def _bypasses(self, no_proxy: str) -> bool:
        for entry in no_proxy.split(","):
            with suppress(ValueError):
                if ipaddress.ip_address(self.host) in ipaddress.ip_network(entry.strip(), strict=False):
                    return True
        return is_loopback(self.host) or bool(request.proxy_bypass(self.authority))


class Endpoint(Url):
    """Where a connection's events go."""

    @classmethod
    def parse(cls, url: str, source: str = "--url", path: str = LINEAGE_PATH) -> Self:
        """`path` is added to the URL, unless that ends in it. A slash at its end is kept: some servers need it."""
        base = super().parse(url, source)
        below = "/" + escaped(path.lstrip("/"))
        return replace(base, path=base.path.rstrip("/").removesuffix(below.rstrip("/")) + below)


class Answer(NamedTuple):
    status: int
    body: bytes


class NoAnswerError(AgentError):
    """With `connected`, the server may have the request all the same. `reason` is the cause without the address."""

    def __init__(
        self, message: str, kind: Literal["timeout", "tls", "unreachable"], reason: str, connected: bool
    ) -> None:
        super().__init__(message)
        self.kind, self.reason, self.connected = kind, reason, connected


class Client:
    """Talks to one server. A basic login goes in the URL, and a bearer token in a file."""

    def __init__(
        self, url: Url, timeout: float, token_file: Path | None = None, ca_cert: StrPath | None = None
    ) -> None:
        self.url = url
        self._timeout = timeout
        self._token_file = token_file
        self._ca_cert = ca_cert
        self._proxy = url.proxy()
        self.reload()

    def reload(self) -> None:
        """Picks up a token or a CA that has been rotated."""
        self._authorization = self._read_token(self._token_file) if self._token_file else self.url.basic_auth
        self._tls = tls_context(self._ca_cert) if self.url.scheme == "https" else None

    def request(
        self,
        method: str,
        target: str | None = None,
        body: bytes | None = None,
        limit: int | None = None,
        headers: dict[str, str] | None = None,
    ) -> Answer:
        """One exchange, on its own connection. A body is JSON by default, and at most `limit` bytes are read."""
        connected = False
        try:
            with closing(self.connect()) as connection:
                connected, sock = True, connection.sock
                target, usual = self.envelope(target or self.url.target, has_body=body is not None)
                connection.request(method, target, body, usual | (headers or {}))
                with connection.getresponse() as response:
                    _reset_on_close(sock, False)
                    return Answer(response.status, response.read(limit))
        except FAULTS as error:
            raise self.diagnose(error, connected) from None

    def connect(self) -> http.client.HTTPConnection:
        url, hop = self.url, self._proxy or self.url
        connection: http.client.HTTPConnection
        if url.scheme == "https":
            connection = http.client.HTTPSConnection(hop.host, hop.port, timeout=self._timeout, context=self._tls)
            if self._proxy:
                headers = {"Proxy-Authorization": hop.basic_auth} if hop.basic_auth else {}
                connection.set_tunnel(url.host, url.port, headers)
        else:
            connection = http.client.HTTPConnection(hop.host, hop.port, timeout=self._timeout)
        try:
            connection.connect()
            _reset_on_close(connection.sock, True)
        except BaseException:
            connection.close()
            raise
        return connection

    def envelope(self, target: str, has_body: bool) -> tuple[str, dict[str, str]]:
        """A request's target and headers, as the next hop needs them."""
        headers = {
            "Host": self.url.authority,
            "Content-Type": "application/json" if has_body else None,
            "Accept-Encoding": "identity",
            "User-Agent": "lineage-agent",
            "Authorization": self._authorization,
        }
        if self._proxy and self.url.scheme == "http":
            target = f"http://{self.url.authority}{target}"
            headers["Proxy-Authorization"] = self._proxy.basic_auth
        return target, {name: value for name, value in headers.items() if value}

    def diagnose(self, error: Exception, connected: bool) -> NoAnswerError:
        where = self.url.authority + (f" through the proxy {self._proxy.authority}" if self._proxy else "")
        if isinstance(error, TimeoutError):
            message = f"No answer from {where} within {self._timeout:g} s."
            return NoAnswerError(message, "timeout", "timed out", connected)
        detail = self.printable(str(error) or type(error).__name__)
        # Only the system's words: a server's may repeat the path, which is all of a webhook's secret.
        reason = getattr(error, "strerror", None) or type(error).__name__
        if isinstance(error, ssl.SSLError) and not isinstance(error, ssl.SSLEOFError):
            message = f"TLS with {where} failed: {detail}. Check the connection's URL and CA certificate."
            return NoAnswerError(message, "tls", reason, connected)
        return NoAnswerError(f"Cannot reach {where}: {detail}", "unreachable", reason, connected)

    def printable(self, detail: str) -> str:
        """A server's words on one short line, without the credentials that it was sent."""
        for secret in (self._authorization, self._proxy and self._proxy.basic_auth, self.url.query):
            if secret:
                detail = detail.replace(secret.rpartition(" ")[2], "***")
        return "".join(filter(str.isprintable, " ".join(detail.split())[:300]))

    @staticmethod
    def _read_token(path: Path) -> str:
        try:
            token = path.read_bytes().strip()
        except OSError as error:
            raise AgentError(f"Cannot read --token-file {path}: {error.strerror}.") from None
        if not re.fullmatch(rb"[ -~]+", token):
            raise AgentError(f"--token-file {path} must hold the token alone, as one line of ASCII.")
        return f"Bearer {token.decode()}"


def _reset_on_close(sock: socket.socket, reset: bool) -> None:
    """A reset discards what has not arrived, even when the process is killed.

    After a plain close the kernel keeps sending it. When a cut network is back, an abandoned request would then land
    after later ones, such as a START after its run's end.
    """
    sock.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", reset, 0))


def _basic_auth(parts: SplitResult) -> str | None:
    if parts.username is None:
        return None
    return "Basic " + base64.b64encode(unquote(f"{parts.username}:{parts.password or ''}").encode()).decode()
