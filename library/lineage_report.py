#!/usr/bin/python

DOCUMENTATION = r"""
module: lineage_report
short_description: "Internal: write one HTML page about the last days' lineage on the controller"
description: Without O(marquez), it only returns the results that this host's monitor has kept.
extends_documentation_fragment: [lineage.stack.internal, lineage.stack.modes, lineage.stack.graph]
options:
  dest: {description: The page on the controller., type: str}
  days: {description: Days of UTC to cover., type: int, default: 7}
  end: {description: End of the last day in seconds since 1970. Unset is now., type: float}
  stale_hours: {description: The age at which a dataset is stale., type: int, default: 48}
  environment: {description: Name for the heading., type: str}
  monitors: {description: Results of this module without O(marquez)., type: list, elements: dict, default: []}
"""
EXAMPLES = "# The roles call it."
RETURN = r"""
summary: {description: Where the page is and how much it shows., returned: with O(marquez), type: str}
monitor: {description: The monitor's results., returned: without O(marquez), type: dict}
"""

from ansible_collections.lineage.stack.plugins.module_utils.host.task import execute
from ansible_collections.lineage.stack.plugins.module_utils.verify.question import MARQUEZ
from ansible_collections.lineage.stack.plugins.module_utils.verify.report import report

ARGUMENTS = {
    "dest": {"type": "str"},
    "marquez": MARQUEZ,
    "days": {"type": "int", "default": 7},
    "end": {"type": "float"},
    "stale_hours": {"type": "int", "default": 48},
    "environment": {"type": "str"},
    "monitors": {"type": "list", "elements": "dict", "default": []},
}


if __name__ == "__main__":
    execute(ARGUMENTS, report, required_together=[("dest", "marquez")])
