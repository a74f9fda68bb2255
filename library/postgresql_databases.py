#!/usr/bin/python
"""Create PostgreSQL databases and their logins."""

from __future__ import annotations

DOCUMENTATION = r"""
module: postgresql_databases
short_description: Create PostgreSQL databases and their logins
version_added: 0.1.0
author: Lineage Stack contributors
description:
  - Changes a login's password when it differs. Nothing is dropped.
extends_documentation_fragment: lineage.stack.modes
options:
  databases:
    description: Each has C(name), C(user) and C(password).
    type: list
    required: true
    elements: dict
  port:
    description: Port of the local server.
    type: int
    default: 5432
  container:
    description: The container of the server, if it runs in one.
    type: str
  superuser:
    description: The login to act as.
    type: str
    default: postgres
"""

EXAMPLES = r"""
- name: Create PostgreSQL databases and their logins
  lineage.stack.postgresql_databases:
    databases:
      - name: app
        user: app
        password: '{{ vault_app_password }}'
"""

RETURN = r"""
"""

from ansible_collections.lineage.stack.plugins.module_utils.host.postgresql import reconcile
from ansible_collections.lineage.stack.plugins.module_utils.host.task import Module, execute

ARGUMENTS = {
    "databases": {"type": "list", "required": True, "elements": "dict", "no_log": True},
    "port": {"type": "int", "default": 5432},
    "container": {"type": "str"},
    "superuser": {"type": "str", "default": "postgres"},
}


def main() -> None:
    execute(Module(argument_spec=ARGUMENTS, supports_check_mode=True), reconcile)


if __name__ == "__main__":
    main()
