#!/usr/bin/python

DOCUMENTATION = r"""
module: backup_keys
short_description: "Internal: find the SSH keys that a host's backups can use"
description: Keeps the keys that log in where the timer finds them, to encrypt copies with.
extends_documentation_fragment: [lineage.stack.internal, lineage.stack.modes]
options:
  login_user: {description: 'The account that Ansible logs in as. By default, the one that became root.', type: str}
  keeps: {description: Whether the host has archives of its own., type: bool, default: false}
  sends: {description: 'Whether it needs a key of its own, to log in to its peer.', type: bool, default: false}
  needed_by:
    description: The variables that cannot work without a key to encrypt with.
    type: list
    elements: str
    default: []
"""
EXAMPLES = "# The roles call it."
RETURN = r"""
login_keys:
  description: The keys that log in as that account or as root, and that age can encrypt to.
  returned: success
  type: list
held_keys: {description: The public halves of the private keys that lie on the host., returned: success, type: list}
host_keys: {description: The SSH server's keys., returned: success, type: list}
ports: {description: The SSH server's ports., returned: success, type: list}
own_key: {description: 'The public key with which the host sends, or null.', returned: success, type: str}
linked: {description: Whether the host has settings for a peer., returned: success, type: bool}
receives: {description: Whether any host may send copies here., returned: success, type: bool}
"""

from ansible_collections.lineage.stack.plugins.module_utils.host.task import execute
from ansible_collections.lineage.stack.plugins.module_utils.lifecycle.backup_keys import survey

ARGUMENTS = {
    "login_user": {"type": "str"},
    "keeps": {"type": "bool", "default": False},
    "sends": {"type": "bool", "default": False},
    "needed_by": {"type": "list", "elements": "str", "default": []},
}


if __name__ == "__main__":
    execute(ARGUMENTS, survey)
