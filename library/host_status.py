#!/usr/bin/python

DOCUMENTATION = r"""
module: host_status
short_description: Read what a host of the stack runs, and how it is doing
version_added: 0.1.0
author: Lineage Stack contributors (!UNKNOWN)
description:
  - Reads units, versions, relays' backlogs, certificates and the last backups. It changes nothing.
extends_documentation_fragment: lineage.stack.modes
options:
  roles:
    description: The roles that the inventory gives the host. One that is not deployed is reported.
    type: list
    elements: str
    default: []
"""

EXAMPLES = r"""
- name: Read what a host of the stack runs, and how it is doing
  lineage.stack.host_status:
    roles: [airflow]
"""

RETURN = r"""
deployed:
  description: Whether the collection has ever changed this host.
  returned: success
  type: bool
rows:
  description: Each has C(section), C(name), C(value), and C(ok), which is false if it needs attention.
  returned: success
  type: list
lines:
  description: The rows as a table to read. Only a long path makes a line wider than 110 characters.
  returned: success
  type: list
  elements: str
"""

from ansible_collections.lineage.stack.plugins.module_utils.host.task import execute
from ansible_collections.lineage.stack.plugins.module_utils.lifecycle.status import report

ARGUMENTS = {
    "roles": {"type": "list", "elements": "str", "default": []},
}


if __name__ == "__main__":
    execute(ARGUMENTS, report)
