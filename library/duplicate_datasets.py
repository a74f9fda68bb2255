#!/usr/bin/python

DOCUMENTATION = r"""
module: duplicate_datasets
short_description: "Internal: list the datasets that share a table's name with another"
description: Reads all names, and the columns of those that are alike. It never fails.
extends_documentation_fragment: [lineage.stack.internal, lineage.stack.marquez_api]
options:
  timeout: {description: The most seconds to read for., type: int, default: 300}
"""
EXAMPLES = "# The roles call it."
RETURN = r"""
datasets: {description: Those whose name ends in the same part as another's., returned: always, type: list}
problem: {description: Why not every dataset was read., returned: always, type: str}
"""

from ansible_collections.lineage.stack.plugins.module_utils.host.task import execute
from ansible_collections.lineage.stack.plugins.module_utils.verify.duplicates import candidates
from ansible_collections.lineage.stack.plugins.module_utils.verify.options import SERVICE_OPTIONS

ARGUMENTS = {
    "marquez": {"type": "dict", "required": True, "options": SERVICE_OPTIONS},
    "timeout": {"type": "int", "default": 300},
}


if __name__ == "__main__":
    execute(ARGUMENTS, candidates, masked=True)
