#!/usr/bin/python
"""Give a Spark the OpenLineage listener, or take it away."""

from __future__ import annotations

DOCUMENTATION = r"""
module: spark_listener
short_description: Give a Spark the OpenLineage listener, or take it away
version_added: 0.1.0
author: Lineage Stack contributors
description:
  - Puts the jar for Spark's Scala version among its own, and a block at the end of spark-defaults.conf.
  - Records what it adds, and removes exactly that. The role C(lineage.stack.spark_lineage) derives the options.
extends_documentation_fragment:
  - lineage.stack.modes
  - lineage.stack.upload
options:
  state:
    description: V(checked) fails as V(present) would, and changes nothing.
    type: str
    choices: [present, checked, absent]
    default: present
  listener:
    description: Where Spark is, the jar's checksums, and the listener's settings. Without it, the listener is removed.
    type: dict
  source:
    description: The jar as a file on the controller, in place of a download.
    type: str
"""

EXAMPLES = r"""
- name: Spark is as it was without lineage
  lineage.stack.spark_listener:
    state: absent
"""

RETURN = r"""
home:
  description: The folder of the Spark that was found.
  returned: unless the listener is removed
  type: str
spark_version:
  description: Its version.
  returned: unless the listener is removed
  type: str
scala_version:
  description: The version of Scala that it is built with.
  returned: unless the listener is removed
  type: str
"""

from ansible_collections.lineage.stack.plugins.module_utils.host.task import Module, execute
from ansible_collections.lineage.stack.plugins.module_utils.producers.spark.listener import reconcile

ARGUMENTS = {
    "state": {"type": "str", "choices": ["present", "checked", "absent"], "default": "present"},
    "listener": {"type": "dict", "no_log": True},
    "source": {"type": "str"},
    "archive": {"type": "str"},
}


def main() -> None:
    execute(Module(argument_spec=ARGUMENTS, supports_check_mode=True), reconcile)


if __name__ == "__main__":
    main()
