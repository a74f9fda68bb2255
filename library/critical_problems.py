#!/usr/bin/python

from __future__ import annotations

DOCUMENTATION = r"""
module: critical_problems
short_description: "Internal: list the critical problems that a host's monitor has open"
description: A host without a monitor has none.
extends_documentation_fragment: [lineage.stack.internal, lineage.stack.modes]
options:
  recheck:
    description: Measure them again first, since a play may have cured them. Check mode does not.
    type: bool
    default: true
"""
EXAMPLES = "# The roles call it."
RETURN = r"""
critical:
  description: Each has C(name), C(message) and C(checked_at).
  returned: success
  type: list
  elements: dict
"""

from typing import Any

from ansible_collections.lineage.stack.plugins.module_utils.host.task import execute
from ansible_collections.lineage.stack.plugins.module_utils.lifecycle.monitor import critical_problems

ARGUMENTS = {"recheck": {"type": "bool", "default": True}}


def read(recheck: bool, check_mode: bool) -> dict[str, Any]:
    return {"changed": False, "critical": critical_problems(recheck and not check_mode)}


if __name__ == "__main__":
    execute(ARGUMENTS, read)
