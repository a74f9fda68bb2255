#!/usr/bin/python

DOCUMENTATION = r"""
module: host_memory
short_description: "Internal: read what a host holds"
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
from ansible_collections.lineage.stack.plugins.module_utils.host.task import execute
from ansible_collections.lineage.stack.plugins.module_utils.lifecycle.memory import recall

if __name__ == "__main__":
    execute({}, lambda check_mode: {"changed": False, "memory": recall(), "agent": AGENT_ENVIRONMENT.exists()})
