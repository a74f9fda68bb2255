"""An OpenID Connect issuer, as a client of the authorization code flow sees it."""

import base64
import hashlib
import json
import logging
import time
from dataclasses import dataclass, field
from urllib.parse import quote, urlencode

from lineage_agent.base.events import Json
from lineage_agent.base.web import Client, Url
from lineage_agent.errors import AgentError

log = logging.getLogger(__name__)

_SECONDS = 15
_MOST_BYTES = 1024**2
_CLOCK_SKEW = 120


@dataclass(frozen=True)
class Attempt:
    """The random values that tie one login's code and ID token to the request that began it."""

    redirect_uri: str
    nonce: str
    verifier: str


@dataclass(frozen=True)
class Issuer:
    url: str
    client_id: str
    client_secret: str = field(repr=False)
    scope: str

    def discover(self) -> Json:
        found = _ask(f"{self.url.rstrip('/')}/.well-known/openid-configuration")
        for name in ("issuer", "authorization_endpoint", "token_endpoint"):
            if not isinstance(found.get(name), str):
                raise AgentError(f"{self.url} names no {name}, so it is no OpenID Connect issuer.")
        return found

    def login_url(self, attempt: Attempt, state: str) -> str:
        challenge = base64.urlsafe_b64encode(hashlib.sha256(attempt.verifier.encode()).digest()).decode().rstrip("=")
        query = {"response_type": "code", "client_id": self.client_id, "scope": self.scope, "state": state}
        query |= {"redirect_uri": attempt.redirect_uri, "nonce": attempt.nonce}
        query |= {"code_challenge": challenge, "code_challenge_method": "S256"}
        endpoint: str = self.discover()["authorization_endpoint"]
        return endpoint + ("&" if "?" in endpoint else "?") + urlencode(query)

    def claims(self, attempt: Attempt, code: str) -> Json:
        """Those of the ID token, over those of the userinfo endpoint."""
        endpoints = self.discover()
        login = f"{quote(self.client_id, safe='')}:{quote(self.client_secret, safe='')}"
        form = {"grant_type": "authorization_code", "code": code}
        form |= {"redirect_uri": attempt.redirect_uri, "code_verifier": attempt.verifier}
        tokens = _ask(endpoints["token_endpoint"], f"Basic {base64.b64encode(login.encode()).decode()}", form)
        claims = self._checked(str(tokens.get("id_token")), endpoints["issuer"], attempt.nonce)
        try:
            more = _ask(endpoints["userinfo_endpoint"], f"Bearer {tokens['access_token']}")
        except (AgentError, KeyError) as error:  # some issuers refuse their own token there, or have no endpoint
            log.warning("The issuer gave no userinfo, so only the ID token's claims count: %s", error)
            return claims
        return more | claims if more.get("sub") == claims["sub"] else claims

    def _checked(self, token: str, issuer: str, nonce: str) -> Json:
        """It came from the issuer itself over verified TLS, which stands for its signature (OIDC Core, 3.1.3.7)."""
        try:
            claims = dict(json.loads(base64.urlsafe_b64decode(token.split(".")[1] + "==")))
            audience = claims["aud"] if isinstance(claims["aud"], list) else [claims["aud"]]
            holds = {
                "issuer": claims["iss"] == issuer,
                "audience": self.client_id in audience and claims.get("azp", self.client_id) == self.client_id,
                "expiry": claims["exp"] > time.time() - _CLOCK_SKEW,
                "nonce": claims["nonce"] == nonce,
                "subject": bool(claims["sub"]),
            }
        except (LookupError, TypeError, ValueError):
            raise AgentError("The issuer gave no whole ID token. The scope must include openid.") from None
        if wrong := [name for name in holds if not holds[name]]:
            raise AgentError(f"The ID token has the wrong {wrong[0]}.")
        return claims


def _ask(address: str, authorization: str | None = None, form: dict[str, str] | None = None) -> Json:
    url = Url.parse(address, "An address of the issuer")
    if url.is_exposed:
        raise AgentError(f"{url.public_url} is not HTTPS, so anyone on the way could log in as anyone.")
    headers = {"Accept": "application/json"} | ({"Authorization": authorization} if authorization else {})
    headers |= {"Content-Type": "application/x-www-form-urlencoded"} if form else {}
    body = urlencode(form).encode() if form else None
    answer = Client(url, _SECONDS).request("POST" if form else "GET", None, body, _MOST_BYTES, headers)
    try:
        found = dict(json.loads(answer.body))
    except (TypeError, ValueError):
        found = {}
    if answer.status != 200 or not found:
        reason = f" ({str(found['error'])[:50]})" if "error" in found else ""
        raise AgentError(f"{url.public_url} answered HTTP {answer.status}{reason}, and not as an issuer does.")
    return found
