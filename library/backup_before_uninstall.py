#!/usr/bin/python

DOCUMENTATION = r"""
module: backup_before_uninstall
short_description: "Internal: write the archive that an uninstall leaves behind"
description: Where none can be written any more, that of an earlier uninstall counts.
extends_documentation_fragment: [lineage.stack.internal, lineage.stack.modes, lineage.stack.backup_job]
options:
  state:
    description: V(possible) only refuses what V(saved) would refuse.
    type: str
    required: true
    choices: [possible, saved]
  at_stake:
    description: Patterns of the paths whose data the uninstall deletes. If any exists, an archive is required.
    type: list
    elements: str
    default: []
"""
EXAMPLES = "# The roles call it."
RETURN = r"""
path: {description: 'The archive, or null.', returned: success, type: str}
"""

from ansible_collections.lineage.stack.plugins.module_utils.host.task import execute
from ansible_collections.lineage.stack.plugins.module_utils.lifecycle.backups import JOB, before_uninstall

ARGUMENTS = {
    "job": JOB,
    "state": {"type": "str", "required": True, "choices": ["possible", "saved"]},
    "at_stake": {"type": "list", "elements": "str", "default": []},
}


if __name__ == "__main__":
    execute(ARGUMENTS, before_uninstall)
