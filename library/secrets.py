#!/usr/bin/python
"""Read secrets from a host, generating those that do not exist yet."""

from __future__ import annotations

DOCUMENTATION = r"""
module: secrets
short_description: Read secrets from a host, generating those that do not exist yet
version_added: 0.1.0
author: Lineage Stack contributors
description:
  - The result holds the secrets, so the task needs C(no_log). For that reason a refusal is returned in RV(problem)
    and is no failure.
extends_documentation_fragment: lineage.stack.modes
options:
  wanted:
    description: Each has C(name), and may have C(value) to store, C(kind) (V(fernet) or V(key)), and C(bound)
      if existing data depends on it.
    type: list
    required: true
    elements: dict
  data:
    description: Patterns of paths. If one exists, a missing bound secret is not generated.
    type: list
    elements: str
    default: []
  generate:
    description: Set it to false to only read.
    type: bool
    default: true
"""

EXAMPLES = r"""
- name: Read secrets from a host, generating those that do not exist yet
  lineage.stack.secrets:
    wanted:
      - name: app_password
        bound: true
    data:
      - /var/lib/app
  no_log: true
"""

RETURN = r"""
problem:
  description: Why the secrets cannot be given, or null.
  returned: success
  type: str
secrets:
  description: The values by name.
  returned: success
  type: dict
earlier:
  description: Replaced Fernet keys by name.
  returned: success
  type: dict
restored:
  description: The C(id) of the last restore of Marquez here and the time C(since) which it lacks events, or null.
  returned: success
  type: dict
ca_cert:
  description: The host's private CA, or null.
  returned: success
  type: str
"""

from ansible_collections.lineage.stack.plugins.module_utils.host.secret_store import reconcile
from ansible_collections.lineage.stack.plugins.module_utils.host.task import Module, execute

ARGUMENTS = {
    "wanted": {"type": "list", "required": True, "elements": "dict", "no_log": True},
    "data": {"type": "list", "elements": "str", "default": []},
    "generate": {"type": "bool", "default": True},
}


def main() -> None:
    execute(Module(argument_spec=ARGUMENTS, supports_check_mode=True), reconcile)


if __name__ == "__main__":
    main()
