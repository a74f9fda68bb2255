"""Where alerts go, as plain data."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal
from urllib.parse import urlsplit

from lineage_agent.base import shapes
from lineage_agent.base.shapes import ConfigError, StrPath, need_choice, need_flag, need_number, need_path, need_text
from lineage_agent.base.web import Url, is_loopback
from lineage_agent.errors import AgentError

_ADDRESS = re.compile(r"[\w.!#$%&'*+/=?^`{|}~-]+@[\w.-]+", re.ASCII)
_NOT_IN_NAME = re.compile(r"[^\w.-]", re.ASCII)


@dataclass(frozen=True, kw_only=True)
class Webhook:
    url: str | None = field(default=None, repr=False)
    url_file: StrPath | None = None
    format: Literal["json", "slack"] = "json"
    ca_cert: StrPath | None = None
    allow_http: bool = False

    def __post_init__(self) -> None:
        if (self.url is None) == (self.url_file is None):
            raise ConfigError("Set one of url and url_file.")
        if self.url is not None:
            need_url(self.url)
        need_path("url_file", self.url_file)
        need_choice("format", self.format, ("json", "slack"))
        need_flag("allow_http", self.allow_http)
        need_path("ca_cert", self.ca_cert)


@dataclass(frozen=True, kw_only=True)
class Email:
    host: str
    sender: str
    to: Sequence[str]
    security: Literal["starttls", "tls", "none"] = "starttls"
    port: int | None = None
    username: str | None = None
    password_file: StrPath | None = None
    ca_cert: StrPath | None = None
    allow_plaintext: bool = False

    def __post_init__(self) -> None:
        need_text("host", self.host)
        if not isinstance(self.to, list | tuple) or not self.to:
            raise ConfigError("to must be a list of addresses.")
        if not all(isinstance(address, str) and _ADDRESS.fullmatch(address) for address in (self.sender, *self.to)):
            raise ConfigError("sender and to must hold bare addresses, like data@example.com.")
        need_choice("security", self.security, ("starttls", "tls", "none"))
        if self.port is not None:
            need_number("port", self.port, 1, 65535, whole=True)
        need_text("username", self.username, optional=True)
        need_path("password_file", self.password_file)
        need_path("ca_cert", self.ca_cert)
        if (self.username is None) != (self.password_file is None):
            raise ConfigError("Set both username and password_file, or neither.")
        need_flag("allow_plaintext", self.allow_plaintext)
        if self.username and self.security == "none" and not (self.allow_plaintext or is_loopback(self.host)):
            raise ConfigError(
                "The password would travel in the clear. Set security to starttls or tls, or allow_plaintext to true."
            )


@dataclass(frozen=True, kw_only=True)
class AlertConfig:
    name: str = "default"
    state_dir: StrPath | None = None
    log_file: StrPath | None = None
    webhook: Webhook | None = None
    email: Email | None = None
    timeout_seconds: float = 10

    def __post_init__(self) -> None:
        need_text("name", self.name)
        if _NOT_IN_NAME.search(self.name) or len(self.name) > 200:
            raise ConfigError("name may hold up to 200 letters, digits, dots, dashes and underscores.")
        need_path("state_dir", self.state_dir)
        need_path("log_file", self.log_file)
        need_number("timeout_seconds", self.timeout_seconds, 0.01, 60)


def load_alert_config(path: StrPath) -> AlertConfig:
    """Raises ConfigError. Relative paths start at the file's folder."""
    data = shapes.beside(path, shapes.read_json(path), "state_dir", "log_file")
    if isinstance(data, dict):
        data.setdefault("name", _NOT_IN_NAME.sub("_", Path(path).stem))
        for key, shape in (("webhook", Webhook), ("email", Email)):
            if data.get(key) is not None:
                settings = shapes.beside(path, data[key], "url_file", "password_file", "ca_cert")
                data[key] = shapes.build(shape, settings, f"{path}: {key}")
    return shapes.build(AlertConfig, data, str(path))


def need_url(url: str) -> None:
    with suppress(AgentError):
        plain = isinstance(url, str) and re.fullmatch(r"[!-~]+", url)
        if plain and not Url.parse(url, "").basic_auth and urlsplit(url).port != 0:
            return
    raise ConfigError("The webhook's URL must be http:// or https://, in ASCII, with no space and no user name.")


def need_private(url: str, allow_http: bool) -> None:
    """Whoever reads a webhook's URL can post to it."""
    if Url.parse(url, "The URL").is_exposed and not allow_http:
        raise ConfigError("The URL is a credential, and would travel in the clear. Use https, or set allow_http.")
