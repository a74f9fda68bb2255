#!/usr/bin/python

DOCUMENTATION = r"""
module: show
short_description: "Internal: print lines as they are"
description: Unlike with M(ansible.builtin.debug), they are not quoted as JSON.
extends_documentation_fragment: [lineage.stack.internal, lineage.stack.modes]
options:
  lines: {description: The lines., type: list, elements: str, required: true}
"""
EXAMPLES = "# The roles call it."
