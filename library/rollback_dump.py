#!/usr/bin/python

DOCUMENTATION = r"""
module: rollback_dump
short_description: "Internal: save the dump from before an upgrade, or return to it"
description: Runs on the host that keeps the component's secrets.
extends_documentation_fragment: [lineage.stack.internal, lineage.stack.modes, lineage.stack.backup_job]
options:
  state:
    description: V(possible) fails unless a dump can be made. V(compared) checks the dump and lists later runs.
      V(loaded) takes a safety backup and then loads the dump.
    type: str
    required: true
    choices: [possible, saved, compared, loaded, absent]
  attempt: {description: Name of the upgrade. What was saved under this name is not saved again., type: str}
  pause: {description: Pause the DAGs as the dump is loaded., type: bool, default: false}
  resend:
    description: First save Marquez's events since the dump, so that they can be sent again.
    type: bool
    default: true
"""
EXAMPLES = "# The roles call it."
RETURN = r"""
attempt: {description: Name of the upgrade., returned: for V(compared), type: str}
time: {description: When the dump was made., returned: for V(compared), type: str}
version:
  description: The Airflow version or Marquez image of the dump, or null.
  returned: for V(compared)
  type: str
runs: {description: The last 50 runs since the dump., returned: for V(compared), type: list}
run_count: {description: The number of all of them., returned: for V(compared), type: int}
safety_backup: {description: As from C(restore)., returned: for V(loaded), type: str}
since: {description: As from C(restore)., returned: for V(loaded), type: int}
paused: {description: As from C(restore)., returned: for V(loaded), type: list}
"""

from ansible_collections.lineage.stack.plugins.module_utils.host.task import execute
from ansible_collections.lineage.stack.plugins.module_utils.lifecycle.backups import JOB, rollback_dump

ARGUMENTS = {
    "job": JOB,
    "state": {"type": "str", "required": True, "choices": ["possible", "saved", "compared", "loaded", "absent"]},
    "attempt": {"type": "str"},
    "pause": {"type": "bool", "default": False},
    "resend": {"type": "bool", "default": True},
}


if __name__ == "__main__":
    execute(ARGUMENTS, rollback_dump)
