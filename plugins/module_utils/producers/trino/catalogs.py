"""Finds the databases behind Trino's PostgreSQL catalogs, and tells the host's relays, which rename the tables."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import unquote_plus

from ...host import files
from ...host.http import is_loopback
from ...host.paths import TRINO_CATALOGS as FILE
from . import server
from .server import Trino

_URL = re.compile(
    r"jdbc:postgresql:(?://(?P<host>[\w.-]*|\[[\da-fA-F:.]+\])(?::(?P<port>\d+))?/)?"
    r"(?P<database>[^/?${}]+)(?:\?(?P<options>.*))?"
)
# With these, the driver connects to something other than what the URL's start says.
_ELSEWHERE = re.compile(r"(?i)(?:^|&)(?:(?:pg)?(?:host|port|dbname)|service|socketFactory)=")


class UnclearError(Exception):
    """The message goes on from the catalog's name, and never quotes its settings."""


def reconcile(trino: Trino, naming: Mapping[str, Any] | None, check_mode: bool) -> tuple[list[Any], list[str]]:
    """Returns the diffs and the warnings. `naming` has Trino's `namespace`, the host's `address`, and `servers`."""
    before = FILE.read_text() if FILE.exists() else ""
    found, warnings = _find(trino, naming) if naming else ({}, [])
    after = ""
    if naming and found:
        after = json.dumps({"namespace": naming["namespace"], "catalogs": found}, indent=2) + "\n"
    if before == after:
        return [], warnings
    if not check_mode and after:
        FILE.parent.mkdir(mode=0o755, exist_ok=True)
        files.write(FILE, after, 0o644)
    elif not check_mode:
        FILE.unlink()
    return [{"before_header": str(FILE), "after_header": str(FILE), "before": before, "after": after}], warnings


def outdated() -> list[str]:
    """The properties files that have changed since the relays were told of them."""
    paths = {Path(entry["file"]): entry["modified"] for entry in _stored().values()}
    return [str(path) for path, modified in paths.items() if path.exists() and path.stat().st_mtime_ns != modified]


def _stored() -> dict[str, Any]:
    with suppress(FileNotFoundError, ValueError, KeyError):
        return dict(json.loads(FILE.read_text())["catalogs"])
    return {}


def _find(trino: Trino, naming: Mapping[str, Any]) -> tuple[dict[str, Any], list[str]]:
    dynamic = trino.config.get("catalog.management", "").lower() == "dynamic"
    if dynamic and trino.config.get("catalog.store", "file").lower() != "file":
        return {}, []
    settings = trino.read("catalog-store.properties") if dynamic else trino.config
    folder = trino.path(settings.get("catalog.config-dir", "etc/catalog"))
    process, stored = None if dynamic else server.running(trino.etc), _stored()
    found, warnings = {}, []
    for path in sorted(filter(Path.is_file, folder.glob("*.properties"))):
        name, entry = path.stem, None
        try:
            entry = _database(trino.read(path), naming)
        except UnclearError as reason:
            warnings.append(
                f"Trino's catalog {name} {reason}, so its tables keep Trino's names. Join them to PostgreSQL's with "
                "openlineage_aliases, or set trino_lineage.join_catalogs: false."
            )
        old = stored.get(name)
        if old and process and path.stat().st_mtime > process.started and old | (entry or {}) != old:
            found[name] = old
            warnings.append(f"{path} names another database than Trino started with. Restart Trino, then run site.yml.")
        elif entry:
            found[name] = entry | {"file": str(path), "modified": path.stat().st_mtime_ns}
    return found, warnings


def _database(settings: Mapping[str, str], naming: Mapping[str, Any]) -> dict[str, Any] | None:
    if settings.get("connector.name") != "postgresql":
        return None
    url = _URL.fullmatch(settings.get("connection-url", ""))
    if not url or _ELSEWHERE.search(url["options"] or ""):
        raise UnclearError("has a connection-url that does not spell out one host and one database")
    if settings.get("case-insensitive-name-matching.config-file"):
        raise UnclearError("maps table names in a file")
    host, port, database = url["host"] or "localhost", int(url["port"] or 5432), unquote_plus(url["database"])
    # Every host is its own localhost.
    host = naming["address"] if is_loopback(host.strip("[]")) else host
    known = [found for found in naming["servers"] if found["port"] == port and host.lower() in found["hosts"]]
    own = f"postgres://{host.strip('[]')}:{port}"
    known.sort(key=lambda found: (found["database"] != database, found["namespace"] != own))
    return {"namespace": known[0]["namespace"] if known else own, "database": database}
