#!/usr/bin/python

DOCUMENTATION = r"""
module: airflow_switch
short_description: "Internal: make a release of Airflow and its code the live ones"
description: Also links the code's folders from Airflow's home.
extends_documentation_fragment: [lineage.stack.internal, lineage.stack.modes]
options:
  release: {description: Folder of the Python environment., type: str, required: true}
  code: {description: Folder of the staged code., type: str, required: true}
"""
EXAMPLES = "# The roles call it."
RETURN = r"""
paths: {description: The links that changed., returned: success, type: list, elements: str}
"""

from ansible_collections.lineage.stack.plugins.module_utils.host.task import execute
from ansible_collections.lineage.stack.plugins.module_utils.releases.live_code import switch

ARGUMENTS = {"release": {"type": "str", "required": True}, "code": {"type": "str", "required": True}}


if __name__ == "__main__":
    execute(ARGUMENTS, switch)
