"""Keeps the secrets in requirements' URLs out of locks, and puts them back for one call of uv."""

from __future__ import annotations

import re
from urllib.parse import unquote, urlsplit

from ..host.masking import mask_text

URL = re.compile(r"(?:git\+)?https?://\S+")


def bare(url: str) -> str:
    """Without its login, and without a query that holds a token."""
    parts = urlsplit(url)
    query = parts.query if mask_text(f"?{parts.query}") == f"?{parts.query}" else ""
    return parts._replace(netloc=parts.netloc.rpartition("@")[2], query=query).geturl()


def removed(text: str) -> str:
    return URL.sub(lambda url: bare(url[0]), text)


def restored(text: str, logins: list[str]) -> str:
    """``logins`` are the URLs as they were written. Git's stay bare, since uv would pass them to git as arguments."""
    written = {_place(url): urlsplit(url) for url in logins if not url.startswith("git+")}

    def whole(url: re.Match[str]) -> str:
        given = written.get(_place(url[0]))
        return urlsplit(url[0])._replace(netloc=given.netloc, query=given.query).geturl() if given else url[0]

    return URL.sub(whole, text) if written else text


def for_git(logins: list[str]) -> dict[str, str]:
    """The environment in which git finds the login of each repository."""
    repositories = [urlsplit(url.removeprefix("git+")) for url in logins if url.startswith("git+")]
    env = {"GIT_TERMINAL_PROMPT": "0", "GIT_CONFIG_COUNT": str(len(repositories))}
    for number, parts in enumerate(repositories):
        repository = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path.partition('@')[0]}"
        env |= {
            f"GIT_CONFIG_KEY_{number}": f"credential.{repository}.helper",
            f"GIT_CONFIG_VALUE_{number}": f"!f() {{ printenv LOGIN_{number}; }}; f",
            f"LOGIN_{number}": f"username={unquote(parts.username or '')}\npassword={unquote(parts.password or '')}",
        }
    return env


def _place(url: str) -> tuple[str, str | None, int | None, str]:
    parts = urlsplit(url)
    return parts.scheme, parts.hostname, parts.port, unquote(parts.path).rstrip("/")
