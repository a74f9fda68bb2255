#!/usr/bin/python
"""Derive a role's settings from the inventory."""

from __future__ import annotations

DOCUMENTATION = r"""
module: settings
short_description: Derive a role's settings from the inventory
version_added: 0.1.0
author: Lineage Stack contributors
description:
  - Runs on the controller. It fails with every fault that it meets, and otherwise hides its result, which
    can hold secrets.
extends_documentation_fragment: lineage.stack.modes
options:
  role:
    description: The role.
    type: str
  view:
    description: The function of the role's settings module to call. The default is C(settings).
    type: str
  inputs:
    description: Its arguments.
    type: dict
"""

EXAMPLES = r"""
- name: Derive a role's settings from the inventory
  lineage.stack.settings:
    role: marquez
"""

RETURN = r"""
value:
  description: The settings.
  returned: success
  type: raw
"""
