#!/usr/bin/python

DOCUMENTATION = r"""
module: host_certificate
short_description: "Internal: issue or renew the host's private CA and certificate"
description: The keys never leave the host.
extends_documentation_fragment: [lineage.stack.internal, lineage.stack.modes]
options:
  names: {description: Names and addresses of the host., type: list, required: true, elements: str}
  generation: {description: Another number replaces the CA., type: int, default: 1}
"""
EXAMPLES = "# The roles call it."
RETURN = r"""
paths: {description: The files that changed., returned: success, type: list}
"""

from ansible_collections.lineage.stack.plugins.module_utils.host.agent import certificate
from ansible_collections.lineage.stack.plugins.module_utils.host.task import execute

ARGUMENTS = {
    "names": {"type": "list", "required": True, "elements": "str"},
    "generation": {"type": "int", "default": 1},
}


if __name__ == "__main__":
    execute(ARGUMENTS, certificate)
