#!/usr/bin/python
"""Let other hosts store copies of their archives."""

from __future__ import annotations

DOCUMENTATION = r"""
module: backup_receiver
short_description: Let other hosts store copies of their archives
version_added: 0.1.0
author: Lineage Stack contributors
description:
  - Each sender's key can only add archives to a folder of its own.
extends_documentation_fragment:
  - lineage.stack.modes
options:
  senders:
    description: C(senders) in the settings of the role C(backup). Any other loses its access.
    type: list
    elements: dict
    required: true
  public:
    description: The senders' public keys by name. A sender without one keeps the key that it has.
    type: dict
    default: {}
"""

EXAMPLES = r"""
- name: Let other hosts store copies of their archives
  lineage.stack.backup_receiver:
    senders: '{{ settings.value.senders }}'
"""

RETURN = r"""
held:
  description: For each sender, the components of which a copy is here.
  returned: success
  type: dict
"""

from ansible_collections.lineage.stack.plugins.module_utils.host.task import Module, execute
from ansible_collections.lineage.stack.plugins.module_utils.lifecycle.backup_peer import receive

ARGUMENTS = {
    "senders": {"type": "list", "elements": "dict", "required": True},
    "public": {"type": "dict", "default": {}},
}


def main() -> None:
    execute(Module(argument_spec=ARGUMENTS, supports_check_mode=True), receive)


if __name__ == "__main__":
    main()
