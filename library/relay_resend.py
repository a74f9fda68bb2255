#!/usr/bin/python

from __future__ import annotations

DOCUMENTATION = r"""
module: relay_resend
short_description: "Internal: have relays send their delivered events again after a restore"
description: Writes a request into each spool, once for each O(notice). The relays do the sending.
extends_documentation_fragment: [lineage.stack.internal, lineage.stack.modes]
options:
  spools:
    description: The spools of the relays to the backend that was restored.
    type: list
    elements: str
    required: true
  notice: {description: The id of the restore., type: str, required: true}
  since: {description: 'The time of the restored dump, in seconds since 1970.', type: float, required: true}
"""
EXAMPLES = "# The roles call it."
RETURN = r"""
spools: {description: The spools that got a request., returned: success, type: list}
"""

from typing import Any

from ansible_collections.lineage.stack.plugins.module_utils.host import agent
from ansible_collections.lineage.stack.plugins.module_utils.host.task import execute

_PROGRAM = "delivery.spool.after_restore"
ARGUMENTS = {
    "spools": {"type": "list", "elements": "str", "required": True},
    "notice": {"type": "str", "required": True},
    "since": {"type": "float", "required": True},
}


def request(**options: Any) -> dict[str, Any]:
    # A host that is new, or whose agent awaits its upgrade, has kept no events. The next site.yml asks again.
    if not agent.is_ready(program=_PROGRAM):
        return {"changed": False, "spools": []}
    return agent.ask(_PROGRAM, options)


if __name__ == "__main__":
    execute(ARGUMENTS, request)
