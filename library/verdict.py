#!/usr/bin/python
"""Print the verdict on all hosts, and the URLs."""

from __future__ import annotations

DOCUMENTATION = r"""
module: verdict
short_description: "Internal: print the verdict on all hosts, and the URLs"
version_added: 0.1.0
author: Lineage Stack contributors (!UNKNOWN)
description: Runs on the controller, and fails if any task has noted a problem.
extends_documentation_fragment: [lineage.stack.internal, lineage.stack.modes]
"""

EXAMPLES = "# The roles call it."

RETURN = ""
