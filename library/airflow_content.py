#!/usr/bin/python

DOCUMENTATION = r"""
module: airflow_content
short_description: "Internal: reconcile Airflow's users, connections, variables and pools"
description: Reads the database directly, and loads Airflow only when something must change. The diff hides passwords,
  extras and the values of variables. What an earlier call declared, and this one does not, is deleted. The names are
  kept in the database.
extends_documentation_fragment:
  [lineage.stack.internal, lineage.stack.modes, lineage.stack.airflow_release, lineage.stack.airflow_database]
options:
  users: {description: As the role's C(airflow_users)., type: list, elements: dict, default: []}
  connections: {description: As the role's C(airflow_connections)., type: list, elements: dict, default: []}
  variables: {description: Text by name., type: dict, default: {}}
  pools: {description: As the role's C(airflow_pools)., type: list, elements: dict, default: []}
  prune:
    description: Kinds of which everything undeclared is deleted.
    type: list
    elements: str
    default: []
    choices: [users, connections, variables, pools]
"""
EXAMPLES = "# The roles call it."

from ansible_collections.lineage.stack.plugins.module_utils.host.task import execute
from ansible_collections.lineage.stack.plugins.module_utils.releases.airflow import DATABASE, content

_KINDS = ["users", "connections", "variables", "pools"]
ARGUMENTS = {
    "release": {"type": "str", "required": True},
    "environment": {"type": "dict", "default": {}, "no_log": True},
    "database": DATABASE,
    "users": {"type": "list", "elements": "dict", "default": [], "no_log": True},
    "connections": {"type": "list", "elements": "dict", "default": [], "no_log": True},
    "variables": {"type": "dict", "default": {}, "no_log": True},
    "pools": {"type": "list", "elements": "dict", "default": []},
    "prune": {"type": "list", "elements": "str", "default": [], "choices": _KINDS},
}


if __name__ == "__main__":
    execute(ARGUMENTS, content)
