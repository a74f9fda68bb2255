#!/usr/bin/python

DOCUMENTATION = r"""
module: airflow_import_test
short_description: "Internal: import DAGs and plugins under a release before they go live"
description: Runs once for each pair of release and code. DAGs see the declared variables and connections, and the
  stored ones.
extends_documentation_fragment: [lineage.stack.internal, lineage.stack.modes, lineage.stack.airflow_release]
options:
  code: {description: Folder of the staged code., type: str, required: true}
  content: {description: The declared C(variables) and C(connections)., type: dict, default: {}}
"""
EXAMPLES = "# The roles call it."

from ansible_collections.lineage.stack.plugins.module_utils.host.task import execute
from ansible_collections.lineage.stack.plugins.module_utils.releases.airflow import import_test

ARGUMENTS = {
    "release": {"type": "str", "required": True},
    "code": {"type": "str", "required": True},
    "environment": {"type": "dict", "default": {}, "no_log": True},
    "content": {"type": "dict", "default": {}, "no_log": True},
}


if __name__ == "__main__":
    execute(ARGUMENTS, import_test)
