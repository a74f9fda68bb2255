"""Read marquez.yml the way Dropwizard does."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import yaml
from psycopg.conninfo import make_conninfo

# "$${" is an escape only when a "}" follows somewhere, however far on.
_REFERENCE = re.compile(r"\$\$\{(?=[^}]*\})|\$\{([^}]*)\}")


class ConfigError(Exception):
    """The file is one that Marquez would not start from."""


@dataclass(frozen=True)
class Settings:
    api: tuple[str, int]
    admin: tuple[str, int]
    conninfo: str


def substitute(text: str, environ: Mapping[str, str], parents: tuple[str, ...] = ()) -> str:
    """Replace ${NAME} and ${NAME:-default}, in the variables' own values too. An unset name stays as written."""

    def expand(match: re.Match[str]) -> str:
        if match[1] is None:
            return "${"
        name, has_default, default = match[1].partition(":-")
        if name in parents:
            raise ConfigError(f"the variable {name} refers to itself")
        value = environ.get(name, default if has_default else None)
        return match[0] if value is None else substitute(value, environ, (*parents, name))

    return _REFERENCE.sub(expand, text)


def load(path: Path, environ: Mapping[str, str]) -> Settings:
    try:
        document = yaml.safe_load(substitute(path.read_text(encoding="utf-8"), environ))
    except OSError as error:
        raise ConfigError(error.strerror) from error
    except yaml.YAMLError:
        # The parser's message quotes the line, which may hold the password.
        raise ConfigError("it is not valid YAML once its variables are replaced") from None
    try:
        server = document.get("server", {})
        return Settings(
            api=_address(server.get("applicationConnectors"), 8080),
            admin=_address(server.get("adminConnectors"), 8081),
            conninfo=_conninfo(document["db"]),
        )
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise ConfigError(f"a setting under server or db is missing or malformed: {error}") from error


def _address(connectors: list[dict[str, Any]] | None, default_port: int) -> tuple[str, int]:
    connector = connectors[0] if connectors else {}
    return connector.get("bindHost", ""), int(connector.get("port", default_port))


def _conninfo(db: dict[str, Any]) -> str:
    if db["driverClass"] != "org.postgresql.Driver" or not db["url"].startswith("jdbc:postgresql://"):
        raise ConfigError("db needs driverClass org.postgresql.Driver and a url that starts with jdbc:postgresql://")
    url = urlsplit(db["url"].removeprefix("jdbc:"))
    return make_conninfo(
        host=url.hostname,
        port=url.port,
        dbname=url.path.lstrip("/"),
        user=db.get("user"),
        password=db.get("password"),
        client_encoding="utf8",
        connect_timeout=5,
        options="-c timezone=UTC",
    )
