#!/usr/bin/python

DOCUMENTATION = r"""
module: wheel_folder
short_description: "Internal: keep a bundle's wheels in a folder on the host"
description: Nothing is sent while the host has every file. Other wheels in the folder are removed.
extends_documentation_fragment: [lineage.stack.internal, lineage.stack.modes, lineage.stack.upload]
options:
  path: {description: The folder on the host., type: str, required: true}
  source: {description: The folder on the controller., type: str}
  files: {description: 'The size in bytes of each file, by its name.', type: dict, required: true}
"""
EXAMPLES = "# The roles call it."

from ansible_collections.lineage.stack.plugins.module_utils.host.task import execute
from ansible_collections.lineage.stack.plugins.module_utils.releases.wheel_folder import fill

ARGUMENTS = {
    "path": {"type": "str", "required": True},
    "files": {"type": "dict", "required": True},
    "archive": {"type": "str"},
}


if __name__ == "__main__":
    execute(ARGUMENTS, fill)
