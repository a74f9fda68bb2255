"""Company login for a browser. The session is an encrypted cookie, so gateways that share a key share it."""

import base64
import hashlib
import json
import logging
import re
import secrets
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from urllib.parse import parse_qsl, quote, urlsplit
from wsgiref.types import WSGIEnvironment

from cryptography.fernet import Fernet, InvalidToken

from lineage_agent.base.events import Json
from lineage_agent.base.terminal import printable
from lineage_agent.delivery.relay.routes import Answer, Table
from lineage_agent.errors import AgentError
from lineage_agent.guard import rights
from lineage_agent.guard.issuer import Attempt, Issuer

log = logging.getLogger(__name__)

CALLBACK = "/oauth/callback"
_LIFETIMES = {"session": 8 * 3600, "state": 1800}
_LONGEST_TARGET = 1000


@dataclass(frozen=True)
class Login:
    issuer: Issuer
    groups_claim: str
    groups: dict[str, list[str]]  # by role
    url: str  # where people open this gateway
    cookie: str  # browsers do not keep the cookies of two ports apart
    key: str = field(default_factory=secrets.token_hex, repr=False)

    def routes(self) -> Table:
        pages = {"/oauth/start": self._start, CALLBACK: self._finish, "/oauth/logout": self._logout}
        return {"/check": ("GET", self._check)} | {path: ("GET", partial(_page, make)) for path, make in pages.items()}

    def _check(self, environ: WSGIEnvironment) -> Answer:
        """nginx asks this about each request that has no password."""
        if not (session := self._opened("session", self._cookie(environ, "session"))):
            return Answer(401, b"")
        role = rights.needed(environ["HTTP_X_METHOD"], environ["HTTP_X_TARGET"])
        # A page of another port on this host is of the same site, so the browser sends it the cookie too.
        is_ours = role == "readers" or environ.get("HTTP_ORIGIN") == self._origin
        allowed = role and is_ours and self._has(role, session["groups"])
        return Answer(200 if allowed else 403, b"", headers=(("X-Person", quote(session["name"], safe="@ ")),))

    def _start(self, environ: WSGIEnvironment) -> Answer:
        target = environ["HTTP_X_TARGET"]
        target = target if target.startswith("/") and len(target) <= _LONGEST_TARGET else "/"
        if f"https://{environ['HTTP_HOST'].lower()}" != self._origin:  # the issuer returns to this name alone
            return _redirect(self._origin + target)
        # Tabs that log in at the same time share it.
        browser = self._cookie(environ, "state") or secrets.token_urlsafe()
        attempt = Attempt(self._origin + CALLBACK, secrets.token_urlsafe(), secrets.token_urlsafe(48))
        state = self._sealed("state", {"browser": browser, "target": target, "attempt": vars(attempt)})
        return _redirect(self.issuer.login_url(attempt, state), self._set_cookie("state", browser))

    def _finish(self, environ: WSGIEnvironment) -> Answer:
        query = dict(parse_qsl(environ["QUERY_STRING"]))
        state = self._opened("state", query.get("state", ""))
        if not state or state["browser"] != self._cookie(environ, "state"):
            return _text(400, f"This login is too old, or began in another browser. Open {self._origin} again.")
        if "code" not in query:
            return _text(403, f"The issuer refused the login: {query.get('error', '')[:50]}")
        claims = self.issuer.claims(Attempt(**state["attempt"]), query["code"])
        name = str(claims.get("email") or claims.get("preferred_username") or claims["sub"])[:200]
        given = claims.get(self.groups_claim) or []
        known = {group for listed in self.groups.values() for group in listed}
        groups = sorted(known.intersection(map(str, given if isinstance(given, list) else [given])))
        log.info("%s (subject %s) logged in, with the groups %s.", *map(ascii, (name, claims["sub"], groups)))
        if not groups:
            return _text(403, f"{name} is in no group of gateway_groups, by the claim {self.groups_claim}.")
        session = self._sealed("session", {"name": name, "groups": groups})
        return _redirect(self._origin + state["target"], self._set_cookie("session", session))

    def _logout(self, _: WSGIEnvironment) -> Answer:
        page = _text(200, "You are logged out here. Your session at the issuer goes on.")
        return page._replace(headers=(self._set_cookie("session", ""),))

    def _has(self, role: str, groups: list[str]) -> bool:
        return any(group in self.groups[each] for each in rights.ROLES[rights.ROLES.index(role) :] for group in groups)

    @property
    def _origin(self) -> str:
        """As a browser writes it."""
        return f"https://{urlsplit(self.url).netloc.lower().removesuffix(':443')}"

    def _cookie(self, environ: WSGIEnvironment, kind: str) -> str:
        name = re.escape(f"__Host-{self.cookie}-{kind}")
        found = re.search(rf"(?:^|;) *{name}=([\w=-]+)", environ.get("HTTP_COOKIE", ""), re.ASCII)
        return found[1] if found else ""

    def _set_cookie(self, kind: str, value: str) -> tuple[str, str]:
        flags = f"Max-Age={_LIFETIMES[kind] if value else 0}; Path=/; Secure; HttpOnly; SameSite=Lax"
        return "Set-Cookie", f"__Host-{self.cookie}-{kind}={value}; {flags}"

    def _cipher(self, kind: str) -> Fernet:
        source = json.dumps([self.key, kind, self.issuer.url, self.issuer.client_id])
        return Fernet(base64.urlsafe_b64encode(hashlib.sha256(source.encode()).digest()))

    def _sealed(self, kind: str, content: Json) -> str:
        return self._cipher(kind).encrypt(json.dumps(content).encode()).decode()

    def _opened(self, kind: str, token: str) -> Json:
        try:
            return dict(json.loads(self._cipher(kind).decrypt(token.encode(), _LIFETIMES[kind])))
        except InvalidToken:
            return {}


def _page(make: Callable[[WSGIEnvironment], Answer], environ: WSGIEnvironment) -> Answer:
    try:
        answer = make(environ)
    except AgentError as error:
        log.error("A login failed: %s", error)
        answer = _text(502, f"The login failed. {error}")
    more = ("Cache-Control", "no-store"), ("X-Content-Type-Options", "nosniff")
    return answer._replace(headers=(*answer.headers, *more))


def _text(status: int, sentence: str) -> Answer:
    return Answer(status, f"{printable(sentence)}\n".encode(), "text/plain; charset=utf-8")


def _redirect(url: str, *headers: tuple[str, str]) -> Answer:
    return Answer(302, b"", "text/plain", (("Location", url), *headers))
