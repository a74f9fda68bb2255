#!/usr/bin/python

DOCUMENTATION = r"""
module: rollback_files
short_description: "Internal: save a host's files from before an upgrade, or return to them"
description: These are the configuration, the units and the links to the release.
extends_documentation_fragment: [lineage.stack.internal, lineage.stack.modes]
options:
  component: {description: Whose files., type: str, required: true, choices: [airflow, marquez]}
  state:
    description: V(restored) does nothing on a host that has no files of O(attempt).
    type: str
    required: true
    choices: [surveyed, saved, restored, absent]
  attempt: {description: Name of the upgrade. What was saved under this name is not saved again., type: str}
"""
EXAMPLES = "# The roles call it."
RETURN = r"""
attempt: {description: 'The upgrade whose files the host had, or null.', returned: success, type: str}
unfinished:
  description: The same if no play has started the services since, else null.
  returned: success
  type: str
next: {description: A name for a new upgrade., returned: success, type: str}
startable: {description: Whether the files include a release that is still there., returned: success, type: bool}
"""

from ansible_collections.lineage.stack.plugins.module_utils.host.task import execute
from ansible_collections.lineage.stack.plugins.module_utils.lifecycle.rollback import reconcile

ARGUMENTS = {
    "component": {"type": "str", "required": True, "choices": ["airflow", "marquez"]},
    "state": {"type": "str", "required": True, "choices": ["surveyed", "saved", "restored", "absent"]},
    "attempt": {"type": "str"},
}


if __name__ == "__main__":
    execute(ARGUMENTS, reconcile)
