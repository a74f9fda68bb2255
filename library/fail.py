#!/usr/bin/python

DOCUMENTATION = r"""
module: fail
short_description: "Internal: fail with a message"
description: Unlike with M(ansible.builtin.fail), it is printed once.
extends_documentation_fragment: [lineage.stack.internal, lineage.stack.modes]
options:
  msg: {description: The message., type: str, required: true}
"""
EXAMPLES = "# The roles call it."
