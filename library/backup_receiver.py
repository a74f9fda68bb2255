#!/usr/bin/python

DOCUMENTATION = r"""
module: backup_receiver
short_description: "Internal: let other hosts store copies of their archives"
description: Each sender's key can only add archives to a folder of its own.
extends_documentation_fragment: [lineage.stack.internal, lineage.stack.modes]
options:
  senders:
    description: Any other host loses its access.
    type: list
    elements: dict
    required: true
    suboptions:
      name: {description: The host., type: str, required: true}
      folder: {description: Where its copies go., type: str, required: true}
      components: {description: What it backs up., type: list, required: true, elements: str}
      environment: {description: Its environment., type: str, required: true}
      keep: {description: How many copies stay., type: int, required: true}
      max_mb: {description: How much space they may take., type: int}
  public:
    description: The senders' public keys by name. A sender without one keeps the key that it has.
    type: dict
    default: {}
"""
EXAMPLES = "# The roles call it."
RETURN = r"""
held: {description: 'For each sender, the components of which a copy is here.', returned: success, type: dict}
"""

from ansible_collections.lineage.stack.plugins.module_utils.host.task import execute
from ansible_collections.lineage.stack.plugins.module_utils.lifecycle.backup_peer import receive

_SENDERS = {
    "name": {"type": "str", "required": True},
    "folder": {"type": "str", "required": True},
    "components": {"type": "list", "required": True, "elements": "str"},
    "environment": {"type": "str", "required": True},
    "keep": {"type": "int", "required": True},
    "max_mb": {"type": "int"},
}
ARGUMENTS = {
    "senders": {"type": "list", "elements": "dict", "required": True, "options": _SENDERS},
    "public": {"type": "dict", "default": {}},
}


if __name__ == "__main__":
    execute(ARGUMENTS, receive)
