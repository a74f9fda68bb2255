#!/usr/bin/python
"""Reconcile Airflow's users, connections, variables and pools."""

from __future__ import annotations

DOCUMENTATION = r"""
module: airflow_content
short_description: Reconcile Airflow's users, connections, variables and pools
version_added: 0.1.0
author: Lineage Stack contributors
description:
  - Reads the database directly, and loads Airflow only when something must change. The diff hides passwords,
    extras and the values of variables.
  - What an earlier call declared, and this one does not, is deleted. The names are kept in the database.
extends_documentation_fragment:
  - lineage.stack.modes
  - lineage.stack.airflow_release
options:
  database:
    description: libpq's parameters as C(metadata), and the list C(fernet_keys).
    type: dict
    required: true
  users:
    description: As the role's C(airflow_users).
    type: list
    elements: dict
    default: []
  connections:
    description: As the role's C(airflow_connections).
    type: list
    elements: dict
    default: []
  variables:
    description: Text by name.
    type: dict
    default: {}
  pools:
    description: As the role's C(airflow_pools).
    type: list
    elements: dict
    default: []
  prune:
    description: Kinds of which everything undeclared is deleted.
    type: list
    elements: str
    default: []
    choices:
      - users
      - connections
      - variables
      - pools
"""

EXAMPLES = r"""
- name: Reconcile Airflow's users, connections, variables and pools
  lineage.stack.airflow_content:
    release: /opt/airflow/current
    database: '{{ database }}'
    pools:
      - name: warehouse
        slots: 4
"""

RETURN = r"""
changes:
  description: What was added, changed and deleted.
  returned: success
  type: list
"""

from ansible_collections.lineage.stack.plugins.module_utils.host.task import Module, execute
from ansible_collections.lineage.stack.plugins.module_utils.releases.airflow import content

ARGUMENTS = {
    "release": {"type": "str", "required": True},
    "environment": {"type": "dict", "default": {}, "no_log": True},
    "database": {"type": "dict", "required": True, "no_log": True},
    "users": {"type": "list", "elements": "dict", "default": [], "no_log": True},
    "connections": {"type": "list", "elements": "dict", "default": [], "no_log": True},
    "variables": {"type": "dict", "default": {}, "no_log": True},
    "pools": {"type": "list", "elements": "dict", "default": []},
    "prune": {
        "type": "list",
        "elements": "str",
        "default": [],
        "choices": ["users", "connections", "variables", "pools"],
    },
}


def main() -> None:
    execute(Module(argument_spec=ARGUMENTS, supports_check_mode=True), content)


if __name__ == "__main__":
    main()
