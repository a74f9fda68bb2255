#!/usr/bin/python
"""Prove the lineage of an Airflow that was already there."""

from __future__ import annotations

DOCUMENTATION = r"""
module: airflow_existing_verify
short_description: Prove the lineage of an Airflow that was already there
version_added: 0.1.0
author: Lineage Stack contributors
description:
  - Does what M(lineage.stack.openlineage_verify) does, for the DAG C(lineage_canary_existing), and returns the same.
  - It needs no REST login. The run is queued in Airflow's database, and the running scheduler takes it from there.
attributes:
  check_mode:
    description: Contacts nothing, and reports the task as skipped.
    support: partial
  diff_mode:
    description: There is no change to show.
    support: none
options:
  airflow:
    description: Its C(virtualenv), C(home) and C(units).
    type: dict
    required: true
  proof:
    description: C(marquez), C(namespace), C(relays), C(timeout) and C(lineage_timeout), as
      M(lineage.stack.openlineage_verify) takes them.
    type: dict
    required: true
  alone:
    description: Set it to false if another host may have the scheduler. A host that has none then runs nothing.
    type: bool
    default: true
  run_id:
    description: Judge this existing DAG run, and trigger none.
    type: str
  receipts:
    description: The results of M(lineage.stack.openlineage_receipts) for O(run_id), from every producing host.
    type: list
    elements: dict
"""

EXAMPLES = r"""
- name: The canary's lineage arrives
  lineage.stack.airflow_existing_verify:
    airflow:
      virtualenv: /srv/airflow/venv
      home: /srv/airflow/home
      units: [airflow-scheduler.service]
    proof:
      marquez: {url: "http://127.0.0.1:5000"}
      namespace: production
      relays: []
      timeout: 300
      lineage_timeout: 30
"""

RETURN = r"""
proven:
  description: Whether lineage was checked and found right.
  returned: success
  type: bool
run_id:
  description: The id of the DAG run. Null when none was triggered.
  returned: success
  type: str
hop:
  description: The hop that broke. docs/lineage/verify.md lists them.
  returned: when the canary or its lineage fails
  type: str
"""

from ansible_collections.lineage.stack.plugins.module_utils.host.task import Module, execute
from ansible_collections.lineage.stack.plugins.module_utils.producers.airflow_existing.proof import prove

ARGUMENTS = {
    "airflow": {"type": "dict", "required": True},
    "proof": {"type": "dict", "required": True, "no_log": True},
    "alone": {"type": "bool", "default": True},
    "run_id": {"type": "str"},
    "receipts": {"type": "list", "elements": "dict"},
}


def main() -> None:
    execute(Module(argument_spec=ARGUMENTS, supports_check_mode=True), prove)


if __name__ == "__main__":
    main()
