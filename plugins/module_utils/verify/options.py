"""What the modules that talk to Airflow and Marquez share."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ..host.task import Module

SERVICE_OPTIONS = {
    "url": {"type": "str", "required": True},
    "username": {"type": "str"},
    "password": {"type": "str", "no_log": True},
    "token": {"type": "str", "no_log": True},
    "ca_cert": {"type": "str"},
    "allow_http": {"type": "bool", "default": False},
}
RELAY_OPTIONS = {
    "name": {"type": "str", "required": True},
    "url": {"type": "str", "required": True},
    "stored": {"type": "bool", "default": False},
}
READ_BACK_OPTIONS = {
    "marquez": {"type": "dict", "options": SERVICE_OPTIONS},
    "namespace": {"type": "str", "required": True},
    "relays": {"type": "list", "elements": "dict", "options": RELAY_OPTIONS},
    "timeout": {"type": "int", "default": 180},
    "lineage_timeout": {"type": "int", "default": 30},
}
EXPECT_OPTIONS = {
    "inputs": {"type": "list", "elements": "raw"},
    "outputs": {"type": "list", "elements": "raw"},
    "columns": {"type": "dict"},
    "tasks": {"type": "dict"},
}
# Playbooks branch on these, and no server's text reaches them.
NEVER_MASKED = ("hop", "run_id", "connections")


def finish(module: Module, result: dict[str, Any]) -> None:
    """The password "airflow" must not turn the hop into "********_api"."""
    result = {key: value if key in NEVER_MASKED else module.masked(value) for key, value in result.items()}
    if result.pop("failed", False):
        module.fail_json(**result)
    module.exit_json(**result)
