"""Gets the jar of Spark's listener, and proves that it is the right one."""

from __future__ import annotations

import io
import re
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

from ...host import http
from ...host.task import TaskError
from ..additions import File, digest

CLASS = "io.openlineage.spark.agent.OpenLineageSparkListener"


class UploadNeededError(Exception):
    """The jar is on the controller, which sends it only when asked."""


def name(jar: Mapping[str, Any], scala: str) -> str:
    return f"openlineage-spark_{scala}-{jar['version']}.jar"


def checksum(jar: Mapping[str, Any], scala: str) -> str:
    if scala not in jar["sha256"]:
        raise TaskError(
            f"This Spark is built with Scala {scala}, and spark_lineage.checksum has none for that. "
            f"Add the SHA-256 of {name(jar, scala)}."
        )
    # A jar for another Scala fails every job.
    if (other := re.search(r"_(2\.1\d)\b", Path(jar["file"] or "").name)) and other[1] != scala:
        raise TaskError(f"spark_lineage.jar is for Scala {other[1]}, and this Spark needs {name(jar, scala)}.")
    return str(jar["sha256"][scala])


def file(jar: Mapping[str, Any], scala: str, upload: str | None, network: Mapping[str, str]) -> File:
    expected = checksum(jar, scala)
    url = f"{jar['repository']}/io/openlineage/openlineage-spark_{scala}/{jar['version']}/{name(jar, scala)}"

    def get() -> bytes:
        if jar["file"] and not upload:
            raise UploadNeededError
        content = Path(upload).read_bytes() if upload else _download(url, network)
        if digest(content) != expected:
            raise TaskError(
                f"{jar['file'] or url} has the SHA-256 {digest(content)}, and {name(jar, scala)} should have "
                f"{expected}. Nothing was installed. Check the source, spark_lineage.version and .checksum."
            )
        if not _has_listener(content):
            raise TaskError(f"{jar['file'] or url} is no jar with {CLASS}. Give {name(jar, scala)}.")
        return content

    return File(expected, get, shown=f"(SHA-256 {expected})\n")


def _has_listener(content: bytes) -> bool:
    try:
        return f"{CLASS.replace('.', '/')}.class" in zipfile.ZipFile(io.BytesIO(content)).namelist()
    except zipfile.BadZipFile:
        return False


def _download(url: str, network: Mapping[str, str]) -> bytes:
    parts = urlsplit(url)
    url = parts._replace(netloc=parts.netloc.rpartition("@")[2]).geturl()
    login = http.basic(unquote(parts.username or ""), unquote(parts.password or ""))
    logins = {http.origin(url): login} if "@" in parts.netloc else {}
    try:
        return http.download(url, http.proxies_in(network) or None, logins).body
    except http.HttpError as error:
        raise TaskError(
            f"Cannot download {url} ({error}). Check spark_lineage.version and stack_proxy, "
            "or give a mirror as spark_lineage.repository, or a file as spark_lineage.jar."
        ) from error
