#!/usr/bin/python

DOCUMENTATION = r"""
module: spark_listener
short_description: "Internal: give a Spark the OpenLineage listener, or take it away"
description: Adds the jar and a block in spark-defaults.conf, or removes exactly what it has recorded.
extends_documentation_fragment: [lineage.stack.internal, lineage.stack.modes, lineage.stack.upload]
options:
  state: {description: V(checked) only refuses., type: str, choices: [present, checked, absent], default: present}
  listener:
    description: Without it, the listener is removed.
    type: dict
    suboptions:
      place: {description: Spark's C(home) and C(conf_dir) and its C(user)., type: dict, required: true}
      group: {description: The group that may read the token., type: str}
      java_home: {description: The JVM whose trust store is extended., type: str}
      jar: {description: Its C(version) and C(repository) and a C(sha256) for each Scala., type: dict, required: true}
      network: {description: Environment variables for the download., type: dict, required: true}
      settings: {description: Lines for spark-defaults.conf., type: dict, required: true}
      transport: {description: The client's transport., type: dict, required: true}
      secret: {description: Whether the transport holds a token., type: bool}
      ca_certs: {description: CAs to trust as PEM text., type: list, elements: str}
  source: {description: The jar as a file on the controller., type: str}
"""
EXAMPLES = "# The roles call it."

from ansible_collections.lineage.stack.plugins.module_utils.host.task import execute
from ansible_collections.lineage.stack.plugins.module_utils.producers.spark.listener import reconcile

LISTENER = {
    **{name: {"type": "dict", "required": True} for name in ("place", "jar", "network", "settings", "transport")},
    "group": {"type": "str"},
    "java_home": {"type": "str"},
    "secret": {"type": "bool"},
    "ca_certs": {"type": "list", "elements": "str"},
}
ARGUMENTS = {
    "state": {"type": "str", "choices": ["present", "checked", "absent"], "default": "present"},
    "listener": {"type": "dict", "no_log": True, "options": LISTENER},
    "source": {"type": "str"},
    "archive": {"type": "str"},
}


if __name__ == "__main__":
    execute(ARGUMENTS, reconcile)
