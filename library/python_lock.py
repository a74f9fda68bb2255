#!/usr/bin/python

DOCUMENTATION = r"""
module: python_lock
short_description: "Internal: resolve Python environments, once"
description: The host keeps each lock, and gives it again until the recipe changes. In check mode it keeps nothing.
extends_documentation_fragment: [lineage.stack.internal, lineage.stack.modes, lineage.stack.network]
options:
  recipes: {description: What M(lineage.stack.python_recipes) returns as such., type: dict, required: true}
  python: {description: The version of Python to resolve for., type: str, required: true}
  other_pythons: {description: More versions that the locks serve if they can., type: list, elements: str, default: []}
  machine: {description: The processor to resolve for. By default this one's., type: str}
  keep: {description: Whether this machine keeps uv and the locks., type: bool, default: true}
  system_packages: {description: Installed before anything is resolved., type: list, elements: str, default: []}
"""
EXAMPLES = "# The roles call it."
RETURN = r"""
locks: {description: The text of each environment's lock. It holds no login., returned: success, type: dict}
report: {description: Lines that say what a new resolution added and moved., returned: success, type: list}
"""

from ansible_collections.lineage.stack.plugins.module_utils.host.task import execute
from ansible_collections.lineage.stack.plugins.module_utils.releases.lock_store import provide

ARGUMENTS = {
    "recipes": {"type": "dict", "required": True, "no_log": True},
    "python": {"type": "str", "required": True},
    "other_pythons": {"type": "list", "elements": "str", "default": []},
    "machine": {"type": "str"},
    "keep": {"type": "bool", "default": True},
    "system_packages": {"type": "list", "elements": "str", "default": []},
    "network": {"type": "dict", "default": {}, "no_log": True},
}


if __name__ == "__main__":
    execute(ARGUMENTS, provide)
