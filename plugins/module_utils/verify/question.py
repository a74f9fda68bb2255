"""Puts a question to the agent's graph."""

from __future__ import annotations

from typing import Any

from ..host import agent
from ..host.task import TaskError

# The option that names the graph's Marquez.
MARQUEZ = {
    "type": "dict",
    "no_log": True,
    "options": {
        "url": {"type": "str", "required": True},
        "token": {"type": "str"},
        "ca_cert": {"type": "str"},
        "reader": {"type": "dict"},
        "proxy": {"type": "dict"},
    },
}


def ask(check_mode: bool, **request: Any) -> dict[str, Any]:
    if not agent.is_ready(program="question"):
        raise TaskError("This host's agent is missing, or older than this collection. Run site.yml first.")
    return {"changed": False, **agent.ask("question", request)}
