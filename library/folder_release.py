#!/usr/bin/python
"""Stage folders from the controller as one release."""

from __future__ import annotations

DOCUMENTATION = r"""
module: folder_release
short_description: Stage folders from the controller as one release
version_added: 0.1.0
author: Lineage Stack contributors
description:
  - The folder is named after its content, and is sent only if the host lacks it. Nothing is switched.
extends_documentation_fragment:
  - lineage.stack.modes
  - lineage.stack.upload
options:
  root:
    description: Folder of the releases.
    type: str
    required: true
  live:
    description: The link to the live release, for the diff.
    type: str
    required: true
  folders:
    description: Folders on the controller, by their name in the release. Null gives an empty one.
    type: dict
  contents:
    description: Text of more files, by their path in the release.
    type: dict
  host_folders:
    description: Folders on the host whose content never changes, by their name in the release.
    type: dict
    default: {}
  links:
    description: Targets of links, by their path in the release.
    type: dict
    default: {}
  group:
    description: The only group that may read. Unset, everyone may.
    type: str
  bytecode:
    description: Compile the Python files.
    type: bool
    default: false
  manifest:
    description: Set by the action.
    type: dict
    default: {}
  parts:
    description: Set by the action.
    type: list
    elements: str
    default: []
"""

EXAMPLES = r"""
- name: Stage folders from the controller as one release
  lineage.stack.folder_release:
    root: /opt/app/code
    live: /opt/app/code/current
    folders:
      dags: /home/me/dags
"""

RETURN = r"""
path:
  description: The release's folder.
  returned: success
  type: str
paths:
  description: The digest files of the parts that differ from the live release.
  returned: success
  type: list
files:
  description: The live paths of the files that differ.
  returned: success
  type: list
"""

from ansible_collections.lineage.stack.plugins.module_utils.host.task import Module, execute
from ansible_collections.lineage.stack.plugins.module_utils.releases.folder_release import stage

ARGUMENTS = {
    "root": {"type": "str", "required": True},
    "live": {"type": "str", "required": True},
    "host_folders": {"type": "dict", "default": {}},
    "links": {"type": "dict", "default": {}},
    "group": {"type": "str"},
    "bytecode": {"type": "bool", "default": False},
    "manifest": {"type": "dict", "default": {}, "no_log": True},
    "parts": {"type": "list", "elements": "str", "default": []},
    "archive": {"type": "str"},
}


def main() -> None:
    execute(Module(argument_spec=ARGUMENTS, supports_check_mode=True), stage)


if __name__ == "__main__":
    main()
