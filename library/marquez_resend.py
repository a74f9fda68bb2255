#!/usr/bin/python

DOCUMENTATION = r"""
module: marquez_resend
short_description: "Internal: send Marquez the events that a restore or a rollback took from it"
description: Then has the runs closed that the late events opened again.
extends_documentation_fragment: [lineage.stack.internal, lineage.stack.modes]
options:
  port: {description: Marquez's port on loopback., type: int, required: true}
  admin_port: {description: The port of its health check., type: int, required: true}
"""
EXAMPLES = "# The roles call it."
RETURN = r"""
sent: {description: How many events Marquez took., returned: success, type: int}
refused: {description: How many it kept refusing., returned: success, type: int}
"""

from ansible_collections.lineage.stack.plugins.module_utils.host.task import execute
from ansible_collections.lineage.stack.plugins.module_utils.lifecycle.backups import resend

ARGUMENTS = {
    "port": {"type": "int", "required": True},
    "admin_port": {"type": "int", "required": True},
}


if __name__ == "__main__":
    execute(ARGUMENTS, resend)
