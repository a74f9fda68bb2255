#!/usr/bin/python

DOCUMENTATION = r"""
module: verdict
short_description: "Internal: print the verdict on all hosts, and the URLs"
description: Runs on the controller, and fails if any task has noted a problem.
extends_documentation_fragment: [lineage.stack.internal, lineage.stack.modes]
"""
EXAMPLES = "# The roles call it."
