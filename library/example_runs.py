#!/usr/bin/python
"""Run each example DAG once."""

from __future__ import annotations

DOCUMENTATION = r"""
module: example_runs
short_description: Run each example DAG once
version_added: 0.1.0
author: Lineage Stack contributors
description:
  - Unpauses and triggers the DAGs, and waits for them. The host remembers each run that succeeded, and that DAG runs
    again only when its checksum, O(identity) or O(scheduled) changes.
extends_documentation_fragment: lineage.stack.modes
options:
  airflow:
    description: The C(url) of Airflow, and a C(username) and C(password) that may trigger DAGs.
    type: dict
    required: true
  dags:
    description: The checksum of each DAG's file, by the DAG's id.
    type: dict
    required: true
  identity:
    description: What M(lineage.stack.example_warehouse) returned under this name.
    type: str
  scheduled:
    description: Leave a DAG that has a schedule unpaused.
    type: bool
    default: true
  timeout:
    description: Seconds for all the runs.
    type: int
    default: 600
"""

EXAMPLES = r"""
- name: Run each example DAG once
  lineage.stack.example_runs:
    airflow: {url: "http://127.0.0.1:8080", username: admin, password: '{{ vault_admin_password }}'}
    dags: {example_etl: first}
"""

RETURN = r"""
ran:
  description: The DAGs that ran, or in check mode would run.
  returned: success
  type: list
"""

from ansible_collections.lineage.stack.plugins.module_utils.host.task import Module, execute
from ansible_collections.lineage.stack.plugins.module_utils.verify.examples import runs

ARGUMENTS = {
    "airflow": {"type": "dict", "required": True, "no_log": True},
    "dags": {"type": "dict", "required": True},
    "identity": {"type": "str"},
    "scheduled": {"type": "bool", "default": True},
    "timeout": {"type": "int", "default": 600},
}


def main() -> None:
    execute(Module(argument_spec=ARGUMENTS, supports_check_mode=True), runs)


if __name__ == "__main__":
    main()
