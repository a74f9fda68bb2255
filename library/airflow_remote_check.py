#!/usr/bin/python

DOCUMENTATION = r"""
module: airflow_remote_check
short_description: "Internal: try the task logs' bucket and the secrets backend before their settings go live"
description: Uses the provider's own clients. It writes one small object for each host, and none in check mode.
extends_documentation_fragment: [lineage.stack.internal, lineage.stack.modes, lineage.stack.airflow_release]
options:
  code: {description: Folder of the staged code., type: str, required: true}
  connections: {description: The declared connections., type: list, elements: dict, default: []}
  stores:
    description: What to try.
    type: list
    elements: str
    required: true
    choices: [remote_logs, secrets_backend]
  host: {description: Names the object., type: str, required: true}
"""
EXAMPLES = "# The roles call it."

from ansible_collections.lineage.stack.plugins.module_utils.host.task import execute
from ansible_collections.lineage.stack.plugins.module_utils.releases.airflow_remote import check

ARGUMENTS = {
    "release": {"type": "str", "required": True},
    "code": {"type": "str", "required": True},
    "environment": {"type": "dict", "default": {}, "no_log": True},
    "connections": {"type": "list", "elements": "dict", "default": [], "no_log": True},
    "stores": {"type": "list", "elements": "str", "required": True, "choices": ["remote_logs", "secrets_backend"]},
    "host": {"type": "str", "required": True},
}


if __name__ == "__main__":
    execute(ARGUMENTS, check)
