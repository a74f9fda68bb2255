"""A service that a module's option describes. It is asked through host.http, and a failure names its hop."""

from __future__ import annotations

import json
from collections.abc import Callable, Mapping
from typing import Any
from urllib.parse import quote, urlencode, urlsplit

from ..host import http
from ..host.http import HttpError, Response
from ..host.text import excerpt
from .clock import Deadline
from .errors import BrokenHop, Hop

MAX_ANSWER_BYTES = 64 * 2**20
# The floor leaves time for the requests that explain why a deadline passed.
MIN_REQUEST_SECONDS = 3.0
# The ceiling outlasts the 30 s that Marquez waits for its database, so that its 500 is seen.
MAX_REQUEST_SECONDS = 35.0
_PROXY_TIMED_OUT = 504


def segment(name: str) -> str:
    return quote(name, safe="")


def dig(value: Any, *keys: str) -> Any:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


class Service:
    """`settings` are the value of the option named `option`. Failures to reach it name `hop`."""

    def __init__(self, option: str, settings: Mapping[str, Any], hop: Hop, deadline: Deadline) -> None:
        self.url: str = settings["url"].rstrip("/")
        self.authorization = _authorization(option, settings)
        self._option = option
        self._hop = hop
        self._deadline = deadline
        self._ca_cert = _trust(option, settings.get("ca_cert"), self.url)
        host = _host(option, self.url)
        in_clear = urlsplit(self.url).scheme == "http" and not http.is_loopback(host)
        if self.authorization and in_clear and not settings.get("allow_http"):
            raise BrokenHop(
                Hop.OPTIONS,
                f"{option} would send its login to {host} over plain HTTP, unencrypted. "
                f"Use an https URL, or set {option}.allow_http: true.",
            )

    def request(
        self,
        method: str,
        path: str,
        query: Mapping[str, Any] | None = None,
        body: Any = None,
        headers: Mapping[str, str] | None = None,
    ) -> Response:
        """A body of bytes goes as it is, and any other as JSON.

        A request that times out is sent once more, so each must be harmless to repeat. A DAG run is triggered under an
        id of its own, which Airflow takes only once, and Trino runs no statement whose first answer went unread.
        """
        url = self.url + path + (f"?{urlencode(query)}" if query else "")
        data = body if body is None or isinstance(body, bytes) else json.dumps(body).encode()
        sent = {"Accept": "application/json", "Content-Type": "application/json", **(headers or {})}
        if self.authorization:
            sent["Authorization"] = self.authorization

        def send() -> Response:
            timeout = min(max(self._deadline.left, MIN_REQUEST_SECONDS), MAX_REQUEST_SECONDS)
            return http.request(
                url,
                timeout=timeout,
                method=method,
                body=data,
                headers=sent,
                ca_cert=self._ca_cert,
                limit=MAX_ANSWER_BYTES,
            )

        try:
            response = _again_after_timeout(send)
        except HttpError as error:
            raise self._no_answer(error) from error
        if response.location:
            raise BrokenHop(
                self._hop,
                f"{self.url} redirects to {response.location.partition('?')[0]}, and redirects are not followed. "
                f"Set {self._option}.url to the API's final address, with no login page in front of it.",
            )
        return response

    def _no_answer(self, reason: HttpError) -> BrokenHop:
        if reason.is_tls:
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


def _again_after_timeout(send: Callable[[], Response]) -> Response:
    try:
        if (response := send()).status != _PROXY_TIMED_OUT:
            return response
    except HttpError as error:
        if not isinstance(error.cause, TimeoutError):
            raise
    return send()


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
        return http.basic(settings["username"], settings.get("password") or "")
    return None


def _trust(option: str, ca_cert: str | None, url: str) -> str | None:
    if not ca_cert or urlsplit(url).scheme != "https":
        return None
    try:
        http.tls_context(ca_cert)
    except (OSError, ValueError) as error:
        raise BrokenHop(
            Hop.OPTIONS, f"{option}.ca_cert cannot be read ({error}). Give PEM text, or a PEM file on this host."
        ) from error
    return ca_cert
