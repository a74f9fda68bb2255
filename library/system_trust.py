#!/usr/bin/python
"""Bring the system's trust store up to date."""

from __future__ import annotations

DOCUMENTATION = r"""
module: system_trust
short_description: Bring the system's trust store up to date
version_added: 0.1.0
author: Lineage Stack contributors
description:
  - Runs update-ca-certificates when the file differs from the one that it last ran with.
extends_documentation_fragment:
  - lineage.stack.modes
  - lineage.stack.network
options:
  source:
    description: A file under /usr/local/share/ca-certificates. It may be absent.
    type: str
    required: true
"""

EXAMPLES = r"""
- name: Bring the system's trust store up to date
  lineage.stack.system_trust:
    source: /usr/local/share/ca-certificates/company.crt
"""

RETURN = r"""
"""

from ansible_collections.lineage.stack.plugins.module_utils.host.system_trust import update
from ansible_collections.lineage.stack.plugins.module_utils.host.task import Module, execute

ARGUMENTS = {
    "source": {"type": "str", "required": True},
    "network": {"type": "dict", "default": {}, "no_log": True},
}


def main() -> None:
    execute(Module(argument_spec=ARGUMENTS, supports_check_mode=True), update)


if __name__ == "__main__":
    main()
