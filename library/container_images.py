#!/usr/bin/python
"""Pull images, or load them from an archive."""

from __future__ import annotations

DOCUMENTATION = r"""
module: container_images
short_description: Pull images, or load them from an archive
version_added: 0.1.0
author: Lineage Stack contributors
description:
  - An image that the engine has is not pulled again.
extends_documentation_fragment:
  - lineage.stack.modes
  - lineage.stack.upload
options:
  images:
    description: Image names by any key. The key C(db) is PostgreSQL's.
    type: dict
    required: true
  source:
    description: A C(docker save) archive on the controller.
    type: str
  postgres_data:
    description: A data folder that the image C(db) must be able to open.
    type: str
  pull_advice:
    description: What a failed pull says in place of the usual advice.
    type: str
  archive_id:
    description: Set by the action.
    type: str
"""

EXAMPLES = r"""
- name: Pull images, or load them from an archive
  lineage.stack.container_images:
    images:
      db: postgres:16
"""

RETURN = r"""
ids:
  description: The id of each image.
  returned: success
  type: dict
"""

from ansible_collections.lineage.stack.plugins.module_utils.host.container_images import provide
from ansible_collections.lineage.stack.plugins.module_utils.host.task import Module, execute

ARGUMENTS = {
    "images": {"type": "dict", "required": True},
    "postgres_data": {"type": "str"},
    "pull_advice": {"type": "str"},
    "archive": {"type": "str"},
    "archive_id": {"type": "str"},
}


def main() -> None:
    execute(Module(argument_spec=ARGUMENTS, supports_check_mode=True), provide)


if __name__ == "__main__":
    main()
