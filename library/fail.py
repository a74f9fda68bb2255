#!/usr/bin/python
"""Fail with a message."""

from __future__ import annotations

DOCUMENTATION = r"""
module: fail
short_description: "Internal: fail with a message"
version_added: 0.1.0
author: Lineage Stack contributors (!UNKNOWN)
description: Unlike with M(ansible.builtin.fail), it is printed once.
extends_documentation_fragment: [lineage.stack.internal, lineage.stack.modes]
options:
  msg: {description: The message., type: str, required: true}
"""

EXAMPLES = "# The roles call it."

RETURN = ""
