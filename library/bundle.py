#!/usr/bin/python

DOCUMENTATION = r"""
module: bundle
short_description: "Internal: download wheels and images for hosts without internet"
description: Runs on a machine that has internet, which need not resemble the hosts. What the folder already holds is
  kept, and what it no longer needs is removed.
extends_documentation_fragment: [lineage.stack.internal, lineage.stack.modes, lineage.stack.network]
options:
  path: {description: The bundle's folder., type: str, required: true}
  environments:
    description: The text of C(requirements), or a C(recipe), under the key that the manifest is to use.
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
  architecture: {description: The hosts' processor., type: str, choices: [x86_64, aarch64], default: x86_64}
"""
EXAMPLES = "# The roles call it."
RETURN = r"""
report: {description: Lines that say what a new resolution added and moved., returned: success, type: list}
"""

from ansible_collections.lineage.stack.plugins.module_utils.host.platform import DOCKER_ARCHITECTURES, SYSTEMS
from ansible_collections.lineage.stack.plugins.module_utils.host.task import execute
from ansible_collections.lineage.stack.plugins.module_utils.releases.bundle import make

ARGUMENTS = {
    "path": {"type": "str", "required": True},
    "environments": {"type": "dict", "required": True, "no_log": True},
    "images": {"type": "list", "elements": "str", "default": []},
    "systems": {"type": "list", "elements": "str", "choices": list(SYSTEMS), "required": True},
    "architecture": {"type": "str", "choices": list(DOCKER_ARCHITECTURES), "default": "x86_64"},
    "network": {"type": "dict", "default": {}, "no_log": True},
}


if __name__ == "__main__":
    execute(ARGUMENTS, make)
