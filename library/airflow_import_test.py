#!/usr/bin/python
"""Import DAGs and plugins under a release before they go live."""

from __future__ import annotations

DOCUMENTATION = r"""
module: airflow_import_test
short_description: Import DAGs and plugins under a release before they go live
version_added: 0.1.0
author: Lineage Stack contributors
description:
  - Runs once for each pair of release and code. DAGs see the declared variables and connections, and the
    stored ones.
extends_documentation_fragment:
  - lineage.stack.modes
  - lineage.stack.airflow_release
options:
  code:
    description: Folder of the staged code.
    type: str
    required: true
  content:
    description: The declared C(variables) and C(connections).
    type: dict
    default: {}
"""

EXAMPLES = r"""
- name: Import DAGs and plugins under a release before they go live
  lineage.stack.airflow_import_test:
    release: /opt/airflow/current
    code: /opt/airflow/code/0123456789abcdef
"""

RETURN = r"""
tested:
  description: False if this pair passed before.
  returned: success
  type: bool
dags:
  description: The DAGs found.
  returned: success
  type: list
"""

from ansible_collections.lineage.stack.plugins.module_utils.host.task import Module, execute
from ansible_collections.lineage.stack.plugins.module_utils.releases.airflow import import_test

ARGUMENTS = {
    "release": {"type": "str", "required": True},
    "code": {"type": "str", "required": True},
    "environment": {"type": "dict", "default": {}, "no_log": True},
    "content": {"type": "dict", "default": {}, "no_log": True},
}


def main() -> None:
    execute(Module(argument_spec=ARGUMENTS, supports_check_mode=True), import_test)


if __name__ == "__main__":
    main()
