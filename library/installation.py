#!/usr/bin/python

DOCUMENTATION = r"""
module: installation
short_description: "Internal: hold the inventory against what the hosts remember"
description: Runs on the controller, and refuses a play that would lose something.
extends_documentation_fragment: [lineage.stack.internal, lineage.stack.modes]
options:
  restoring: {description: Whether a backup is about to fill the databases., type: bool, default: false}
  guard: {description: If false then only another installation's hosts are refused., type: bool, default: true}
"""
EXAMPLES = "# The roles call it."
RETURN = r"""
installed: {description: The versions that stand in for unset variables., returned: success, type: dict}
id: {description: The installation's id., returned: with O(guard), type: str}
steps: {description: The steps of each stage., returned: in the collection's playbooks, type: dict}
"""
