#!/usr/bin/python
"""Run a tiny Spark job or Trino query, and read that run back."""

from __future__ import annotations

DOCUMENTATION = r"""
module: engine_verify
short_description: Run a tiny Spark job or Trino query, and read that run back
version_added: 0.1.0
author: Lineage Stack contributors
description:
  - Runs on the engine's host, with the engine's own lineage settings.
  - The run, its datasets and its column lineage must be stored by each Marquez, and delivered by each other relay.
  - The roles C(lineage.stack.spark_lineage) and C(lineage.stack.trino_lineage) derive the options.
attributes:
  check_mode:
    description: Runs no job, and so proves nothing.
    support: partial
    details: RV(proven) is false.
  diff_mode:
    description: There is no change to show.
    support: none
options:
  engine:
    description: The engine to prove.
    type: str
    choices: [spark, trino]
    required: true
  canary:
    description: Where the engine is, and who runs the job.
    type: dict
    required: true
  namespace:
    description: The namespace in which the job must arrive.
    type: str
    required: true
  marquez:
    description: The connections that can be read back. Each has C(name) and C(url), and may have C(ca_cert),
      and C(token) or C(username) and C(password).
    type: list
    elements: dict
    default: []
  relays:
    description: The relays that the engine posts to. Each has its connection's C(name), and C(url).
    type: list
    elements: dict
    default: []
  timeout:
    description: Seconds that the whole proof may take.
    type: int
    default: 300
  lineage_timeout:
    description: Seconds that events may take to arrive once the job has ended.
    type: int
    default: 30
seealso:
  - module: lineage.stack.openlineage_verify
"""

EXAMPLES = r"""
- name: Spark's lineage arrives
  lineage.stack.engine_verify:
    engine: spark
    canary:
      place: {home: /opt/spark, conf_dir: null, user: spark}
      group: null
      java_home: null
    namespace: production
    marquez:
      - {name: marquez, url: "http://127.0.0.1:5000"}
"""

RETURN = r"""
proven:
  description: Whether a job ran and its lineage was found on every connection.
  returned: always
  type: bool
connections:
  description: V(stored) or V(accepted), by connection.
  returned: always
  type: dict
runs:
  description: The job's runs, with their datasets and column lineage.
  returned: always
  type: list
  elements: dict
hop:
  description: The hop that broke.
  returned: failure
  type: str
"""

from ansible_collections.lineage.stack.plugins.module_utils.host.task import Module, execute
from ansible_collections.lineage.stack.plugins.module_utils.producers.proof import verify

ARGUMENTS = {
    "engine": {"type": "str", "choices": ["spark", "trino"], "required": True},
    "canary": {"type": "dict", "required": True, "no_log": True},
    "namespace": {"type": "str", "required": True},
    "marquez": {"type": "list", "elements": "dict", "default": [], "no_log": True},
    "relays": {"type": "list", "elements": "dict", "default": []},
    "timeout": {"type": "int", "default": 300},
    "lineage_timeout": {"type": "int", "default": 30},
}


def main() -> None:
    execute(Module(argument_spec=ARGUMENTS, supports_check_mode=True), verify)


if __name__ == "__main__":
    main()
