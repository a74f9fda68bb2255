#!/usr/bin/python

DOCUMENTATION = r"""
module: example_runs
short_description: "Internal: run each example DAG once"
description: A DAG that has succeeded runs again only when its checksum, O(identity) or O(scheduled) changes.
extends_documentation_fragment: [lineage.stack.internal, lineage.stack.modes]
options:
  airflow:
    description: Airflow's REST API.
    type: dict
    required: true
    suboptions:
      url: {description: The address., type: str, required: true}
      username: {description: A user who may trigger DAGs., type: str}
      password: {description: That user's password., type: str}
      token: {description: A bearer token in place of the login., type: str}
      ca_cert: {description: The CA to trust., type: str}
      allow_http: {description: Lets the login travel unencrypted., type: bool, default: false}
  dags: {description: The checksum of each DAG's file by its id., type: dict, required: true}
  identity: {description: What M(lineage.stack.example_warehouse) returned under this name., type: str}
  scheduled: {description: Leave a DAG that has a schedule unpaused., type: bool, default: true}
  timeout: {description: Seconds for all the runs., type: int, default: 600}
"""
EXAMPLES = "# The roles call it."

from ansible_collections.lineage.stack.plugins.module_utils.host.task import execute
from ansible_collections.lineage.stack.plugins.module_utils.verify.examples import runs
from ansible_collections.lineage.stack.plugins.module_utils.verify.options import SERVICE_OPTIONS

ARGUMENTS = {
    "airflow": {"type": "dict", "required": True, "options": SERVICE_OPTIONS},
    "dags": {"type": "dict", "required": True},
    "identity": {"type": "str"},
    "scheduled": {"type": "bool", "default": True},
    "timeout": {"type": "int", "default": 600},
}


if __name__ == "__main__":
    execute(ARGUMENTS, runs)
