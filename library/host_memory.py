#!/usr/bin/python
"""Read what a host holds."""

from __future__ import annotations

DOCUMENTATION = r"""
module: host_memory
short_description: Read what a host holds
version_added: 0.1.0
author: Lineage Stack contributors
description:
  - Changes nothing. M(lineage.stack.host_check) returns the same, and also judges the host.
extends_documentation_fragment: lineage.stack.modes
options: {}
"""

EXAMPLES = r"""
- name: Read what a host holds
  lineage.stack.host_memory:
"""

RETURN = r"""
memory:
  description: The installation's id, and for Airflow and Marquez their versions and where their data comes from.
  returned: success
  type: dict
"""

from ansible_collections.lineage.stack.plugins.module_utils.host.task import Module, execute
from ansible_collections.lineage.stack.plugins.module_utils.lifecycle.memory import recall


def main() -> None:
    module = Module(argument_spec={}, supports_check_mode=True)
    execute(module, lambda check_mode: {"changed": False, "memory": recall()})


if __name__ == "__main__":
    main()
