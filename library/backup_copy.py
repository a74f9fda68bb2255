#!/usr/bin/python

DOCUMENTATION = r"""
module: backup_copy
short_description: "Internal: bring a copy of another host's archive to the controller"
description: It lies in the play's temporary folder, which Ansible deletes at the end.
extends_documentation_fragment: [lineage.stack.internal, lineage.stack.modes]
options:
  folder: {description: Where that host's copies lie., type: str, required: true}
  component: {description: Whose archive., type: str, required: true}
  name: {description: 'The file''s name. By default, the newest.', type: str}
  hand_over: {description: Set by the action plugin. Path of a copy for the login user., type: str}
"""
EXAMPLES = "# The roles call it."
RETURN = r"""
path: {description: The copy on the host., returned: success, type: str}
fetched: {description: The copy on the controller., returned: success, type: str}
"""

from ansible_collections.lineage.stack.plugins.module_utils.host.task import execute
from ansible_collections.lineage.stack.plugins.module_utils.lifecycle.backup_peer import hand_out

ARGUMENTS = {
    "folder": {"type": "str", "required": True},
    "component": {"type": "str", "required": True},
    "name": {"type": "str"},
    "hand_over": {"type": "str"},
}


if __name__ == "__main__":
    execute(ARGUMENTS, hand_out)
