#!/usr/bin/python
"""Register the OpenLineage listener on a Trino coordinator, or take it away."""

from __future__ import annotations

DOCUMENTATION = r"""
module: trino_listener
short_description: Register the OpenLineage listener on a Trino coordinator, or take it away
version_added: 0.1.0
author: Lineage Stack contributors
description:
  - Writes one listener file for each connection, and lists them beside the listeners that exist.
  - Restarts a running Trino only if that is allowed. If it does not come back, the old files do.
  - The role C(lineage.stack.trino_lineage) derives the options.
extends_documentation_fragment: lineage.stack.modes
options:
  state:
    description: With V(checked) it only refuses a Trino that cannot take the listener.
    type: str
    choices: [present, checked, absent]
    default: present
  listener:
    description: Where Trino is, and the settings of each listener file. Without it, the listeners are removed.
    type: dict
  service:
    description: Has C(unit), C(restart) and C(timeout), and the C(url) and C(ca_cert) at which Trino answers.
    type: dict
    required: true
"""

EXAMPLES = r"""
- name: Trino is as it was without lineage
  lineage.stack.trino_listener:
    state: absent
    service: {unit: trino.service, restart: true, timeout: 300, url: null, ca_cert: null}
"""

RETURN = r"""
restarted:
  description: Whether Trino was restarted.
  returned: success
  type: bool
restart_owed:
  description: Whether Trino still runs with earlier settings.
  returned: success
  type: bool
trino_version:
  description: The version of the Trino that was found.
  returned: unless the listeners are removed
  type: int
home:
  description: Its folder.
  returned: unless the listeners are removed
  type: str
"""

from ansible_collections.lineage.stack.plugins.module_utils.host.task import Module, execute
from ansible_collections.lineage.stack.plugins.module_utils.producers.trino.listener import reconcile

ARGUMENTS = {
    "service": {"type": "dict", "required": True},
    "listener": {"type": "dict", "no_log": True},
    "state": {"type": "str", "choices": ["present", "checked", "absent"], "default": "present"},
}


def main() -> None:
    execute(Module(argument_spec=ARGUMENTS, supports_check_mode=True), reconcile)


if __name__ == "__main__":
    main()
