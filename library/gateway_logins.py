#!/usr/bin/python

DOCUMENTATION = r"""
module: gateway_logins
short_description: "Internal: write nginx's file of readers"
description: Passwords are stored as salted SHA-512 crypt hashes.
extends_documentation_fragment: [lineage.stack.internal, lineage.stack.modes]
options:
  path: {description: The file., type: str, required: true}
  group: {description: The group that may read it., type: str, required: true}
  logins: {description: Passwords by name., type: dict, required: true}
"""
EXAMPLES = "# The roles call it."
RETURN = r"""
paths: {description: 'The file, if it changed.', returned: success, type: list}
"""

from ansible_collections.lineage.stack.plugins.module_utils.host.htpasswd import reconcile
from ansible_collections.lineage.stack.plugins.module_utils.host.task import execute

ARGUMENTS = {
    "path": {"type": "str", "required": True},
    "group": {"type": "str", "required": True},
    "logins": {"type": "dict", "required": True, "no_log": True},
}


if __name__ == "__main__":
    execute(ARGUMENTS, reconcile)
