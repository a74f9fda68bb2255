"""The one way in which modules speak HTTP, and the one policy for TLS."""

from __future__ import annotations

import base64
import http.client
import ipaddress
import json
import ssl
import string
import time
import urllib.error
import urllib.request
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any
from urllib.parse import quote, urljoin, urlsplit

from .text import excerpt

_PAUSES = (1, 4)
_REDIRECTS = 10


class HttpError(Exception):
    """No usable answer. `cause` is the exception behind it, if there is one."""

    def __init__(self, cause: BaseException | str) -> None:
        super().__init__(str(cause))
        self.cause = cause

    @property
    def is_tls(self) -> bool:
        """Whether the handshake was refused, which no second attempt cures."""
        return isinstance(self.cause, ssl.SSLError) and not isinstance(self.cause, ssl.SSLEOFError)


@dataclass(frozen=True)
class Response:
    url: str
    status: int
    body: bytes
    location: str | None  # where a redirect leads

    @property
    def data(self) -> dict[str, Any]:
        """The body as a JSON object, or an empty one."""
        try:
            value = json.loads(self.body.decode(errors="replace"))
        except (ValueError, RecursionError):
            return {}
        return value if isinstance(value, dict) else {}

    def __str__(self) -> str:
        return f"HTTP {self.status} {excerpt(self.body.decode(errors='replace'), 200)}".strip()


@cache
def tls_context(ca_cert: str | None = None) -> ssl.SSLContext:
    """Trusts the system's CAs, and each certificate in `ca_cert`, which is PEM text or a path.

    Python's default context differs between its versions: 3.13 refuses CAs that companies have long had in use, and
    earlier ones refuse an intermediate CA without its root.
    """
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.minimum_version = ssl.TLSVersion.TLSv1_2
    context.verify_flags = (context.verify_flags | ssl.VERIFY_X509_PARTIAL_CHAIN) & ~ssl.VERIFY_X509_STRICT
    context.load_default_certs()
    if ca_cert and "-----BEGIN" in ca_cert:
        # Bundles carry comments in any script, and cadata takes ASCII only.
        context.load_verify_locations(cadata=ca_cert.encode("ascii", "ignore").decode())
    elif ca_cert:
        context.load_verify_locations(cafile=ca_cert)
    return context


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def basic(username: str, password: str) -> str:
    return "Basic " + base64.b64encode(f"{username}:{password}".encode()).decode()


def proxies_in(environment: Mapping[str, str]) -> dict[str, str]:
    names = {name.lower(): value for name, value in environment.items()}
    return {name.removesuffix("_proxy"): value for name, value in names.items() if name.endswith("_proxy")}


def request(
    url: str,
    *,
    timeout: float,
    method: str = "GET",
    body: bytes | None = None,
    headers: Mapping[str, str] | None = None,
    ca_cert: str | None = None,
    proxies: Mapping[str, str] | None = None,
    limit: int | None = None,
) -> Response:
    """One request, whatever its status. It follows no redirect.

    `proxies` default to those of the environment, which then do not apply to loopback.
    """
    parts = urlsplit(url)
    if proxies is None:
        proxies = {} if is_loopback(parts.hostname or "") else urllib.request.getproxies_environment()
    direct = urllib.request.proxy_bypass_environment(parts.netloc, proxies)  # type: ignore[attr-defined]
    # Without the handlers for errors and redirects, every answer is returned as it is.
    opener = urllib.request.OpenerDirector()
    handlers: list[Any] = [urllib.request.HTTPHandler(), urllib.request.FileHandler(), urllib.request.UnknownHandler()]
    if not direct and parts.scheme in proxies:
        handlers.append(urllib.request.ProxyHandler(dict(proxies)))
    if parts.scheme == "https" or proxies.get(parts.scheme, "").startswith("https:"):
        handlers.append(urllib.request.HTTPSHandler(context=tls_context(ca_cert)))
    for handler in handlers:
        opener.add_handler(handler)
    try:
        with opener.open(urllib.request.Request(url, body, dict(headers or {}), method=method), timeout=timeout) as got:
            status = got.status or 200  # a file has none
            location = urljoin(url, got.headers.get("Location", "")) if 300 <= status < 400 else None
            return Response(url, status, got.read(limit), location)
    except (OSError, http.client.HTTPException) as error:
        raise HttpError(error.reason if isinstance(error, urllib.error.URLError) else error) from error


def download(
    url: str,
    proxies: Mapping[str, str] | None,
    logins: Mapping[str, str] | None = None,
    accept: str = "*/*",
) -> Response:
    """A file, through redirects and short outages. Each `origin` in `logins` gets its own Authorization alone."""
    for _ in range(_REDIRECTS):
        login = (logins or {}).get(origin(url))
        response = _patiently(url, proxies, {"Accept": accept} | ({"Authorization": login} if login else {}))
        if response.status == 200:
            return response
        if not response.location or urlsplit(response.location).scheme not in ("http", "https"):
            raise HttpError(f"HTTP {response.status}")
        url = quote(response.location, safe=string.punctuation, encoding="latin-1")
    raise HttpError("too many redirects")


def origin(url: str) -> str:
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.hostname}:{parts.port or (443 if parts.scheme == 'https' else 80)}"


def _patiently(url: str, proxies: Mapping[str, str] | None, headers: Mapping[str, str]) -> Response:
    for pause in _PAUSES:
        try:
            response = request(url, timeout=120, headers=headers, proxies=proxies)
            if response.status < 500 and response.status != 429:
                return response
        except HttpError as error:
            if error.is_tls:
                raise
        time.sleep(pause)
    return request(url, timeout=120, headers=headers, proxies=proxies)
