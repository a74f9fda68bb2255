"""Downloads files from a Python package index, through the proxy and with the login that uv would use."""

from __future__ import annotations

import hashlib
import html
import netrc
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from urllib.parse import unquote, urljoin, urlsplit

from ..host import http
from ..host.task import DOWNLOAD_ADVICE, TaskError

PYPI = "https://pypi.org/simple"


class Index:
    def __init__(self, env: Mapping[str, str], logins: Iterable[str] = ()) -> None:
        """``logins`` are URLs elsewhere that have one."""
        parts = urlsplit(env.get("UV_DEFAULT_INDEX") or env.get("UV_INDEX_URL") or PYPI)
        self._url = parts._replace(netloc=parts.netloc.rpartition("@")[2]).geturl().rstrip("/")
        self._proxies = http.proxies_in(env)
        given = (unquote(parts.username or ""), unquote(parts.password or ""))
        login = given if any(given) else _netrc_login(parts.hostname or "")
        self._logins = {http.origin(self._url): http.basic(*login)} if login else {}
        for url in logins:
            if (other := urlsplit(url)).username:
                self._logins[http.origin(url)] = http.basic(unquote(other.username), unquote(other.password or ""))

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
            raise TaskError(
                f"{_shown(url)} is not the file that was published: its checksum differs. {DOWNLOAD_ADVICE}"
            )
        return data

    def _get(self, url: str) -> tuple[bytes, str]:
        try:
            response = http.download(url, self._proxies, self._logins, "text/html, */*")
        except http.HttpError as error:
            raise TaskError(f"Cannot download {_shown(url)}: {error}. {DOWNLOAD_ADVICE}") from error
        return response.body, response.url


def _netrc_login(host: str) -> tuple[str, str] | None:
    with suppress(OSError, netrc.NetrcParseError):
        if entry := netrc.netrc().authenticators(host):
            return entry[0], entry[2]
    return None


def _shown(url: str) -> str:
    return re.split("[?#]", url)[0]
