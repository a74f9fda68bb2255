#!/usr/bin/python

DOCUMENTATION = r"""
module: uninstall
short_description: "Internal: remove the stack's units and software from a host"
description: Leaves a host alone that no play has claimed, and refuses one of another environment.
extends_documentation_fragment: [lineage.stack.internal, lineage.stack.modes]
options:
  environment: {description: The inventory's environment., type: str, required: true}
  state:
    description: V(checked) only finds out whose host it is.
    type: str
    required: true
    choices: [checked, absent]
  remove:
    description: The kinds of data that go too.
    type: list
    elements: str
    default: []
    choices: [databases, secrets, spools, logs, home, backups]
  airflow: {description: Whether the inventory runs Airflow here., type: bool, default: false}
  grouped: {description: Whether the host is in any of the collection's groups., type: bool, default: true}
  databases:
    description: Airflow's, on the local server.
    type: dict
    suboptions:
      port: {description: The server's port., type: int, required: true}
      names: {description: The databases., type: list, required: true, elements: str}
      users: {description: Their owners., type: list, required: true, elements: str}
  marquez_data: {description: Folder that holds Marquez's database., type: str}
  engines:
    description: The engines' roles that undo their own work here. What any other has left is refused.
    type: list
    elements: str
    default: []
  copies_folder: {description: Folder that holds the copies of other hosts' archives., type: str}
  backup_folder: {description: Folder that holds the archives., type: str, required: true}
"""
EXAMPLES = "# The roles call it."
RETURN = r"""
ours: {description: Whether the host belonged to the environment., returned: success, type: bool}
agent: {description: Whether the host has the agent., returned: for V(checked), type: bool}
"""

from ansible_collections.lineage.stack.plugins.module_utils.host.task import execute
from ansible_collections.lineage.stack.plugins.module_utils.lifecycle.uninstall import DATA, reconcile

_DATABASES = {
    "port": {"type": "int", "required": True},
    "names": {"type": "list", "required": True, "elements": "str"},
    "users": {"type": "list", "required": True, "elements": "str"},
}
ARGUMENTS = {
    "environment": {"type": "str", "required": True},
    "state": {"type": "str", "required": True, "choices": ["checked", "absent"]},
    "remove": {"type": "list", "elements": "str", "default": [], "choices": list(DATA)},
    "airflow": {"type": "bool", "default": False},
    "grouped": {"type": "bool", "default": True},
    "databases": {"type": "dict", "options": _DATABASES},
    "marquez_data": {"type": "str"},
    "engines": {"type": "list", "elements": "str", "default": []},
    "copies_folder": {"type": "str"},
    "backup_folder": {"type": "str", "required": True},
}


if __name__ == "__main__":
    execute(ARGUMENTS, reconcile)
