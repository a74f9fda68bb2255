"""A JSON client that follows no redirect and keeps loopback away from proxies."""

from __future__ import annotations

import base64
import http.client
import ipaddress
import json
import ssl
import urllib.error
import urllib.request
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote, urlencode, urlsplit

from .clock import Deadline
from .errors import BrokenHop, Hop

MAX_ANSWER_BYTES = 64 * 2**20
# The floor leaves time for the requests that explain why a deadline passed.
MIN_REQUEST_SECONDS = 3.0
# The ceiling outlasts the 30 s that Marquez waits for its database, so that its 500 is seen.
MAX_REQUEST_SECONDS = 35.0


@dataclass(frozen=True)
class Answer:
    status: int
    text: str

    @property
    def data(self) -> dict[str, Any]:
        """The body as a JSON object, or an empty one."""
        try:
            value = json.loads(self.text)
        except (ValueError, RecursionError):
            return {}
        return value if isinstance(value, dict) else {}

    def __str__(self) -> str:
        return f"HTTP {self.status} {excerpt(self.text, 200)}".strip()


def excerpt(text: str, length: int = 400) -> str:
    """One line, cut between words: half a secret would escape Ansible's masking."""
    line = " ".join(text.split())
    return line if len(line) <= length else line[:length].rpartition(" ")[0] + " ..."


def segment(name: str) -> str:
    return quote(name, safe="")


def dig(value: Any, *keys: str) -> Any:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.rstrip(".").rpartition(".")[2] == "localhost"


class _NoRedirect(urllib.request.HTTPRedirectHandler):
    def redirect_request(self, *args: Any, **kwargs: Any) -> None:
        return None


class Client:
    """Talks to the service that the module's option `option` describes. Failures to reach it name `hop`."""

    def __init__(self, option: str, settings: Mapping[str, Any], hop: Hop, deadline: Deadline) -> None:
        self.url: str = settings["url"].rstrip("/")
        self.authorization = _authorization(option, settings)
        self._option = option
        self._hop = hop
        self._deadline = deadline
        self._opener = urllib.request.build_opener(
            urllib.request.ProxyHandler({} if is_loopback(_host(option, self.url)) else None),
            urllib.request.HTTPSHandler(context=_trust(option, settings.get("ca_cert"), self.url)),
            _NoRedirect,
        )

    def request(
        self,
        method: str,
        path: str,
        query: Mapping[str, Any] | None = None,
        body: Any = None,
        headers: Mapping[str, str] | None = None,
    ) -> Answer:
        """A body of bytes goes as it is, and any other as JSON."""
        request = urllib.request.Request(
            self.url + path + (f"?{urlencode(query)}" if query else ""),
            data=body if body is None or isinstance(body, bytes) else json.dumps(body).encode(),
            headers={"Accept": "application/json", "Content-Type": "application/json", **(headers or {})},
            method=method,
        )
        if self.authorization:
            request.add_header("Authorization", self.authorization)
        try:
            return self._send(request)
        except (OSError, http.client.HTTPException) as error:
            raise self._no_answer(error) from error

    def _send(self, request: urllib.request.Request) -> Answer:
        timeout = min(max(self._deadline.left, MIN_REQUEST_SECONDS), MAX_REQUEST_SECONDS)
        try:
            response = self._opener.open(request, timeout=timeout)
        except urllib.error.HTTPError as error:
            response = error
        with response:
            if 300 <= response.status < 400:
                target = response.headers.get("Location", "").partition("?")[0]
                raise BrokenHop(
                    self._hop,
                    f"{self.url} redirects to {target}, and redirects are not followed. "
                    f"Set {self._option}.url to the API's final address, with no login page in front of it.",
                )
            return Answer(response.status, response.read(MAX_ANSWER_BYTES).decode(errors="replace"))

    def _no_answer(self, error: Exception) -> BrokenHop:
        reason = error.reason if isinstance(error, urllib.error.URLError) else error
        if isinstance(reason, ssl.SSLError) and not isinstance(reason, ssl.SSLEOFError):
            return BrokenHop(
                self._hop,
                f"TLS with {self.url} failed ({reason}). Check the scheme and host name in {self._option}.url, "
                f"and give the issuing CA in {self._option}.ca_cert.",
            )
        return BrokenHop(
            self._hop,
            f"{self.url} does not answer ({excerpt(str(reason))}). Start the service, or correct {self._option}.url.",
            transient=True,
        )


def _host(option: str, url: str) -> str:
    try:
        parts = urlsplit(url)
        usable = parts.scheme in ("http", "https") and parts.port != 0 and not parts.query and not parts.fragment
        if usable and parts.hostname and "@" not in parts.netloc and all("!" <= char <= "~" for char in url):
            parts.hostname.encode("idna")
            return parts.hostname
    except ValueError:
        pass
    # The value is not shown, since it may hold a password.
    raise BrokenHop(Hop.OPTIONS, f"{option}.url must look like http(s)://host[:port][/prefix], without credentials.")


def _authorization(option: str, settings: Mapping[str, Any]) -> str | None:
    if token := (settings.get("token") or "").strip():
        if not (token.isascii() and token.isprintable()):
            raise BrokenHop(Hop.OPTIONS, f"{option}.token must be one line of ASCII. Copy it again.")
        return f"Bearer {token}"
    if settings.get("username"):
        return "Basic " + base64.b64encode(f"{settings['username']}:{settings.get('password') or ''}".encode()).decode()
    return None


def _trust(option: str, ca_cert: str | None, url: str) -> ssl.SSLContext | None:
    if not ca_cert or urlsplit(url).scheme != "https":
        return None
    try:
        if "-----BEGIN" in ca_cert:
            # Bundles carry comments in any script, and cadata takes ASCII only.
            return ssl.create_default_context(cadata=ca_cert.encode("ascii", "ignore").decode())
        return ssl.create_default_context(cafile=ca_cert)
    except (OSError, ValueError) as error:
        raise BrokenHop(
            Hop.OPTIONS, f"{option}.ca_cert cannot be read ({error}). Give PEM text, or a PEM file on this host."
        ) from error
