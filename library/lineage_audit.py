#!/usr/bin/python

DOCUMENTATION = r"""
module: lineage_audit
short_description: "Internal: compare Airflow's runs with Marquez"
description: The agent makes the audit. What fails the play's verdict is returned, and does not fail the task.
extends_documentation_fragment: [lineage.stack.internal, lineage.stack.marquez_api]
options:
  settings: {description: The audit's settings for the agent., type: dict, required: true}
  existing:
    description: Where an Airflow is that this collection did not install.
    type: dict
    suboptions:
      virtualenv: {description: The folder with bin/airflow., type: str, required: true}
      home: {description: Its AIRFLOW_HOME., type: str}
      units: {description: Its services., type: list, elements: str, required: true}
      keep_namespace: {description: Keep the namespace that is in use., type: bool}
      replace_transport: {description: Override a transport of its own., type: bool}
"""
EXAMPLES = "# The roles call it."
RETURN = r"""
audit: {description: The figures., returned: when an audit was made, type: dict}
report: {description: The figures as lines., returned: when an audit was made, type: list, elements: str}
problems: {description: What fails the play's verdict., returned: success, type: list, elements: str}
notices: {description: Why no audit was made., returned: success, type: list, elements: str}
"""

from ansible_collections.lineage.stack.plugins.module_utils.host.task import execute
from ansible_collections.lineage.stack.plugins.module_utils.lifecycle.audit import audit
from ansible_collections.lineage.stack.plugins.module_utils.producers.airflow_existing import installation
from ansible_collections.lineage.stack.plugins.module_utils.verify.options import SERVICE_OPTIONS

ARGUMENTS = {
    "marquez": {"type": "dict", "required": True, "options": SERVICE_OPTIONS},
    "settings": {"type": "dict", "required": True},
    "existing": {"type": "dict", "options": installation.OPTIONS},
}


if __name__ == "__main__":
    execute(ARGUMENTS, audit, masked=True)
