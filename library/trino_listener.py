#!/usr/bin/python

DOCUMENTATION = r"""
module: trino_listener
short_description: "Internal: register the OpenLineage listener on a Trino coordinator, or take it away"
description: Restarts a running Trino only if that is allowed. If it does not come back, the old files do.
extends_documentation_fragment: [lineage.stack.internal, lineage.stack.modes]
options:
  state: {description: V(checked) only refuses., type: str, choices: [present, checked, absent], default: present}
  listener:
    description: Without it, the listeners are removed.
    type: dict
    suboptions:
      place: {description: Trino's C(home) and C(config_dir)., type: dict, required: true}
      java_home: {description: The JVM whose trust store is extended., type: str}
      dataset_uri: {description: The namespace of Trino's tables., type: str}
      address: {description: The host's address for a namespace that is not given., type: str, required: true}
      files: {description: The settings of each listener., type: list, elements: dict, required: true}
      servers:
        description: The PostgreSQL servers that Airflow has a name for. Without it, no catalog is joined.
        type: list
        elements: dict
      ca_certs: {description: CAs to trust as PEM text., type: list, elements: str}
  service:
    description: How Trino is restarted, and seen to be back.
    type: dict
    required: true
    suboptions:
      unit: {description: Its systemd unit., type: str, required: true}
      restart: {description: Whether it may be restarted., type: bool, required: true}
      timeout: {description: Seconds for its start., type: int, required: true}
      url: {description: Its address., type: str}
      ca_cert: {description: The CA to trust., type: str}
"""
EXAMPLES = "# The roles call it."
RETURN = r"""
restart_pending: {description: Whether Trino still runs with earlier settings., returned: success, type: bool}
"""

from ansible_collections.lineage.stack.plugins.module_utils.host.task import execute
from ansible_collections.lineage.stack.plugins.module_utils.producers.trino.listener import reconcile

LISTENER = {
    "place": {"type": "dict", "required": True},
    "java_home": {"type": "str"},
    "dataset_uri": {"type": "str"},
    "address": {"type": "str", "required": True},
    "files": {"type": "list", "elements": "dict", "required": True},
    "servers": {"type": "list", "elements": "dict"},
    "ca_certs": {"type": "list", "elements": "str"},
}
SERVICE = {
    "unit": {"type": "str", "required": True},
    "restart": {"type": "bool", "required": True},
    "timeout": {"type": "int", "required": True},
    "url": {"type": "str"},
    "ca_cert": {"type": "str"},
}
ARGUMENTS = {
    "state": {"type": "str", "choices": ["present", "checked", "absent"], "default": "present"},
    "listener": {"type": "dict", "no_log": True, "options": LISTENER},
    "service": {"type": "dict", "required": True, "options": SERVICE},
}


if __name__ == "__main__":
    execute(ARGUMENTS, reconcile)
