#!/usr/bin/python
"""Save the dump from before an upgrade, or return to it."""

from __future__ import annotations

DOCUMENTATION = r"""
module: rollback_dump
short_description: Save the dump from before an upgrade, or return to it
version_added: 0.1.0
author: Lineage Stack contributors
description:
  - Runs on the host that keeps the component's secrets.
extends_documentation_fragment:
  - lineage.stack.modes
  - lineage.stack.backup_job
options:
  state:
    description: V(possible) fails unless a dump can be made. V(compared) checks the dump and lists later
      runs. V(loaded) takes a safety backup and then loads the dump.
    type: str
    required: true
    choices:
      - possible
      - saved
      - compared
      - loaded
      - absent
  attempt:
    description: Name of the upgrade. What was saved under this name is not saved again.
    type: str
  pause:
    description: Pause the DAGs as the dump is loaded.
    type: bool
    default: false
  resend:
    description: First save Marquez's events since the dump, so that they can be sent again.
    type: bool
    default: true
"""

EXAMPLES = r"""
- name: Save the dump from before an upgrade, or return to it
  lineage.stack.rollback_dump:
    job: '{{ settings.value.job }}'
    state: compared
"""

RETURN = r"""
attempt:
  description: Name of the upgrade.
  returned: for V(compared)
  type: str
time:
  description: When the dump was made.
  returned: for V(compared)
  type: str
version:
  description: The Airflow version or Marquez image of the dump, or null.
  returned: for V(compared)
  type: str
runs:
  description: The last 50 runs since the dump.
  returned: for V(compared)
  type: list
run_count:
  description: The number of all of them.
  returned: for V(compared)
  type: int
safety_backup:
  description: The archive of what was replaced.
  returned: for V(loaded)
  type: str
since:
  description: From when on relays must send their events again, in seconds since 1970, or null.
  returned: for V(loaded)
  type: int
paused:
  description: The DAGs that were paused.
  returned: for V(loaded)
  type: list
"""

from ansible_collections.lineage.stack.plugins.module_utils.host.task import Module, execute
from ansible_collections.lineage.stack.plugins.module_utils.lifecycle.backups import way_back

ARGUMENTS = {
    "job": {"type": "dict", "required": True, "no_log": True},
    "state": {"type": "str", "required": True, "choices": ["possible", "saved", "compared", "loaded", "absent"]},
    "attempt": {"type": "str"},
    "pause": {"type": "bool", "default": False},
    "resend": {"type": "bool", "default": True},
}


def main() -> None:
    execute(Module(argument_spec=ARGUMENTS, supports_check_mode=True), way_back)


if __name__ == "__main__":
    main()
