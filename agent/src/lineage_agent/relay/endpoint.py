"""Where a connection's events go, and through which proxy."""

import base64
import ipaddress
from contextlib import suppress
from dataclasses import dataclass, field
from urllib import request
from urllib.parse import SplitResult, quote, unquote, urlsplit

from lineage_agent.errors import AgentError

LINEAGE_PATH = "/api/v1/lineage"

_PORTS = {"http": 80, "https": 443}
_SAFE_IN_TARGET = "/%:@!$&'()*+,;=?"


@dataclass(frozen=True)
class Endpoint:
    scheme: str
    host: str
    port: int
    authority: str
    path: str
    query: str = field(repr=False)
    basic_auth: str | None = field(repr=False)

    @classmethod
    def parse(cls, url: str, source: str = "--url") -> "Endpoint":
        try:
            parts = urlsplit(url.strip())
            host = (parts.hostname or "").encode("idna").decode()
            port = parts.port or _PORTS[parts.scheme]
            if parts.scheme not in _PORTS or not host or " " in host or not host.isprintable():
                raise ValueError
        except (ValueError, KeyError):
            # The value is not shown, as it may hold a password.
            raise AgentError(f"{source} is no HTTP URL. Write it like https://lineage.example.com:5000.") from None
        path = parts.path.rstrip("/")
        if not path.endswith(LINEAGE_PATH):
            path += LINEAGE_PATH
        authority = (f"[{host}]" if ":" in host else host) + (f":{port}" if parts.port else "")
        path, query = quote(path, _SAFE_IN_TARGET), quote(parts.query, _SAFE_IN_TARGET)
        return cls(parts.scheme, host, port, authority, path, query, _basic_auth(parts))

    @property
    def target(self) -> str:
        return f"{self.path}?{self.query}" if self.query else self.path

    @property
    def public_url(self) -> str:
        """Without the user, the password and the query, any of which may be a secret."""
        return f"{self.scheme}://{self.authority}{self.path}"

    def proxy(self) -> "Endpoint | None":
        proxies = request.getproxies_environment()
        url = proxies.get(self.scheme)
        if not url or self._bypasses(proxies.get("no", "")):
            return None
        source = f"{self.scheme}_proxy"
        proxy = Endpoint.parse(url if "://" in url else f"http://{url}", source)
        if proxy.scheme != "http":
            raise AgentError(f"{source} names a proxy that speaks TLS itself. Use its http:// address.")
        return proxy

    def _bypasses(self, no_proxy: str) -> bool:
        with suppress(ValueError):
            address = ipaddress.ip_address(self.host)
            if address.is_loopback:
                return True
            for entry in no_proxy.split(","):
                with suppress(ValueError):
                    if address in ipaddress.ip_network(entry.strip(), strict=False):
                        return True
        return self.host == "localhost" or bool(request.proxy_bypass(self.authority))


def _basic_auth(parts: SplitResult) -> str | None:
    if parts.username is None:
        return None
    return "Basic " + base64.b64encode(unquote(f"{parts.username}:{parts.password or ''}").encode()).decode()
