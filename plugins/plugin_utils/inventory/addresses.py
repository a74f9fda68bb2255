"""Host names, addresses and the URLs made of them."""

import ipaddress
import re
from urllib.parse import SplitResult, urlsplit

from ...module_utils.host.http import is_loopback as is_loopback

LOOPBACK = "127.0.0.1"
_LABEL = r"[A-Za-z0-9_][A-Za-z0-9_-]{0,62}"


def is_host(text: str) -> bool:
    try:
        ipaddress.ip_address(text)
    except ValueError:
        return len(text) <= 253 and bool(re.fullmatch(rf"{_LABEL}(\.{_LABEL})*\.?", text))
    return "%" not in text  # an IPv6 zone means something on one host only


def bracketed(host: str) -> str:
    return f"[{host}]" if ":" in host else host


def url(scheme: str, host: str, port: int) -> str:
    return f"{scheme}://{bracketed(host)}:{port}"


def parse(text: str, schemes: tuple[str, ...] = ("http", "https")) -> SplitResult | None:
    """The parts of a URL, or None if it is not one with a host and one of these schemes."""
    try:
        parts = urlsplit(text)
        usable = parts.scheme in schemes and is_host(parts.hostname or "") and parts.port != 0
    except ValueError:
        return None
    return parts if usable and text.isprintable() and " " not in text else None


def loopback_url(port: int) -> str:
    return url("http", LOOPBACK, port)
