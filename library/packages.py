#!/usr/bin/python
"""Install system packages with apt."""

from __future__ import annotations

DOCUMENTATION = r"""
module: packages
short_description: Install system packages with apt
version_added: 0.1.0
author: Lineage Stack contributors
description:
  - Needs no python3-apt, so check mode works on a bare host. It upgrades nothing that is installed.
extends_documentation_fragment:
  - lineage.stack.modes
  - lineage.stack.network
options:
  names:
    description: The packages.
    type: list
    required: true
    elements: str
  mask:
    description: Units to mask before a package is installed, so that its default service never listens.
    type: list
    elements: str
    default: []
"""

EXAMPLES = r"""
- name: Install system packages with apt
  lineage.stack.packages:
    names:
      - nginx
    mask:
      - nginx.service
"""

RETURN = r"""
installed:
  description: The packages that were missing.
  returned: success
  type: list
"""

from ansible_collections.lineage.stack.plugins.module_utils.host.packages import install
from ansible_collections.lineage.stack.plugins.module_utils.host.task import Module, execute

ARGUMENTS = {
    "names": {"type": "list", "required": True, "elements": "str"},
    "mask": {"type": "list", "elements": "str", "default": []},
    "network": {"type": "dict", "default": {}, "no_log": True},
}


def main() -> None:
    execute(Module(argument_spec=ARGUMENTS, supports_check_mode=True), install)


if __name__ == "__main__":
    main()
