#!/usr/bin/python

DOCUMENTATION = r"""
module: example_warehouse
short_description: "Internal: create the tables of the examples' warehouse"
description: Runs the script when one of its tables is missing, unless something else has created one of them.
extends_documentation_fragment: [lineage.stack.internal, lineage.stack.modes]
options:
  login: {description: Any of libpq's parameters., type: dict, required: true}
  script: {description: SQL with a line C(CREATE TABLE IF NOT EXISTS schema.table) for each., type: str, required: true}
"""
EXAMPLES = "# The roles call it."
RETURN = r"""
identity: {description: Changes when a table is created again., returned: success, type: str}
"""

from ansible_collections.lineage.stack.plugins.module_utils.host.task import execute
from ansible_collections.lineage.stack.plugins.module_utils.verify.examples import warehouse

ARGUMENTS = {
    "login": {"type": "dict", "required": True, "no_log": True},
    "script": {"type": "str", "required": True},
}


if __name__ == "__main__":
    execute(ARGUMENTS, warehouse)
