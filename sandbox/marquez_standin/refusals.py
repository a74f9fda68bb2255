"""Marquez's error answers."""

import re

from .database import Json

_NAMESPACE = re.compile(r"[a-zA-Z0-9:;=/_.@+-]{1,1024}")


class Refusal(Exception):
    """An answer other than success. One without a body is sent as an HTML page."""

    def __init__(self, status: int, body: Json | None = None) -> None:
        super().__init__(status)
        self.status = status
        self.body = body


def not_found(message: str = "HTTP 404 Not Found") -> Refusal:
    return Refusal(404, {"code": 404, "message": message})


def unreadable(message: str) -> Refusal:
    return Refusal(500, {"code": 400, "message": message})


def server_error() -> Refusal:
    return Refusal(500, {"code": 500, "message": "There was an error processing your request."})


def is_valid(namespace: str, name: str = "any") -> bool:
    return bool(_NAMESPACE.fullmatch(namespace) and name.strip())


def require_listable(namespace: str, name: str = "any") -> None:
    """Marquez stores some names that it cannot read back, and then fails every answer that would hold one."""
    if not is_valid(namespace, name):
        raise server_error()
