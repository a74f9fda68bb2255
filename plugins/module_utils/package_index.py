"""Downloads files from a Python package index, through the proxy and with the login that uv would use."""

from __future__ import annotations

import hashlib
import html
import http.client
import netrc
import re
import time
import urllib.request
from collections.abc import Mapping
from contextlib import suppress
from urllib.error import HTTPError
from urllib.parse import unquote, urljoin, urlsplit

from .task import TaskError

ADVICE = "Check stack_package_index, stack_proxy and stack_ca_cert."
_PAUSES = (1, 4)


class Index:
    def __init__(self, env: Mapping[str, str]) -> None:
        parts = urlsplit(env.get("UV_DEFAULT_INDEX") or env.get("UV_INDEX_URL") or "https://pypi.org/simple")
        self._url = parts._replace(netloc=parts.netloc.rpartition("@")[2]).geturl().rstrip("/")
        self._proxies = {
            name.lower().removesuffix("_proxy"): value for name, value in env.items() if name.lower().endswith("_proxy")
        }
        given = (unquote(parts.username or ""), unquote(parts.password or ""))
        self._login = given if any(given) else _netrc_login(parts.hostname or "")

    def find(self, project: str, file: str) -> str:
        on_disk = self._url.startswith("file:")
        page, address = self._get(f"{self._url}/{project}/{'index.html' if on_disk else ''}")
        for link in re.findall(r"""href=["']?([^"'\s>]+)""", page.decode(errors="replace")):
            url = urljoin(address, html.unescape(link))
            if unquote(urlsplit(url).path).endswith(f"/{file}"):
                return url
        raise TaskError(f"The index {self._url} does not offer {file}. Add it there, or change stack_package_index.")

    def download(self, url: str, sha256: str | None) -> bytes:
        data = self._get(url)[0]
        if sha256 and hashlib.sha256(data).hexdigest() != sha256:
            raise TaskError(f"{_shown(url)} is not the file that was published: its checksum differs. {ADVICE}")
        return data

    def _opener(self, url: str) -> urllib.request.OpenerDirector:
        """One for each download, because threads cannot share it. The login goes to the index's own host alone."""
        logins = urllib.request.HTTPPasswordMgrWithPriorAuth()
        if self._login:
            logins.add_password(None, urljoin(self._url, "/"), *self._login, is_authenticated=True)
        direct = urllib.request.proxy_bypass_environment(urlsplit(url).netloc, self._proxies)  # type: ignore[attr-defined]
        proxies = urllib.request.ProxyHandler({} if direct else self._proxies)
        return urllib.request.build_opener(proxies, urllib.request.HTTPBasicAuthHandler(logins))

    def _get(self, url: str) -> tuple[bytes, str]:
        opener, pauses = self._opener(url), iter(_PAUSES)
        while True:
            try:
                with opener.open(urllib.request.Request(url, headers={"Accept": "text/html, */*"}), timeout=120) as got:
                    return got.read(), got.url
            except (OSError, http.client.HTTPException) as error:
                refused = isinstance(error, HTTPError) and error.code < 500 and error.code != 429
                if refused or (pause := next(pauses, None)) is None:
                    raise TaskError(f"Cannot download {_shown(url)}: {error}. {ADVICE}") from error
                time.sleep(pause)


def _netrc_login(host: str) -> tuple[str, str] | None:
    with suppress(OSError, netrc.NetrcParseError):
        if entry := netrc.netrc().authenticators(host):
            return entry[0], entry[2]
    return None


def _shown(url: str) -> str:
    return re.split("[?#]", url)[0]
