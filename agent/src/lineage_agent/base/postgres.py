"""The agent's way to one of the stack's own databases with the driver."""

import re
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from urllib.parse import parse_qsl, quote, unquote, urlencode, urlsplit

import psycopg

from lineage_agent.base import systemd
from lineage_agent.base.shapes import read_secret
from lineage_agent.base.web import is_loopback
from lineage_agent.errors import AgentError

# It has `url` or `url_file`, and may have `password_file` and `tls`. A server that publishes no port has `container`.
Access = dict[str, Any]


def connect(access: Access, name: str, **options: Any) -> psycopg.Connection[Any]:
    options |= {"connect_timeout": 10, "tcp_user_timeout": 30_000, "keepalives_idle": 10, "client_encoding": "UTF8"}
    if container := access.get("container"):
        options["host"] = _address_of(container)
    return psycopg.connect(url_of(access), application_name=name, **options)


@contextmanager
def plain_errors() -> Iterator[None]:
    try:
        yield
    except psycopg.Error as error:
        raise AgentError("PostgreSQL: " + str(error).partition("\n")[0]) from None


def _address_of(container: str) -> str:
    # Asking a Docker engine that is stopped would start it.
    if systemd.unit_is("active", f"{container}.service"):
        command = ["docker", "inspect", "--format={{range .NetworkSettings.Networks}}{{.IPAddress}} {{end}}", container]
        if found := subprocess.run(command, capture_output=True, text=True, timeout=30).stdout.split():
            return found[0]
    raise AgentError(f"{container}.service is not running.")


def url_of(access: Access) -> str:
    """The files are read at each run, so a changed password needs no play here."""
    url = read_secret(access["url_file"]).strip() if access.get("url_file") else str(access["url"])
    url = re.sub(r"^postgres(ql)?\+\w+:", "postgresql:", url)
    added = _tls_options(url, access) if access.get("tls") else {}
    if access.get("password_file"):
        added["password"] = read_secret(access["password_file"])
    return url + (("&" if "?" in url else "?") + urlencode(added, quote_via=quote) if added else "")


def _tls_options(url: str, access: Access) -> dict[str, str]:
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
