#!/usr/bin/python

DOCUMENTATION = r"""
module: openlineage_verify
short_description: Prove that a DAG run's lineage arrives
version_added: 0.1.0
author: Lineage Stack contributors (!UNKNOWN)
description:
  - Triggers a DAG in Airflow 2 or 3, waits for it, and reads that very run back from Marquez. The DAG run and each
    task that ran must be COMPLETED in O(namespace), with the datasets and column lineage in O(expect).
  - A backend that is not read back is checked against its relay's record of the run.
  - A failure names the hop that broke, and what to do.
  - Redirects are not followed, and loopback addresses never go through a proxy.
requirements:
  - Python 3.11 or newer
attributes:
  check_mode:
    description: Checks the options, contacts nothing, and reports the task as skipped.
    support: partial
  diff_mode:
    description: There is no change to show.
    support: none
extends_documentation_fragment: lineage.stack.read_back
options:
  dag_id:
    description: The DAG to run. A paused canary is unpaused. Any other paused DAG is a failure.
    type: str
    default: lineage_canary
  conf:
    description: The configuration of the triggered run.
    type: dict
  expect:
    description:
      - The lineage that the run must report, and that Marquez's graph must show for its tasks and their child jobs.
      - What is left out is not checked.
      - A dataset is a full name, or a mapping with C(namespace) and C(name).
    type: dict
    suboptions:
      inputs:
        description: Exactly the datasets that the tasks read, taken together.
        type: list
        elements: raw
      outputs:
        description: Exactly the datasets that the tasks write, taken together.
        type: list
        elements: raw
      columns:
        description: Maps an output's C(table.column) to exactly the C(table.column) names that it is made from.
        type: dict
      tasks:
        description: Maps a task id to that task's own C(inputs), C(outputs) and C(columns).
        type: dict
  task_hosts:
    description: Maps a task id to the worker that must run it, so that a stuck or mute worker is named.
    type: dict
  worker_concurrency:
    description: Maps a worker in O(task_hosts) to its number of slots, so that a full one is reported as busy.
    type: dict
  remote_logs:
    description: A folder in S3, such as C(s3://bucket/logs), from which Airflow must show the log of each task.
    type: str
  run_id:
    description: Check this existing DAG run, and trigger none.
    type: str
  receipts:
    description:
      - The results of M(lineage.stack.openlineage_receipts) for O(run_id), from every producing host.
      - Used in place of O(relays).
    type: list
    elements: dict
  timeout:
    description: Seconds for the whole verification.
    type: int
    default: 180
  lineage_timeout:
    description: Seconds to wait for lineage after the run ended. A backlog that drains extends it, up to O(timeout).
    type: int
    default: 30
seealso:
  - module: lineage.stack.openlineage_receipts
"""

EXAMPLES = r"""
- name: The lineage of the orders DAG arrives
  lineage.stack.openlineage_verify:
    airflow:
      url: https://airflow.example.com
      username: verifier
      password: "{{ vault_verifier_password }}"
    marquez:
      url: https://marquez.example.com
      token: "{{ vault_reader_token }}"
    namespace: production
    dag_id: orders
    expect:
      inputs: [wh.raw.orders]
      outputs:
        - namespace: postgres://warehouse.example.com:5432
          name: wh.staging.customer_metrics
      columns:
        wh.staging.customer_metrics.total_spent: [wh.raw.orders.total]

- name: A catalog that cannot be read back accepts the canary's events
  lineage.stack.openlineage_verify:
    airflow:
      url: http://127.0.0.1:8080
      token: "{{ vault_airflow_token }}"
    namespace: production
    relays:
      - name: catalog
        url: http://127.0.0.1:5050
"""

RETURN = r"""
proven:
  description: Whether lineage was checked and found right. False without O(marquez), O(relays) and O(receipts).
  returned: always
  type: bool
run_id:
  description: The id of the DAG run. Null when the failure came before the trigger.
  returned: always
  type: str
  sample: verify_20260105T093000Z_5f1c02ab
runs:
  description: The lineage runs found, each with id, namespace, job, state, inputs, outputs and columns.
  returned: always
  type: list
  elements: dict
latency_seconds:
  description: Seconds from the trigger until all lineage had arrived. Null when it did not, and with O(run_id).
  returned: always
  type: float
connections:
  description: Each proven connection, as V(stored) when it was read back and V(accepted) when its relay delivered.
  returned: always
  type: dict
  sample: {marquez: stored, catalog: accepted}
tasks_without_datasets:
  description: The tasks that reported no dataset, by operator.
  returned: always
  type: dict
  sample: {BashOperator: [notify]}
hop:
  description: The hop that broke. docs/lineage/verify.md lists them.
  returned: failure
  type: str
  sample: scheduler
hosts:
  description: The hosts at fault.
  returned: when a failure concerns particular workers or relays
  type: list
  elements: str
namespaces:
  description: Where the events went instead.
  returned: when RV(hop) is V(namespace)
  type: list
  elements: str
differences:
  description: How the run, or Marquez's graph, differs from O(expect). C(task) is null for the run as a whole.
  returned: when RV(hop) is V(datasets), V(column_lineage) or V(graph)
  type: list
  elements: dict
  sample: [{task: null, kind: inputs, column: null, missing: [wh.raw.orders], unexpected: []}]
"""

from ansible_collections.lineage.stack.plugins.module_utils.host.task import execute
from ansible_collections.lineage.stack.plugins.module_utils.verify.options import (
    EXPECT_OPTIONS,
    READ_BACK_OPTIONS,
    SERVICE_OPTIONS,
)
from ansible_collections.lineage.stack.plugins.module_utils.verify.verification import verify

ARGUMENTS = {
    "airflow": {"type": "dict", "required": True, "options": SERVICE_OPTIONS},
    **READ_BACK_OPTIONS,
    "dag_id": {"type": "str", "default": "lineage_canary"},
    "conf": {"type": "dict"},
    "expect": {"type": "dict", "options": EXPECT_OPTIONS},
    "task_hosts": {"type": "dict"},
    "worker_concurrency": {"type": "dict"},
    "remote_logs": {"type": "str"},
    "run_id": {"type": "str"},
    "receipts": {"type": "list", "elements": "dict"},
}


if __name__ == "__main__":
    execute(ARGUMENTS, verify, masked=True)
