#!/usr/bin/python
"""Validate the whole inventory on the controller."""

from __future__ import annotations

DOCUMENTATION = r"""
module: validate
short_description: "Internal: validate the whole inventory on the controller"
version_added: 0.1.0
author: Lineage Stack contributors
description: Fails with every fault that it finds, and reaches no host.
extends_documentation_fragment: [lineage.stack.internal, lineage.stack.modes]
"""

EXAMPLES = ""

RETURN = r"""
roles: {description: The roles of each host., returned: success, type: dict}
steps: {description: The steps of each stage., returned: success, type: dict}
"""
