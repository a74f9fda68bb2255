#!/usr/bin/python
"""Switch lineage on or off for an Airflow that was already there."""

from __future__ import annotations

DOCUMENTATION = r"""
module: airflow_existing
short_description: Switch lineage on or off for an Airflow that was already there
version_added: 0.1.0
author: Lineage Stack contributors
description:
  - Adds the newest OpenLineage provider that fits the installed packages, a drop-in for each unit, and the canary.
    No package changes version, and none of the owner's files is edited.
  - Keeps a record on the host, from which V(absent) removes exactly that.
extends_documentation_fragment:
  - lineage.stack.modes
  - lineage.stack.drain
options:
  state:
    description: V(checked) only refuses an Airflow that cannot take the provider.
    type: str
    required: true
    choices:
      - checked
      - present
      - absent
  airflow:
    description: Its C(virtualenv), C(home) and C(units), and C(replace_transport) to override a transport of its own.
    type: dict
  provider:
    description: The provider's C(options) and C(files), the names of its C(spools), any C(event_file), and the
      C(network) variables for the download.
    type: dict
  canary:
    description: The text of the canary's DAG file.
    type: str
  run_as_users:
    description: Accounts that tasks switch to, and that must be able to write lineage too.
    type: list
    elements: str
    default: []
  restart:
    description: Set it to false to list owed restarts in RV(restart_owed) instead.
    type: bool
    default: true
  unused:
    description: What V(absent) removes too, once the spools are empty.
    type: list
    elements: str
    default: []
    choices:
      - relays
      - agent
"""

EXAMPLES = r"""
- name: Airflow is as it was
  lineage.stack.airflow_existing:
    state: absent
"""

RETURN = r"""
restart_owed:
  description: Units that still run with their old settings. Until they restart, V(absent) leaves what they use.
  returned: success
  type: list
  elements: str
"""

from ansible_collections.lineage.stack.plugins.module_utils.host import drain
from ansible_collections.lineage.stack.plugins.module_utils.host.task import Module, execute
from ansible_collections.lineage.stack.plugins.module_utils.producers.airflow_existing.switch import reconcile

ARGUMENTS = {
    "state": {"type": "str", "required": True, "choices": ["checked", "present", "absent"]},
    "airflow": {"type": "dict"},
    "provider": {"type": "dict", "no_log": True},
    "canary": {"type": "str"},
    "run_as_users": {"type": "list", "elements": "str", "default": []},
    "restart": {"type": "bool", "default": True},
    **drain.ARGUMENTS,
    "unused": {"type": "list", "elements": "str", "default": [], "choices": ["relays", "agent"]},
}
REQUIRED = [("state", "checked", ["airflow"]), ("state", "present", ["airflow", "provider", "canary"])]


def main() -> None:
    execute(Module(argument_spec=ARGUMENTS, required_if=REQUIRED, supports_check_mode=True), reconcile)


if __name__ == "__main__":
    main()
