#!/usr/bin/python
"""Read what a host holds."""

from __future__ import annotations

DOCUMENTATION = r"""
module: host_memory
short_description: "Internal: read what a host holds"
author: Lineage Stack contributors (!UNKNOWN)
description: Changes nothing.
extends_documentation_fragment: [lineage.stack.internal, lineage.stack.modes]
"""
EXAMPLES = "# The roles call it."
RETURN = r"""
memory:
  description: The installation's id, and for Airflow and Marquez their versions and where their data comes from.
  returned: success
  type: dict
agent: {description: Whether the host has the agent., returned: success, type: bool}
"""

from ansible_collections.lineage.stack.plugins.module_utils.host.paths import AGENT_ENVIRONMENT
from ansible_collections.lineage.stack.plugins.module_utils.host.task import Module, execute
from ansible_collections.lineage.stack.plugins.module_utils.lifecycle.memory import recall


def main() -> None:
    module = Module(argument_spec={}, supports_check_mode=True)
    execute(module, lambda check_mode: {"changed": False, "memory": recall(), "agent": AGENT_ENVIRONMENT.exists()})


if __name__ == "__main__":
    main()
