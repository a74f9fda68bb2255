#!/usr/bin/python

DOCUMENTATION = r"""
module: lineage_plan
short_description: "Internal: say what staged DAGs would do to the lineage"
description: Traces the SQL of the live and of the staged DAGs, and compares the two in the graph. It runs no task.
extends_documentation_fragment: [lineage.stack.internal, lineage.stack.modes, lineage.stack.airflow_release]
options:
  code: {description: Folder of the staged code., type: str, required: true}
  content: {description: The declared C(variables) and C(connections)., type: dict, default: {}}
  settings: {description: "The Marquez, aliases, tags and accepted breaks.", type: dict, required: true}
  enforce: {description: Fail on a break and on a plan that cannot be made., type: bool, default: false}
  dest: {description: A file on the controller for the plan as Markdown., type: str}
"""
EXAMPLES = "# The roles call it."
RETURN = r"""
lines: {description: The plan., returned: always, type: list, elements: str}
refused: {description: The names of the breaks that are not accepted., returned: with a plan, type: list, elements: str}
"""

from ansible_collections.lineage.stack.plugins.module_utils.host.task import execute
from ansible_collections.lineage.stack.plugins.module_utils.releases.plan import check

ARGUMENTS = {
    "release": {"type": "str", "required": True},
    "code": {"type": "str", "required": True},
    "environment": {"type": "dict", "default": {}, "no_log": True},
    "content": {"type": "dict", "default": {}, "no_log": True},
    "settings": {"type": "dict", "required": True, "no_log": True},
    "enforce": {"type": "bool", "default": False},
    "dest": {"type": "str"},
}


if __name__ == "__main__":
    execute(ARGUMENTS, lambda dest, **options: check(**options))  # the action writes dest
