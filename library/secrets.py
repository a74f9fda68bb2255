#!/usr/bin/python

DOCUMENTATION = r"""
module: secrets
short_description: "Internal: read secrets from a host, generating those that do not exist yet"
description: The result holds the secrets, so the task needs C(no_log).
extends_documentation_fragment: [lineage.stack.internal, lineage.stack.modes]
options:
  wanted:
    description: The secrets.
    type: list
    elements: dict
    default: []
    suboptions:
      name: {description: Its name., type: str, required: true}
      value: {description: What to store in place of a generated value., type: str}
      kind: {description: What to generate in place of a password., type: str, choices: [fernet, key]}
      bound: {description: Whether existing data depends on it., type: bool}
  data: {description: Patterns of paths that hold that data., type: list, elements: str, default: []}
  generate: {description: Set it to false to only read., type: bool, default: true}
  optional: {description: Return RV(problem) in place of failing., type: bool, default: false}
"""
EXAMPLES = "# The roles call it."
RETURN = r"""
problem: {description: Why the secrets cannot be given., returned: success, type: str}
secrets: {description: The values by name., returned: without a problem, type: dict}
earlier: {description: Replaced Fernet keys by name., returned: without a problem, type: dict}
restored: {description: The C(id) and C(since) of Marquez's last restore., returned: without a problem, type: dict}
ca_cert: {description: The host's private CA., returned: without a problem, type: str}
"""

from ansible_collections.lineage.stack.plugins.module_utils.host.secret_store import reconcile
from ansible_collections.lineage.stack.plugins.module_utils.host.task import execute

_SECRET = {
    "name": {"type": "str", "required": True},
    "value": {"type": "str", "no_log": True},
    "kind": {"type": "str", "choices": ["fernet", "key"]},
    "bound": {"type": "bool"},
}
ARGUMENTS = {
    "wanted": {"type": "list", "elements": "dict", "default": [], "options": _SECRET},
    "data": {"type": "list", "elements": "str", "default": []},
    "generate": {"type": "bool", "default": True},
    "optional": {"type": "bool", "default": False},
}


if __name__ == "__main__":
    execute(ARGUMENTS, reconcile)
