#!/usr/bin/python
"""Build a locked Python environment beside the live one."""

from __future__ import annotations

DOCUMENTATION = r"""
module: python_release
short_description: Build a locked Python environment beside the live one
version_added: 0.1.0
author: Lineage Stack contributors
description:
  - The folder is named after its content. One that fails to build or to import is removed.
extends_documentation_fragment:
  - lineage.stack.modes
  - lineage.stack.network
options:
  root:
    description: Folder of the releases.
    type: str
    required: true
  name:
    description: Start of the release's name.
    type: str
    required: true
  lock:
    description: Text of the lock file.
    type: str
    required: true
  packages:
    description: More requirements. One with a version overrides the lock's.
    type: list
    elements: str
    default: []
  imports:
    description: Modules that must import.
    type: list
    elements: str
    default: []
  forbidden:
    description: Packages that must not end up installed.
    type: list
    elements: str
    default: []
"""

EXAMPLES = r"""
- name: Build a locked Python environment beside the live one
  lineage.stack.python_release:
    root: /opt/app/releases
    name: app
    lock: '{{ lookup(''ansible.builtin.file'', ''requirements.txt'') }}'
"""

RETURN = r"""
path:
  description: The release's folder.
  returned: success
  type: str
"""

from ansible_collections.lineage.stack.plugins.module_utils.host.task import Module, execute
from ansible_collections.lineage.stack.plugins.module_utils.releases.python_release import build

ARGUMENTS = {
    "root": {"type": "str", "required": True},
    "name": {"type": "str", "required": True},
    "lock": {"type": "str", "required": True, "no_log": True},
    "packages": {"type": "list", "elements": "str", "default": [], "no_log": True},
    "imports": {"type": "list", "elements": "str", "default": []},
    "forbidden": {"type": "list", "elements": "str", "default": []},
    "network": {"type": "dict", "default": {}, "no_log": True},
}


def main() -> None:
    execute(Module(argument_spec=ARGUMENTS, supports_check_mode=True), build)


if __name__ == "__main__":
    main()
