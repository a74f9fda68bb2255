#!/usr/bin/python

DOCUMENTATION = r"""
module: settings
short_description: "Internal: derive a role's settings on the controller"
description: Fails with every fault that it meets. The lookup of the same name gives the same value without a task.
extends_documentation_fragment: [lineage.stack.internal, lineage.stack.modes]
options:
  role: {description: The role., type: str, required: true}
  view: {description: The function of the role's settings to call., type: str, default: settings}
  inputs: {description: Its arguments., type: dict, default: {}}
"""
EXAMPLES = "# The roles call it."
RETURN = r"""
value: {description: The settings., returned: success, type: raw}
"""
