#!/usr/bin/python

DOCUMENTATION = r"""
module: backup
short_description: "Internal: write an archive of one database and its secrets"
description: Also applies the retention, and sends encrypted copies off the host.
extends_documentation_fragment: [lineage.stack.internal, lineage.stack.modes, lineage.stack.backup_job]
options:
  fetch_to: {description: Folder on the controller that gets an encrypted copy., type: str}
  peer_only: {description: 'Send a copy to the peer, and nowhere else.', type: bool, default: false}
  hand_over: {description: Set by the action plugin. Path of a copy for the login user., type: str}
"""
EXAMPLES = "# The roles call it."
RETURN = r"""
path: {description: The archive on the host., returned: outside check mode, type: str}
fetched: {description: The copy on the controller., returned: with O(fetch_to), type: str}
"""

from ansible_collections.lineage.stack.plugins.module_utils.host.task import execute
from ansible_collections.lineage.stack.plugins.module_utils.lifecycle.backups import JOB, take

ARGUMENTS = {
    "job": JOB,
    "peer_only": {"type": "bool", "default": False},
    "hand_over": {"type": "str"},
}


if __name__ == "__main__":
    execute(ARGUMENTS, take)
