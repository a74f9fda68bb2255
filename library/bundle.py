#!/usr/bin/python
"""Download wheels and images for hosts without internet."""

from __future__ import annotations

DOCUMENTATION = r"""
module: bundle
short_description: Download wheels and images for hosts without internet
version_added: 0.1.0
author: Lineage Stack contributors
description:
  - Runs on a machine that has internet, which need not resemble the hosts.
  - What the folder already holds is kept, and what it no longer needs is removed.
extends_documentation_fragment:
  - lineage.stack.modes
  - lineage.stack.network
options:
  path:
    description: The bundle's folder.
    type: str
    required: true
  environments:
    description: The text of a C(lock) and a list of more C(packages), under the key that the manifest is to use.
    type: dict
    required: true
  images:
    description: Images to save. Those that the local Docker engine lacks are pulled.
    type: list
    elements: str
    default: []
  systems:
    description: The hosts' systems.
    type: list
    elements: str
    choices: [debian-12, debian-13, ubuntu-24.04]
    required: true
  architecture:
    description: The hosts' processor.
    type: str
    choices: [x86_64, aarch64]
    default: x86_64
"""

EXAMPLES = r"""
- name: The bundle has one small environment and an image
  lineage.stack.bundle:
    path: /srv/bundle
    environments:
      tools: {lock: "idna==3.10", packages: []}
    images: [postgres:16]
    systems: [debian-12]
"""

from ansible_collections.lineage.stack.plugins.module_utils.host.task import Module, execute
from ansible_collections.lineage.stack.plugins.module_utils.releases.bundle import make
from ansible_collections.lineage.stack.plugins.module_utils.releases.bundle_wheels import PYTHONS

ARGUMENTS = {
    "path": {"type": "str", "required": True},
    "environments": {"type": "dict", "required": True, "no_log": True},
    "images": {"type": "list", "elements": "str", "default": []},
    "systems": {"type": "list", "elements": "str", "choices": list(PYTHONS), "required": True},
    "architecture": {"type": "str", "choices": ["x86_64", "aarch64"], "default": "x86_64"},
    "network": {"type": "dict", "default": {}, "no_log": True},
}


def main() -> None:
    execute(Module(argument_spec=ARGUMENTS, supports_check_mode=True), make)


if __name__ == "__main__":
    main()
