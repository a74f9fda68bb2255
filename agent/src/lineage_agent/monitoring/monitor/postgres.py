"""Runs a script on one of the stack's own databases."""

import json
import re
from typing import Any
from urllib.parse import parse_qsl, quote, unquote, urlencode, urlsplit

import psycopg

from lineage_agent.base import systemd
from lineage_agent.base.psql import Psql
from lineage_agent.base.shapes import read_secret
from lineage_agent.base.web import is_loopback
from lineage_agent.errors import AgentError
from lineage_agent.monitoring.monitor.config import Block

_SECONDS = 30
_LIMITS = f"SET LOCAL statement_timeout = '{_SECONDS}s'; SET LOCAL lock_timeout = '5s';"


class Server:
    """It has `url` or `url_file`. A container's server publishes no port, so it has `psql` and its `unit` instead."""

    def __init__(self, access: Block) -> None:
        self._access = access

    def ask(self, script: str) -> Any:
        """Runs in one transaction. Only the last statement returns a row, which holds one JSON value."""
        script = f"{_LIMITS} {script};"
        if "psql" not in self._access:
            return self._through_driver(script)
        # Asking a Docker engine that is stopped would start it.
        if not systemd.unit_is("active", self._access["unit"]):
            raise AgentError(f"{self._access['unit']} is not running.")
        return json.loads("".join(Psql(self._access["psql"]).run(f"BEGIN; {script} COMMIT;", "PostgreSQL", _SECONDS)))

    def _through_driver(self, script: str) -> Any:
        options: dict[str, Any] = {"connect_timeout": 10, "tcp_user_timeout": 30_000, "keepalives_idle": 10}
        try:
            with psycopg.connect(url_of(self._access), application_name="lineage-monitor", **options) as connection:
                cursor = connection.execute(script.encode())
                while cursor.nextset():
                    pass
                return cursor.fetchall()[0][0]
        except psycopg.Error as error:
            raise AgentError("PostgreSQL: " + str(error).partition("\n")[0]) from None


def url_of(access: Block) -> str:
    """The files are read at each run, so a changed password needs no play here."""
    url = read_secret(access["url_file"]).strip() if access.get("url_file") else str(access["url"])
    url = re.sub(r"^postgres(ql)?\+\w+:", "postgresql:", url)
    added = _tls_options(url, access) if access.get("tls") else {}
    if access.get("password_file"):
        added["password"] = read_secret(access["password_file"])
    return url + (("&" if "?" in url else "?") + urlencode(added, quote_via=quote) if added else "")


def _tls_options(url: str, access: Block) -> dict[str, str]:
    """Those that the URL leaves open."""
    try:
        parts = urlsplit(url)
    except ValueError:  # the driver decides whether it is a URL
        return dict(access["tls"])
    given = dict(parse_qsl(parts.query))
    servers = (given.get("hostaddr") or given.get("host") or unquote(parts.netloc.rpartition("@")[2])).split(",")
    hosts = [server if is_loopback(server) else re.sub(r":\d*$", "", server).strip("[]") for server in servers]
    local = all(host[:1] in ("", "/") or is_loopback(host) for host in hosts) and "service" not in given
    mode = given.get("sslmode")
    if (mode and not mode.startswith("verify")) or (local and not (mode or access.get("tls_if_local"))):
        return {}
    return {key: value for key, value in access["tls"].items() if key not in given}


def literal(text: str) -> str:
    """In hex, text means the same to the driver and to psql, whatever their settings."""
    return f"convert_from(decode('{text.encode().hex()}', 'hex'), 'UTF8')"
