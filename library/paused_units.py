#!/usr/bin/python

DOCUMENTATION = r"""
module: paused_units
short_description: "Internal: stop and disable units, or start them again"
description: A stop first waits for Airflow's running tasks. If they do not end, no unit is stopped.
extends_documentation_fragment: [lineage.stack.internal, lineage.stack.modes, lineage.stack.drain]
options:
  units:
    description: Patterns of unit names. Those that match nothing are left out.
    type: list
    elements: str
    required: true
  state: {description: What the units are afterwards., type: str, required: true, choices: [stopped, started]}
"""
EXAMPLES = "# The roles call it."
RETURN = r"""
units: {description: The units that changed., returned: success, type: list}
"""

from ansible_collections.lineage.stack.plugins.module_utils.host import drain
from ansible_collections.lineage.stack.plugins.module_utils.host.pause import reconcile
from ansible_collections.lineage.stack.plugins.module_utils.host.task import execute

ARGUMENTS = {
    "units": {"type": "list", "elements": "str", "required": True},
    "state": {"type": "str", "required": True, "choices": ["stopped", "started"]},
    **drain.ARGUMENTS,
}


if __name__ == "__main__":
    execute(ARGUMENTS, reconcile)
