"""Which role a request to Marquez needs."""

import re
from urllib.parse import unquote

ROLES = ("readers", "editors", "admins")  # each has the rights of those before it

_NAME = "[^/]+"
_NAMESPACE = f"/api/v1/namespaces/{_NAME}"
_NODE = f"{_NAMESPACE}/(datasets|jobs)/{_NAME}"
# Any other write of Marquez's API draws edges or makes a table look fresh, so only producers' events do that.
_WRITES = {
    "editors": f"(POST|DELETE) {_NODE}(/fields/{_NAME})?/tags/{_NAME}|PUT (/api/v1/tags/{_NAME}|{_NAMESPACE})",
    "admins": f"DELETE ({_NAMESPACE}|{_NODE})",
}
# Marquez's server resolves these, and could so turn the removal of a tag into that of its dataset.
_DOT_SEGMENT = re.compile(r"/\.\.?([/;]|$)")


def needed(method: str, target: str) -> str | None:
    """None if no person may."""
    if method in ("GET", "HEAD"):
        return "readers"
    if re.search("[?#;]", target) or _DOT_SEGMENT.search(unquote(target)):
        return None
    return next((role for role, pattern in _WRITES.items() if re.fullmatch(pattern, f"{method} {target}")), None)
