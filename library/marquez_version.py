#!/usr/bin/python
"""Record the image that opens Marquez's database."""

from __future__ import annotations

DOCUMENTATION = r"""
module: marquez_version
short_description: Record the image that opens Marquez's database
version_added: 0.1.0
author: Lineage Stack contributors
description:
  - Refuses an image whose tag is an older version than the recorded one.
extends_documentation_fragment: lineage.stack.modes
options:
  image:
    description: Name of the image.
    type: str
    required: true
  image_id:
    description: Its id on the engine. Empty in check mode if it is not there yet.
    type: str
    required: true
  accept:
    description: Record it even though it is an upgrade.
    type: bool
    default: false
"""

EXAMPLES = r"""
- name: Record the image that opens Marquez's database
  lineage.stack.marquez_version:
    image: marquezproject/marquez:0.51.1
    image_id: '{{ images.ids.server }}'
"""

RETURN = r"""
upgrade:
  description: Whether another image last opened the database.
  returned: success
  type: bool
previous:
  description: The name of that image, or null.
  returned: success
  type: str
"""

from ansible_collections.lineage.stack.plugins.module_utils.host.task import Module, execute
from ansible_collections.lineage.stack.plugins.module_utils.lifecycle.marquez_version import reconcile

ARGUMENTS = {
    "image": {"type": "str", "required": True},
    "image_id": {"type": "str", "required": True},
    "accept": {"type": "bool", "default": False},
}


def main() -> None:
    execute(Module(argument_spec=ARGUMENTS, supports_check_mode=True), reconcile)


if __name__ == "__main__":
    main()
