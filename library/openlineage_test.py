#!/usr/bin/python

DOCUMENTATION = r"""
module: openlineage_test
short_description: Test the lineage of DAGs' latest runs
version_added: 0.1.0
author: Lineage Stack contributors (!UNKNOWN)
description:
  - Checks each DAG's latest successful run as M(lineage.stack.openlineage_verify) does, and starts no run unless asked.
  - Lists the tasks that ran without reporting a dataset.
  - A DAG that fails its test is part of the result. The module fails only on bad options, or without Airflow.
attributes:
  check_mode:
    description: Checks the options, contacts nothing, and reports the task as skipped.
    support: partial
  diff_mode:
    description: There is no change to show.
    support: none
extends_documentation_fragment: lineage.stack.read_back
options:
  dags:
    description: The tests. What one leaves out is not checked.
    type: list
    elements: dict
    default: []
    suboptions:
      dag_id:
        description: The DAG.
        type: str
        required: true
      inputs:
        description: Exactly the datasets that its tasks read, each a name or a C(namespace) and a C(name).
        type: list
        elements: raw
      outputs:
        description: Exactly the datasets that its tasks write.
        type: list
        elements: raw
      columns:
        description: Maps an output's C(table.column) to exactly the C(table.column) names that it is made from.
        type: dict
      tasks:
        description: Maps a task id to that task's own C(inputs), C(outputs) and C(columns).
        type: dict
      trigger:
        description: Start a new run, with all its effects, and check that.
        type: bool
        default: false
      conf:
        description: The configuration of that run.
        type: dict
  timeout:
    description: Seconds for each DAG.
    type: int
    default: 180
  lineage_timeout:
    description: Seconds after a run's end by which its lineage must have arrived.
    type: int
    default: 30
  survey_timeout:
    description: Seconds in which the DAGs without a test are searched for silent tasks. 0 leaves them out.
    type: int
    default: 0
"""

EXAMPLES = r"""
- name: The latest run of orders is tested
  lineage.stack.openlineage_test:
    airflow: {url: "https://airflow.example.com", token: "{{ vault_airflow_token }}"}
    marquez: {url: "https://marquez.example.com", token: "{{ vault_reader_token }}"}
    namespace: production
    dags:
      - dag_id: orders
        inputs: [wh.raw.orders]
  register: tests
  failed_when: tests is failed or tests.dags | selectattr('state', 'eq', 'failed') | list | length > 0
"""

RETURN = r"""
dags:
  description:
    - One entry for each test, with C(dag_id), C(state), C(msg), C(triggered), C(run_id), C(hop) and C(differences).
    - The state is V(passed), V(failed), V(unproven) if the lineage cannot be read, or V(unjudged) without a run.
  returned: success
  type: list
  elements: dict
problems:
  description: What fails the play's verdict, as sentences.
  returned: success
  type: list
  elements: str
notices:
  description: Other sentences for the play's summary.
  returned: success
  type: list
  elements: str
tasks_without_datasets:
  description: The tasks that reported no dataset, by operator.
  returned: success
  type: dict
  sample: {BashOperator: [orders.notify]}
report:
  description: All of that as lines to print.
  returned: success
  type: list
  elements: str
hop:
  description: The hop that broke.
  returned: failure
  type: str
"""

from ansible_collections.lineage.stack.plugins.module_utils.host.task import execute
from ansible_collections.lineage.stack.plugins.module_utils.verify.dag_tests import run_tests
from ansible_collections.lineage.stack.plugins.module_utils.verify.options import (
    EXPECT_OPTIONS,
    READ_BACK_OPTIONS,
    SERVICE_OPTIONS,
)

DAG_OPTIONS = {
    "dag_id": {"type": "str", "required": True},
    **EXPECT_OPTIONS,
    "trigger": {"type": "bool", "default": False},
    "conf": {"type": "dict"},
}
ARGUMENTS = {
    "airflow": {"type": "dict", "required": True, "options": SERVICE_OPTIONS},
    **READ_BACK_OPTIONS,
    "dags": {"type": "list", "elements": "dict", "default": [], "options": DAG_OPTIONS},
    "survey_timeout": {"type": "int", "default": 0},
}


if __name__ == "__main__":
    execute(ARGUMENTS, run_tests, masked=True)
