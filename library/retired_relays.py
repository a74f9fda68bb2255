#!/usr/bin/python

DOCUMENTATION = r"""
module: retired_relays
short_description: "Internal: drain and remove the relays of connections that are gone"
description: A relay is removed once its backlog is delivered and no producer names its spool. The spool moves to
  C(/var/spool/lineage/.retired).
extends_documentation_fragment: [lineage.stack.internal, lineage.stack.modes]
options:
  wanted: {description: The connections that keep their relay., type: list, elements: str, required: true}
  state:
    description: With V(draining), the other relays give up their ports and run on. With V(absent), they go.
    type: str
    choices: [draining, absent]
    required: true
  keep_days: {description: How long a retired spool's files stay., type: int, default: 14}
  drop_backlog: {description: Remove a relay even if it cannot deliver its backlog., type: bool, default: false}
"""
EXAMPLES = "# The roles call it."
RETURN = r"""
removed: {description: The connections whose relay was removed., returned: with O(state=absent), type: list}
problems:
  description: A sentence for each relay that could not deliver its backlog, and runs on.
  returned: with O(state=absent)
  type: list
notices:
  description: A sentence for each relay that is still in use, or that left events behind.
  returned: with O(state=absent)
  type: list
"""

from ansible_collections.lineage.stack.plugins.module_utils.host.task import execute
from ansible_collections.lineage.stack.plugins.module_utils.lifecycle.retired_relays import reconcile

ARGUMENTS = {
    "wanted": {"type": "list", "elements": "str", "required": True},
    "state": {"type": "str", "required": True, "choices": ["draining", "absent"]},
    "keep_days": {"type": "int", "default": 14},
    "drop_backlog": {"type": "bool", "default": False},
}


if __name__ == "__main__":
    execute(ARGUMENTS, reconcile)
